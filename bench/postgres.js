import { join } from "node:path";
import { runSql, startPostgres } from "../test/support/postgres.js";
import { withManual } from "./manual.js";
import { inScratchFolder } from "./measure.js";

const median = (runs) => runs.toSorted((a, b) => a.rate - b.rate)[1];

/** The manual workload on both stores by turns, and what a page costs PostgreSQL. */
export async function postgres() {
  const settings = ["shared_preload_libraries=pg_stat_statements"];
  const server = await startPostgres({ durable: true, settings });
  const sql = async (text) => (await runSql(server.url, text))[0];
  const runs = { sqlite: [], postgres: [] };
  try {
    await sql("CREATE EXTENSION pg_stat_statements SCHEMA public");
    await withManual(async (crawl) => {
      for (let round = 0; round < 3; round++) {
        runs.sqlite.push(await inScratchFolder((folder) => crawl(join(folder, "bench.db"))));
        await sql("DROP SCHEMA IF EXISTS freshet CASCADE; CHECKPOINT; SELECT public.pg_stat_statements_reset()");
        runs.postgres.push(await crawl(server.url));
      }
    });
    const { rate, indexed } = median(runs.postgres);
    const cost = await sql(`
      SELECT sum(calls) AS statements, sum(total_exec_time) AS ms, sum(wal_bytes) AS wal FROM public.pg_stat_statements`);
    const bytesOf = async (...tables) =>
      Number(
        (await sql(`SELECT ${tables.map((table) => `pg_total_relation_size('${table}')`).join(" + ")} AS bytes`)).bytes,
      );
    const perPage = (name, total, unit) => ({ name, value: total / indexed, unit: `${unit} a page` });
    return [
      { name: "Manual on PostgreSQL", value: rate, unit: "pages/s" },
      { name: "  against SQLite in the same run", value: rate / median(runs.sqlite).rate, unit: "times", atLeast: 0.5 },
      perPage("  statements", cost.statements, ""),
      perPage("  time in them", cost.ms, "ms"),
      perPage("  write-ahead log", cost.wal / 1000, "kB"),
      perPage("  schedule, links and change log", await bytesOf("pages", "links", "changes"), "bytes"),
      perPage("  text and Markdown", await bytesOf("contents"), "bytes"),
      perPage("  search index", await bytesOf("search_index", "search_documents"), "bytes"),
    ];
  } finally {
    await server.close();
  }
}
