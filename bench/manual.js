import { existsSync } from "node:fs";
import { join } from "node:path";
import { FRESHET, inScratchFolder, measure, medianOfThree } from "./measure.js";
import { serveWithNginx } from "./nginx.js";

export const MANUAL = "/usr/share/doc/postgresql-doc-15/html";
const ADDRESSES = Array.from({ length: 8 }, (_, index) => `127.0.1.${index + 1}`);

/** The PostgreSQL manual on eight hosts, into a new store, with the search index on. */
export async function manual() {
  const { rate, indexed, cpuSeconds, megabytes } = await withManual((crawl) =>
    medianOfThree(() => inScratchFolder((folder) => crawl(join(folder, "bench.db")))),
  );
  return [
    { name: `Manual, ${indexed} pages`, value: rate, unit: "pages/s", atLeast: 700 },
    { name: "  CPU time", value: (1000 * cpuSeconds) / indexed, unit: "ms a page" },
    { name: "  peak memory", value: megabytes, unit: "MB", atMost: 400 },
  ];
}

/** Serves the manual, and gives `use` a function that crawls it into a store. */
export async function withManual(use) {
  if (!existsSync(MANUAL)) throw new Error("This benchmark needs Debian's postgresql-doc-15.");
  const nginx = await serveWithNginx(MANUAL, ADDRESSES);
  const seeds = nginx.origins.map((origin) => `${origin}/index.html`);
  try {
    return await use(async (db) => {
      const run = await measure(FRESHET, ["crawl", ...seeds, "--delay", "0", "--per-host", "4", "--json", "--db", db]);
      const { indexed } = JSON.parse(run.stdout);
      return { ...run, indexed, rate: indexed / run.seconds };
    });
  } finally {
    await nginx.close();
  }
}
