import { once } from "node:events";
import { statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { FRESHET, inScratchFolder, measure } from "./measure.js";

const SITEMAPS = 20;
const URLS_A_SITEMAP = 50_000;

/** A million URLs are queued from sitemaps, and the crawl is then resumed. */
export async function queued() {
  let firstPageAt = null;
  const server = createServer((request, response) => {
    const isPage = request.url.startsWith("/catalogue/");
    if (isPage) firstPageAt ??= performance.now();
    const body = isPage ? pageAt(request.url) : bodyOf(request.url, `http://${request.headers.host}`);
    response.writeHead(body ? 200 : 404, { "content-type": "text/html" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    return await inScratchFolder(async (folder) => {
      const db = join(folder, "bench.db");
      const seed = `http://127.0.0.1:${server.address().port}/`;
      const crawl = (pages) =>
        measure(FRESHET, [
          "crawl",
          seed,
          "--delay",
          "0",
          "--per-host",
          "4",
          "--max-pages",
          pages,
          "--json",
          "--db",
          db,
        ]);
      const { queued } = JSON.parse((await crawl("2")).stdout);
      const bytes = statSync(db).size;

      firstPageAt = null;
      const startedAt = performance.now();
      const short = await crawl("5000");
      const long = await crawl("30000");
      return [
        {
          name: `Resumed with ${queued} URLs queued: first fetch`,
          value: (firstPageAt - startedAt) / 1000,
          unit: "s",
          atMost: 3,
        },
        { name: "  peak memory over 5,000 pages", value: short.megabytes, unit: "MB" },
        { name: "  peak memory over 30,000 pages", value: long.megabytes, unit: "MB", atMost: 400 },
        { name: "  store", value: bytes / queued, unit: "bytes a URL" },
      ];
    });
  } finally {
    server.close();
  }
}

function bodyOf(path, origin) {
  const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join("\n");
  if (path === "/") return "<title>Home</title>";
  if (path === "/robots.txt") return times(SITEMAPS, (n) => `Sitemap: ${origin}/lists/${n}.txt`);
  const [, list] = /^\/lists\/(\d+)/.exec(path) ?? [];
  return list && times(URLS_A_SITEMAP, (n) => `${origin}/catalogue/section-${list}/item-${n}.html`);
}

function pageAt(path) {
  return `<title>${path}</title><p>${Buffer.from(path).toString("base64").repeat(20)}</p>`;
}
