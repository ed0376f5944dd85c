import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { setUp } from "../support/crawler.ts";
import { page, prose, range } from "../support/web.ts";

const BOUNDED = { maxPages: 1500 };
const token = () => randomBytes(12).toString("hex");
const say = (words) => ({ body: `<p>${words}</p>` });

test("a directory that gives the same page at every path is left within a few fetches", async () => {
  const { crawl, web, indexed, inspect } = await setUp(({ path }) => {
    if (path === "/") return page("Home", ["/event/5/"]);
    return path.startsWith("/event/5/") ? page("Event", ["more/info/"]) : undefined;
  });
  await crawl("/", BOUNDED);
  expect(await indexed()).toEqual(["/", "/event/5/"]);
  expect(web.pagePaths()).toHaveLength(3);
  expect((await inspect("/event/5/more/info/more/info/")).reason).toBe("trap-path");
});

test("a path that grows under pages that echo it is cut short", async () => {
  const { crawl, web } = await setUp(({ path }) =>
    /^\/(\w\/)*$/.test(path) ? page("Folder", ["a/", "b/", "c/"], say(`You are in ${path}`)) : undefined,
  );
  await crawl("/", BOUNDED);
  expect(web.pagePaths().length).toBeLessThan(130);
});

test.each([
  ["as parameters", (on) => `/shop?${on.map((filter) => `f${filter}=1`).join("&")}`],
  ["as one value", (on) => `/shop?filters=${on.map((filter) => `f${filter}`).join(",")}`],
  ["in the path", (on) => `/shop/by/${on.map((filter) => `f${filter}`).join("/")}`],
])("filters %s take a small share, and every product and numbered page is reached", async (_, urlOf) => {
  const name = (n) => prose(`product ${n}`, 3);
  const { crawl, web, indexed } = await setUp(({ path, url }) => {
    if (/^\/product\/\d+$/.test(path)) return page(name(path.slice(9)), ["/shop"]);
    if (!path.startsWith("/shop")) return undefined;
    const on = [...path.matchAll(/f(\d+)/g)].map(([, filter]) => Number(filter));
    const first = (Number(url.searchParams.get("page") ?? 1) - 1) * 10;
    const shown = range(10, first).filter((n) => on.every((filter) => (n + filter) % 7 !== 0));
    const toggles = range(20).map((filter) => range(20).filter((other) => on.includes(other) !== (other === filter)));
    const list = shown.map((n) => `<li><a href="/product/${n}">${name(n)}</a></li>`).join("");
    const links = [
      ...toggles.filter((set) => set.length > 0).map(urlOf),
      ...range(20, 1).map((n) => `/shop?page=${n}`),
    ];
    return page("Shop", links, {
      body: `<p>Filters: ${on.map((filter) => `f${filter}`).join(", ")}</p><ul>${list}</ul>`,
    });
  });
  await crawl("/shop", BOUNDED);
  expect((await indexed()).filter((path) => path.startsWith("/product/"))).toHaveLength(200);
  expect(web.pagePaths().filter((path) => path.includes("page="))).toHaveLength(20);
  expect(web.pagePaths().filter((path) => /f\d/.test(path)).length).toBeLessThan(110);
});

const monthName = (date) => date.toLocaleDateString("en", { month: "long", year: "numeric", timeZone: "UTC" });

test.each([
  [
    "a calendar with days",
    "/calendar/2026/1",
    (path) => {
      const [, , year, month, day] = path.split("/");
      const date = new Date(Date.UTC(year, month - 1));
      if (day) return page(`${day} ${monthName(date)}`, [], say("Nothing is planned for this day."));
      const near = [-2, 0].map((step) => new Date(Date.UTC(year, Number(month) + step)));
      const links = near.map((other) => `/calendar/${other.getUTCFullYear()}/${other.getUTCMonth() + 1}`);
      return page(
        monthName(date),
        [...links, ...range(28, 1).map((n) => `${path}/${n}`)],
        say("No events this month."),
      );
    },
  ],
  [
    "endless pagination",
    "/list?page=1",
    (path) => page(`Page ${path.slice(11)}`, [`/list?page=${Number(path.slice(11)) + 1}`], say("No results.")),
  ],
  [
    "a generated tree",
    "/node/1",
    (path) =>
      page(
        `Node ${path.slice(6)}`,
        range(8).map((n) => `/node/${path.slice(6) * 8 + n}`),
        say("Generated."),
      ),
  ],
  [
    "random addresses",
    "/r/start",
    (path) =>
      page(
        "Maze",
        range(5).map(() => `/r/${token()}`),
        say(`Room ${path.slice(3)} is empty.`),
      ),
  ],
])("%s is left within about 100 requests, and real pages beside it are kept", async (_, entrance, generate) => {
  const prefix = entrance.slice(0, 3);
  const { crawl, web, indexed } = await setUp(({ path }) => {
    if (path === "/") return page("Home", [entrance, "/story/0"]);
    if (/^\/story\/\d+$/.test(path))
      return page(path, path === "/story/149" ? [] : [`/story/${Number(path.slice(7)) + 1}`]);
    return path.startsWith(prefix) && !path.includes("freshet") && path !== "/robots.txt" ? generate(path) : undefined;
  });
  const { ended, skipped } = await crawl("/", BOUNDED);
  expect(ended).toBe("finished");
  expect(skipped["trap-pattern"]).toBeGreaterThan(0);
  expect(web.pagePaths().filter((path) => path.startsWith(prefix)).length).toBeLessThanOrEqual(110);
  expect((await indexed()).filter((path) => path.startsWith("/story/"))).toHaveLength(150);
});

test.each([
  ["under a name we do not know", (path) => `${path}?visit=${token()}`],
  ["in the path", (path) => `/s/${token()}${path}`],
])("session ids %s cost a bounded number of requests", async (_, withSession) => {
  const paths = range(30).map((n) => `/item${n}`);
  const { crawl, web } = await setUp(({ path, url }) => {
    const bare = url.pathname.replace(/^\/s\/\w+/, "");
    return path === "/" || paths.includes(bare) ? page(bare, paths.map(withSession)) : undefined;
  });
  expect(await crawl("/", BOUNDED)).toMatchObject({ ended: "finished", indexed: 31 });
  expect(web.pagePaths().length).toBeLessThan(31 + 100);
});

test.each([
  ["terse pages behind numbered listings", (n) => say(`Product ${n}.`)],
  [
    "data sheets that differ only in figures",
    (n) => say(`Weight ${n * 7 + 100} g, width ${n * 3 + 100} mm, part ${n * 11 + 5000}.`),
  ],
])("%s are not taken for a trap", async (_, describe) => {
  const { crawl } = await setUp(({ url }) => {
    const n = Number(url.searchParams.get("page") ?? url.searchParams.get("id"));
    if (url.pathname === "/product") return page(`Product ${n}`, [], describe(n));
    const links = [...range(3, n * 3).map((id) => `/product?id=${id}`), ...(n < 99 ? [`/?page=${n + 1}`] : [])];
    return url.pathname === "/" ? page(`Catalogue, page ${n}`, links, say("Our products.")) : undefined;
  });
  expect((await crawl("/", BOUNDED)).indexed).toBe(400);
});
