import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Database from "better-sqlite3";
import { systemClock } from "../build/core/clock.js";
import { openStore } from "../build/engine/store/open.js";
import { refreshImportance } from "../build/pages/refresh-importance.js";
import { encodeIds } from "../build/pages/store/importance/link-graph.js";
import { inScratchFolder, measure } from "./measure.js";

const PAGES = 1_000_000;
const LINKS_PER_PAGE = 20;
const SCRIPT = fileURLToPath(import.meta.url);

/** Ranks a store of a million pages, from reading its links to saving the last rank. */
export function importance() {
  return inScratchFolder(async (folder) => {
    const path = join(folder, "bench.db");
    await fill(path);
    const { seconds, megabytes, stdout } = await measure(SCRIPT, [path]);
    return [
      { name: "Importance, 1 million pages and 20 million links", value: seconds, unit: "s", atMost: 120 },
      { name: "  peak memory", value: megabytes, unit: "MB", atMost: 1000 },
      { name: "  longest wait for the store meanwhile", value: Number(stdout), unit: "ms" },
    ];
  });
}

async function fill(path) {
  const { store, close } = await openStore(path, { create: true, clock: systemClock });
  await store.registerSites([{ seed: "http://site.test/", general: {}, flags: {} }]);
  await close();
  const db = new Database(path);
  db.exec(`
    WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < ${PAGES})
    INSERT INTO urls (id, host_key, url_key, url, kind, site_id, state, via, found_at, depth, hops, inlinks, backing, priority, attempts)
    SELECT i, 1, i, 'http://site.test/articles/' || i, 'page', 1, 'indexed', 'link', 0, 2, 0, 1, 1, 0, 0 FROM n;
    INSERT INTO pages (url_id, site_id, tried_at, not_modified_run, hash, importance, tries, misses, revisits, changes_seen,
      staling_per_day, pool, lane, due_at, due_why)
    SELECT id, 1, 0, 0, printf('%032x', id), 1, 1, 0, 0, 0, 0, 0, 'deep', id, 'pace' FROM urls`);

  let state = 1;
  const random = () => {
    state = (state * 48271) % 0x7fffffff;
    return state / 0x7fffffff;
  };
  const insert = db.prepare("INSERT INTO links (url_id, targets) VALUES (?, ?)");
  db.transaction(() => {
    for (let id = 1; id <= PAGES; id++) {
      const targets = new Set();
      // Half of the links go to nearby pages, which makes the ranks slow to converge. The rest go mostly to a popular
      // few.
      while (targets.size < LINKS_PER_PAGE) {
        const target =
          targets.size % 2 ? ((id + Math.floor(200 * random())) % PAGES) + 1 : Math.ceil(PAGES * random() ** 3);
        if (target !== id) targets.add(target);
      }
      insert.run(id, encodeIds(targets));
    }
  })();
  db.close();
}

async function rank(path) {
  const { store, close } = await openStore(path, { create: false, clock: systemClock });
  let longestMs = 0;
  const timer = setInterval(async () => {
    const askedAt = performance.now();
    await store.searchLag();
    longestMs = Math.max(longestMs, performance.now() - askedAt);
  }, 200);
  await refreshImportance(store);
  clearInterval(timer);
  await close();
  console.log(longestMs);
}

if (process.argv[1] === SCRIPT) await rank(process.argv[2]);
