import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Freshet } from "../dist/index.js";
import { runSql, startPostgres } from "../test/support/postgres.js";
import { withManual } from "./manual.js";
import { FRESHET, inScratchFolder, measure, median } from "./measure.js";

const SITEMAPS = 4;
const URLS_PER_SITEMAP = 50_000;
/** The revisits are further apart than a worker's checks of the schedule, so that no two share a transaction. */
const REVISITS = { count: 10, everyMs: 3000 };

/** What a page, a queued URL and a revisit cost PostgreSQL. */
export async function postgres() {
  return [...(await withServer(manualPages)), ...(await withServer(queuedUrls)), ...(await withServer(loneRevisits))];
}

async function withServer(use) {
  const server = await startPostgres({ durable: true, settings: ["shared_preload_libraries=pg_stat_statements"] });
  const sql = async (text) => (await runSql(server.url, text))[0];
  try {
    await sql("CREATE EXTENSION pg_stat_statements SCHEMA public");
    return await use({ db: server.url, sql });
  } finally {
    await server.close();
  }
}

const RESET = "SELECT public.pg_stat_statements_reset()";
const COST = `
  SELECT sum(calls) AS statements, sum(total_exec_time) AS ms, sum(wal_bytes) AS wal,
    sum(calls) FILTER (WHERE query = 'COMMIT') AS transactions
  FROM public.pg_stat_statements WHERE query NOT LIKE '%pg_stat_statements%' AND query NOT LIKE 'SET search_path%'`;

/** Runs the `manual` workload on the two stores alternately. */
async function manualPages({ db, sql }) {
  const runs = { sqlite: [], postgres: [] };
  await withManual(async (crawl) => {
    for (let round = 0; round < 3; round++) {
      runs.sqlite.push(await inScratchFolder((folder) => crawl(join(folder, "bench.db"))));
      await sql(`DROP SCHEMA IF EXISTS freshet CASCADE; CHECKPOINT; ${RESET}`);
      runs.postgres.push(await crawl(db));
    }
  });
  const { rate, pages: indexed } = median(runs.postgres, (run) => run.rate);
  const cost = await sql(COST);
  const bytesOf = async (...tables) =>
    Number(
      (await sql(`SELECT ${tables.map((table) => `pg_total_relation_size('${table}')`).join(" + ")} AS bytes`)).bytes,
    );
  const perPage = (name, total, unit) => ({ name, value: total / indexed, unit: `${unit} a page` });
  return [
    { name: "Manual on PostgreSQL", value: rate, unit: "pages/s" },
    {
      name: "  against SQLite in the same run",
      value: rate / median(runs.sqlite.map((run) => run.rate)),
      unit: "times",
      atLeast: 0.7,
    },
    perPage("  statements", cost.statements, ""),
    perPage("  time in them", cost.ms, "ms"),
    perPage("  write-ahead log", cost.wal / 1000, "kB"),
    perPage("  schedule, links and change log", await bytesOf("pages", "links", "changes"), "bytes"),
    perPage("  text and Markdown", await bytesOf("contents"), "bytes"),
    perPage(
      "  search index",
      await bytesOf("search_index_blocks", "search_index_segments", "search_documents"),
      "bytes",
    ),
  ];
}

/** A crawl reads a site's sitemaps, and stops at its second page. */
async function queuedUrls({ db, sql }) {
  const lines = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join("\n");
  const bodyOf = ({ origin, pathname }) => {
    if (pathname === "/robots.txt") return lines(SITEMAPS, (n) => `Sitemap: ${origin}/lists/${n}.txt`);
    const [, list] = /^\/lists\/(\d+)/.exec(pathname) ?? [];
    if (list) return lines(URLS_PER_SITEMAP, (n) => `${origin}/catalogue/section-${list}/item-${n}.html`);
    return /^\/($|catalogue)/.test(pathname) && `<title>${pathname}</title>`;
  };
  const { stdout } = await withSite(bodyOf, (port) =>
    measure(FRESHET, ["crawl", `http://127.0.0.1:${port}/`, "--delay", "0", "--max-pages", "2", "--json", "--db", db]),
  );
  const { queued } = JSON.parse(stdout);
  const { wal } = await sql(COST);
  const { rows, indexes, length } = await sql(`
    SELECT pg_table_size('urls') AS rows, pg_indexes_size('urls') AS indexes, avg(length(url)) AS length FROM urls`);
  const perUrl = (name, total) => ({ name, value: total / queued, unit: "bytes a URL" });
  return [
    perUrl(`Queued on PostgreSQL, ${queued} URLs`, Number(rows) + Number(indexes)),
    { name: "  the URL itself", value: Number(length), unit: "bytes a URL" },
    perUrl("  table", rows),
    perUrl("  indexes", indexes),
    perUrl("  write-ahead log", wal),
  ];
}

/**
 * One page falls due at a time, so that each revisit has its own lease. The cost of idle polling is subtracted. That of
 * a changed page includes indexing it.
 */
function loneRevisits({ db, sql }) {
  let visits = 0;
  let news = "News";
  const bodyOf = ({ host, pathname }) => {
    if (pathname !== "/") return null;
    visits++;
    return `<title>${host}</title><p>${news} of ${host}.</p>`;
  };
  const costOf = async (seeds, step) => {
    await sql(RESET);
    for (const seed of seeds) await Promise.all([step(seed), sleep(REVISITS.everyMs)]);
    return sql(`${COST} AND query NOT LIKE 'UPDATE pages nudged%'`);
  };
  const makeDue = (seed) => sql(`UPDATE pages nudged SET due_at = 1 FROM urls WHERE id = url_id AND url = '${seed}'`);

  return withSite(bodyOf, async (port) => {
    const seeds = Array.from({ length: REVISITS.count }, (_, n) => `http://h${n}.test:${port}/`);
    const freshet = await Freshet.open({ db, resolve: ["*.test=127.0.0.1"] });
    try {
      await freshet.crawl(seeds);
      await Promise.race([freshet.work(), sleep(REVISITS.everyMs)]);
      const idle = await costOf(seeds, () => {});
      const revisitAll = async (kind) => {
        visits = 0;
        const busy = await costOf(seeds, makeDue);
        const extra = (key) => (busy[key] - idle[key]) / visits;
        return [
          {
            name: `Lone revisits of ${visits} ${kind} pages: statements`,
            value: extra("statements"),
            unit: "a revisit",
          },
          { name: "  transactions", value: extra("transactions"), unit: "a revisit" },
          { name: "  time in them", value: extra("ms"), unit: "ms a revisit" },
          { name: "  write-ahead log", value: extra("wal") / 1000, unit: "kB a revisit" },
        ];
      };
      const unchanged = await revisitAll("unchanged");
      news = "More news";
      const changed = await revisitAll("changed");
      const seconds = (REVISITS.count * REVISITS.everyMs) / 1000;
      const whenIdle = { name: "Statements of an idle worker", value: idle.statements / seconds, unit: "a second" };
      return [...unchanged, ...changed, whenIdle];
    } finally {
      await freshet.close();
    }
  });
}

/** Serves what `bodyOf` gives for a URL, or else a 404. */
async function withSite(bodyOf, use) {
  const server = createServer((request, response) => {
    const body = bodyOf(new URL(request.url, `http://${request.headers.host}`));
    response.writeHead(body ? 200 : 404, { "content-type": "text/html" }).end(body || "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    return await use(server.address().port);
  } finally {
    server.close();
  }
}
