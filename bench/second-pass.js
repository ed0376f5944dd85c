import { chmodSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MANUAL } from "./manual.js";
import { FRESHET, inScratchFolder, measure } from "./measure.js";
import { serveWithNginx } from "./nginx.js";

const EDITED = ["app-psql.html", "sql-select.html", "wal-intro.html"];
const DELETED = "tutorial-views.html";

/** Crawls a copy of the PostgreSQL manual, then again unchanged, and again after three edits and a deletion. */
export function secondPass() {
  return inScratchFolder(async (folder) => {
    const root = join(folder, "html");
    chmodSync(folder, 0o755);
    cpSync(MANUAL, root, { recursive: true, preserveTimestamps: true });
    const nginx = await serveWithNginx(root, ["127.0.1.1"], { log: true });
    const run = async (...args) => {
      const { stdout } = await measure(FRESHET, [...args, "--json", "--db", join(folder, "bench.db")]);
      return stdout
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    };
    const crawl = () => run("crawl", `${nginx.origins[0]}/index.html`, "--delay", "0", "--per-host", "4");
    try {
      const [{ indexed }] = await crawl();
      const { cursor } = (await run("changes")).at(-1);
      const news = async () =>
        (await run("changes", "--since", String(cursor))).map(({ type, url }) => `${type} ${url.split("/").at(-1)}`);
      await crawl();
      const notModified = nginx.requests().filter(([status]) => status === "304").length;
      const idleEvents = (await news()).length;

      for (const name of EDITED) {
        writeFileSync(join(root, name), readFileSync(join(root, name), "utf8").replace("</p>", " It was edited.</p>"));
      }
      rmSync(join(root, DELETED));
      await crawl();
      const expected = [...EDITED.map((name) => `page.changed ${name}`), `page.removed ${DELETED}`];
      const events = await news();
      const found = expected.filter((event) => events.includes(event)).length;
      return [
        {
          name: `Manual unchanged, ${indexed} pages: answered 304`,
          value: (100 * notModified) / indexed,
          unit: "%",
          atLeast: 98,
        },
        { name: "  events", value: idleEvents, unit: "", atMost: 0 },
        { name: "  then three edits and a deletion: reported", value: found, unit: "", atLeast: 4 },
        { name: "  other events", value: events.length - found, unit: "", atMost: 0 },
      ];
    } finally {
      await nginx.close();
    }
  });
}
