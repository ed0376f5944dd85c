import { existsSync } from "node:fs";
import { join } from "node:path";
import { FRESHET, inScratchFolder, measure, median } from "./measure.js";
import { serveWithNginx } from "./nginx.js";
import { PEERS } from "./peers.js";

export const MANUAL = "/usr/share/doc/postgresql-doc-15/html";
const LARGE_PAGES = "/usr/share/doc/python3.11/html";

export const manual = () => race("Manual", {}, { times: 4, megabytes: 400, secondPass: 3 });
export const https = () => race("Manual over HTTPS with gzip", { secure: true }, { times: 4 });
export const largePages = () => race("Large pages", { root: LARGE_PAGES, hosts: 4 }, { times: 2.5 });

/**
 * Freshet and its peers take turns on one server, so that a machine whose speed drifts favours none. Where the crawlers
 * keep different pages, `pagesServed` gives all their rates one numerator.
 */
export async function race(name, options, target, { peers = PEERS, pagesServed } = {}) {
  const runs = {};
  const record = (who, run) => {
    runs[who] = [...(runs[who] ?? []), pagesServed ? { ...run, rate: pagesServed / run.seconds } : run];
  };
  await withManual(async (crawl, site) => {
    for (let round = 0; round < 3; round++) {
      await inScratchFolder(async (folder) => {
        record("Freshet", await crawl(join(folder, "bench.db")));
        if (target.secondPass) record("Freshet, second pass", await crawl(join(folder, "bench.db")));
      });
      for (const [peer, run] of Object.entries(peers)) record(peer, withRate(await run(site), "pages"));
    }
  }, options);

  const typical = (who) => median(runs[who], ({ rate }) => rate);
  const { rate } = typical("Freshet");
  const rows = Object.keys(runs).flatMap((who) => {
    const { rate, pages, cpuSeconds, megabytes } = typical(who);
    return [
      { name: `  ${who}, ${pages} pages`, value: rate, unit: "pages/s" },
      { name: "    CPU time", value: (1000 * cpuSeconds) / (pagesServed ?? pages), unit: "ms a page" },
      {
        name: "    peak memory",
        value: megabytes,
        unit: "MB",
        atMost: who === "Freshet" ? target.megabytes : undefined,
      },
    ];
  });
  const fasterPeer = Math.max(typical("Scrapy").rate, typical("Crawlee").rate);
  rows.unshift({
    name: `${name}, against the faster peer`,
    value: rate / fasterPeer,
    unit: "times",
    atLeast: target.times,
  });
  if (target.secondPass) {
    const value = typical("Freshet, second pass").rate / rate;
    rows.push({ name: "  second pass against first", value, unit: "times", atLeast: target.secondPass });
  }
  return rows;
}

/** Serves a manual on several hosts, and gives `use` a function that crawls it into a store, with the search index on. */
export async function withManual(use, options = {}) {
  const { root = MANUAL, secure = false, hosts = 8, seedPathOf = () => "/index.html" } = options;
  if (!existsSync(root)) throw new Error("This benchmark needs Debian's postgresql-doc-15 and python3.11-doc.");
  const addresses = Array.from({ length: hosts }, (_, index) => `127.0.1.${index + 1}`);
  const { origins, env, close } = await serveWithNginx(root, addresses, { secure });
  const seeds = origins.map((origin, host) => origin + seedPathOf(host));
  const flags = ["--delay", "0", "--per-host", "4", "--json", ...(options.flags ?? [])];
  try {
    const crawl = async (db) =>
      withRate(await measure(FRESHET, ["crawl", ...seeds, ...flags, "--db", db], { env }), "indexed");
    return await use(crawl, { root, seeds, env });
  } finally {
    await close();
  }
}

function withRate(run, field) {
  const pages = JSON.parse(run.stdout)[field];
  return { ...run, pages, rate: pages / run.seconds };
}
