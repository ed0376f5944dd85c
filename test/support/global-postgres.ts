import { runSql, startPostgres } from "./postgres.js";

/** One server for all the tests. Each has a schema of its own in it. */
export default async function setUp(project) {
  const server = process.env.FRESHET_TEST_POSTGRES ? null : await startPostgres();
  project.provide("postgres", server?.url ?? process.env.FRESHET_TEST_POSTGRES);
  return async () => {
    if (server) return server.close();
    const db = process.env.FRESHET_TEST_POSTGRES;
    for (const { name } of await runSql(
      db,
      "SELECT nspname AS name FROM pg_namespace WHERE nspname ~ '^freshet_test_[0-9a-f]{12}$'",
    ))
      await runSql(db, `DROP SCHEMA ${name} CASCADE`);
  };
}
