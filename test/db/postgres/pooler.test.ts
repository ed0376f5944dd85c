import { join } from "node:path";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { PostgresDatabase } from "../../../src/db/postgres/database.ts";
import { cli } from "../../support/cli.ts";
import { until } from "../../support/clock.ts";
import { breaches, cluster } from "../../support/cluster.ts";
import { behindPgBouncer, PGBOUNCER } from "../../support/pgbouncer.ts";
import { scratchStore } from "../../support/stores.ts";
import { hubSite, range, serve } from "../../support/web.ts";

const SESSION_STATE = `
  SELECT (SELECT json_object_agg(name, setting) FROM pg_settings) AS settings,
    (SELECT count(*) FROM pg_prepared_statements) AS prepared,
    (SELECT count(*) FROM pg_cursors WHERE name <> '') AS cursors,
    (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()) AS locks`;

test("a direct connection keeps its statements prepared", async ({ skip }) => {
  skip(Boolean(process.env.FRESHET_TEST_POSTGRES), "That server may be behind a pooler");
  const database = await PostgresDatabase.open(scratchStore(), { create: true });
  onTestFinished(() => database.close());
  await database.perform("read", null, (tx) => tx.all`SELECT id FROM sites`);
  expect(
    await database.perform("read", null, (tx) => tx.native("SELECT statement FROM pg_prepared_statements")),
  ).toContainEqual({ statement: "SELECT id FROM sites" });
});

describe.skipIf(!PGBOUNCER)("behind PgBouncer", () => {
  test("in transaction mode, three workers share a crawl over fewer connections than they have", async () => {
    const db = await behindPgBouncer(scratchStore(), { pool_mode: "transaction", default_pool_size: 4 });
    const web = await serve(hubSite(5));
    const { run, json, worker, untilJoined } = cluster(db);
    expect(await run(["add", ...range(12).map((n) => web.url("/", `h${n}.test`))])).toMatchObject({ code: 0 });
    const workers = range(3).map(() => worker(["--delay", "20ms", "--concurrency", "2"]));
    await untilJoined(workers);
    await until(async () => web.pagePaths().length >= 72 && (await json(["export"])).length === 72);
    for (const { code, stderr } of await Promise.all(workers.map(({ stop }) => stop()))) {
      expect({ code, stderr }).toEqual({ code: 0, stderr: expect.not.stringMatching(/store|error/i) });
    }
    expect(breaches(web.log, 0)).toEqual([]);
  });

  test("another client of the pool inherits nothing from a copy, a crawl, a search or a backup", async () => {
    const db = await behindPgBouncer(scratchStore(), { pool_mode: "transaction", default_pool_size: 1 });
    const neighbour = new pg.Client({ connectionString: db });
    await neighbour.connect();
    onTestFinished(() => neighbour.end());
    const state = async () => (await neighbour.query(SESSION_STATE)).rows;
    const before = await state();

    const web = await serve(hubSite(3));
    const { folder, run, json } = cli(db);
    const [file, backup] = ["first.db", "backup.db"].map((name) => join(folder, name));
    await run(["crawl", web.url(), "--delay", "0", "--db", file]);
    for (const args of [
      ["copy", db, "--db", file],
      ["crawl", web.url("/", "other.test"), "--delay", "0"],
      ["search", "home"],
      ["backup", backup],
    ]) {
      expect(await run(args)).toMatchObject({ code: 0 });
      expect(await state()).toEqual(before);
    }
    expect(await json(["search", "home", "--db", backup])).toHaveLength(2);
  });

  test("statement mode is refused, and the message says which mode to use", async () => {
    const db = await behindPgBouncer(scratchStore(), { pool_mode: "statement" });
    expect(await cli(db).run(["add", "site.test"])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^freshet: Cannot use the store .*statement mode.*pool_mode to transaction.*\n$/),
    });
  });
});
