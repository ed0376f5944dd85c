import { startPostgres } from "./postgres.js";

/** One server for all the tests. Each has a schema of its own in it. */
export default async function setUp(project) {
  const server = process.env.FRESHET_TEST_POSTGRES ? null : await startPostgres();
  project.provide("postgres", server?.url ?? process.env.FRESHET_TEST_POSTGRES);
  return () => server?.close();
}
