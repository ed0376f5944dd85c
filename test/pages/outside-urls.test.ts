// Links that lead outside every site are packed, and must behave as if each had a row in `urls`.

import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DAY } from "../../src/core/duration.ts";
import { operationsByName } from "../../src/db/operations.ts";
import { OPERATIONS } from "../../src/engine/store/operations.ts";
import {
  decodeIds,
  forgetSite,
  purgeUrlsOf,
  recheckScopes,
  removeSite,
  Settlement,
  saveSettlement,
} from "../../src/pages/index.ts";
import { urlsOfIds } from "../../src/pages/store/urls/url-ids.ts";
import { collect, scratchFolder, setUp } from "../support/crawler.ts";
import { emptyStore, ON_POSTGRES } from "../support/stores.ts";
import { transactionsOn } from "../support/transactions.ts";
import { page, range, redirect } from "../support/web.ts";

const operations = operationsByName(OPERATIONS);
const requestFor = (seed, saved = {}) => ({ seed, general: {}, flags: {}, saved });
const SOURCES = range(6).map((n) => `http://${n < 4 ? "a" : "b"}.test/docs/${n}.html`);
const PLACES = ["a.test/docs/x", "a.test/blog", "shop.a.test", "b.test/blog", "c.test", "d.test"];
const TARGETS = PLACES.flatMap((place) => range(60).map((n) => `http://${place}/${n}`));

/** Two sites. With `asRows`, links are recorded as if redirects had led to them, which gives each a row. */
async function storeWithSites({ asRows = false } = {}) {
  const transaction = await transactionsOn(await emptyStore());
  const store = Object.fromEntries(
    [...operations].map(([name, { run, isolation }]) => [
      name,
      (...input) => transaction((tx) => run(tx, ...input), isolation),
    ]),
  );
  const siteIds = await store.registerSites(SOURCES.map((seed) => requestFor(seed)));

  async function settleIn(tx, pages) {
    const settlement = await Settlement.begin(tx);
    await settlement.urls.lookUp(SOURCES);
    for (const { source, urls, depth = 1, backing = 2, via = "link" } of pages) {
      const row = settlement.urls.withUrl(source);
      const route = { kind: "page", foundOn: row.id, siteId: row.siteId, depth, backing, hops: 0 } as const;
      settlement.addDiscovered({ ...route, urls, via: asRows ? "redirect" : (via as "link"), nofollow: false });
      settlement.setLinks(row, urls);
    }
    await saveSettlement(settlement);
  }

  async function refusedUrls(siteId) {
    const urls = [];
    for (let after = 0; after !== null; ) {
      const batch = await store.refusedUrlsAfter(siteId, null, after, 70);
      urls.push(...batch.urls.map((refused) => JSON.stringify(refused)));
      after = batch.next;
    }
    return urls.sort();
  }

  const graph = () =>
    transaction(async (tx) => {
      const rows = await tx.all`SELECT url, targets FROM links JOIN urls ON id = url_id ORDER BY url`;
      for (const row of rows) row.targets = (await urlsOfIds(tx, decodeIds(row.targets))).sort();
      return rows;
    });

  async function observe() {
    const inspected = [];
    for (const url of TARGETS.filter((_, index) => index % 20 === 0)) {
      const { state, reason, site, queued, nextFetchWhy, found } = await store.inspect(url);
      inspected.push({ url, state, reason, site, queued, nextFetchWhy, on: found?.on, depth: found?.depth });
    }
    return {
      inspected,
      refused: [await refusedUrls(siteIds[0]), await refusedUrls(siteIds[1])],
      graph: await graph(),
      tallies: await transaction(
        (tx) => tx.all`
          SELECT root, t.state, reason, sum(count) AS count FROM tallies t JOIN sites ON id = site_id
          GROUP BY root, t.state, reason HAVING sum(count) <> 0 ORDER BY root, t.state, reason`,
      ),
      queued: await transaction(
        (tx) => tx.all`
          SELECT url, depth, backing, (SELECT url FROM urls WHERE id = u.found_on) AS source FROM urls u
          WHERE ready_at IS NOT NULL ORDER BY url`,
      ),
    };
  }

  const settle = (pages) => transaction((tx) => settleIn(tx, pages));
  const countRows = async () => (await transaction((tx) => tx.all`SELECT 1 FROM urls`)).length;
  return { store, siteIds, transaction, settle, settleIn, observe, graph, countRows };
}

const anyPage = fc.record({
  source: fc.constantFrom(...SOURCES),
  urls: fc.shuffledSubarray(TARGETS),
  depth: fc.integer({ min: 1, max: 4 }),
  backing: fc.integer({ min: 0, max: 2 }),
  via: fc.constantFrom("link", "link", "link", "link", "canonical"),
});

test.each([1, 2, 3])("packed links and rows give the same answers as scopes change (seed %i)", async (seed) => {
  const [packed, rows] = [await storeWithSites(), await storeWithSites({ asRows: true })];
  const batches = fc.sample(fc.array(anyPage, { minLength: 1, maxLength: 3 }), { seed, numRuns: 6 });
  const settleNext = () => {
    const pages = batches.pop();
    return ({ settle }) => settle(pages);
  };
  const register =
    (url, settings) =>
    ({ store }) =>
      store.registerSites([requestFor(url, settings)]);
  const steps = [
    settleNext(),
    settleNext(),
    ({ settle }) => settle([{ source: SOURCES[1], urls: TARGETS.slice(200, 260), depth: 3, via: "redirect" }]),
    settleNext(),
    register("http://c.test/", { maxDepth: 2 }),
    settleNext(),
    register(SOURCES[0], { scope: "domain", exclude: ["/blog/1*"] }),
    register(SOURCES[0], { scope: "path" }),
    settleNext(),
    async ({ store, siteIds: [, id], transaction }) => {
      await transaction((tx) => removeSite(tx, id));
      while ((await transaction((tx) => purgeUrlsOf(tx, id))) !== null);
      await transaction((tx) => forgetSite(tx, id));
      await store.registerSites([requestFor("http://d.test/")]);
    },
  ];
  for (const [index, step] of steps.entries()) {
    await step(packed);
    await step(rows);
    expect(await packed.observe(), `after step ${index}`).toEqual(await rows.observe());
    if (index === 1) expect(await packed.countRows()).toBeLessThan(await rows.countRows());
  }
});

test("long URLs make short lists, since hundreds of lists are read at once", async () => {
  const { settle, transaction, graph } = await storeWithSites();
  const urls = range(200).map((n) => `http://c.test/${n}?${"x".repeat(1900)}`);
  await settle([{ source: SOURCES[0], urls }]);
  const { longest } = await transaction((tx) => tx.get`SELECT max(length(urls)) AS longest FROM outside_lists`);
  expect(longest).toBeLessThan(16_384);
  expect(await graph()).toEqual([{ url: SOURCES[0], targets: urls.sort() }]);
});

describe.runIf(ON_POSTGRES)("with several workers", () => {
  /** Takes a snapshot now, and returns the function that settles pages on it. */
  async function begin({ transaction, settleIn }) {
    let release = (_pages) => {};
    const given = new Promise((resolve) => (release = resolve));
    let done = Promise.resolve();
    await new Promise((hasBegun) => {
      done = transaction(async (tx) => {
        hasBegun(await tx.get`SELECT 1`);
        await settleIn(tx, await given);
      });
    });
    return (pages) => {
      release(pages);
      return done;
    };
  }

  test("a URL that two of them find at once counts once, and keeps both links", async () => {
    const parts = await storeWithSites();
    const urls = ["http://c.test/1", "http://c.test/2"];
    const settleLate = await begin(parts);
    await parts.settle([{ source: SOURCES[0], urls }]);
    await settleLate([{ source: SOURCES[4], urls }]);
    const { refused, graph } = await parts.observe();
    expect(refused.flat()).toHaveLength(2);
    expect(graph.map(({ targets }) => targets)).toEqual([urls, urls]);
  });

  test("links that are packed while their site is being added are queued afterwards", async () => {
    const parts = await storeWithSites();
    const urls = ["http://c.test/", "http://c.test/2"];
    const settleLate = await begin(parts);
    await parts.store.registerSites([requestFor(urls[0])]);
    await settleLate([{ source: SOURCES[0], urls }]);
    await recheckScopes(parts.store);
    const { refused, graph, queued, tallies } = await parts.observe();
    expect([refused.flat(), tallies.filter(({ reason }) => reason !== "")]).toEqual([[], []]);
    expect(queued.map(({ url }) => url)).toEqual([...SOURCES, ...urls]);
    expect(graph).toEqual([{ url: SOURCES[0], targets: urls }]);
  });
});

describe("in a crawl", () => {
  test("a wider scope follows what a first crawl with that scope would, and no nofollow link", async () => {
    const nofollow = (path) => `<a rel="nofollow" href="${path}">More</a>`;
    const routes = {
      "/docs/": page("Docs", ["/docs/a", "/plain"], { body: `<p>Docs.</p>${nofollow("/never")}${nofollow("/later")}` }),
      "/docs/a": page("A", ["/later"]),
      ...Object.fromEntries(["/plain", "/never", "/later"].map((path) => [path, page(path)])),
    };
    const [widened, wide] = [await setUp(routes, { etags: true }), await setUp(routes)];
    expect((await widened.crawl("/docs/")).skipped).toEqual({ "out-of-scope": 3 });
    for (const { crawl, indexed, inspect, web } of [widened, wide]) {
      expect((await crawl("/docs/", { scope: "host" })).skipped).toEqual({ nofollow: 1 });
      expect(await indexed()).toEqual(["/docs/", "/docs/a", "/later", "/plain"]);
      expect(await inspect("/never")).toMatchObject({ reason: "nofollow", found: { on: web.url("/docs/") } });
    }
  });

  test("a nofollow link is no shorter route to a URL that a wider scope takes in", async () => {
    const routes = {
      "/docs/": page("Docs", ["/docs/a"], { body: '<p>Docs.</p><a rel="nofollow" href="/far">More</a>' }),
      "/docs/a": page("A", ["/far"]),
      "/far": page("Far"),
    };
    const [widened, wide] = [await setUp(routes, { etags: true }), await setUp(routes)];
    await widened.crawl("/docs/");
    for (const { crawl, inspect } of [widened, wide]) {
      await crawl("/docs/", { scope: "host", maxDepth: 1 });
      expect(await inspect("/far")).toMatchObject({ reason: "depth-limit", found: { depth: 2 } });
    }
  });

  test("a redirect to a linked URL names it, and it counts once", async () => {
    const { crawl, inspect, web } = await setUp({
      "/docs/": page("Docs", ["/away", "/docs/a", "/docs/go", "/docs/leave"]),
      "/docs/a": page("A", ["/gone"]),
      "/docs/go": redirect("/away"),
      "/docs/leave": redirect("/gone"),
    });
    expect((await crawl("/docs/")).skipped).toEqual({ "out-of-scope": 2, redirect: 2 });
    expect((await inspect("/docs/go")).target).toBe(web.url("/away"));
    expect((await inspect("/docs/leave")).target).toBe(web.url("/gone"));
    expect((await inspect("/away")).found).toMatchObject({ via: "link", on: web.url("/docs/") });
  });

  test("a shorter route to a page reaches its outside links", async () => {
    const { crawl, inspect } = await setUp(
      {
        "/docs/": page("Docs", ["/docs/a.html"]),
        "/docs/a.html": page("A", ["/docs/b.html"]),
        "/docs/b.html": page("B", ["/away"]),
      },
      { etags: true },
    );
    await crawl("/docs/", { maxDepth: 5 });
    expect((await inspect("/away")).found.depth).toBe(3);
    await crawl("/docs/b.html", { maxDepth: 5 });
    expect((await inspect("/away")).found.depth).toBe(1);
  });

  test("forgetting some of a page's links leaves the rest to be found and queued", async () => {
    const links = range(450).map((n) => `/blog/${n}.png`);
    const { crawl, age, inspect, freshet, web } = await setUp({
      "/docs/": ({ nth }) => page("Docs", nth > 1 ? links.filter((_, n) => n % 150 === 7) : links),
    });
    await crawl("/docs/");
    await crawl("/docs/");
    await age(91 * DAY);
    await crawl("/docs/");
    const kept = [7, 157, 307].map((n) => web.url(links[n]));
    expect(
      (await collect(freshet.sites.urls(web.url("/docs/"), { reason: "out-of-scope" }))).map(({ url }) => url),
    ).toEqual(kept);
    expect([(await inspect(links[7])).state, (await inspect(links[8])).state]).toEqual(["skipped", "unknown"]);
    expect((await crawl("/docs/", { scope: "host" })).skipped).toEqual({ "file-type": 3 });
  });

  test("a page that changes its links at every visit does not fill the store", async () => {
    const { crawl, age } = await setUp({
      "/docs/": ({ nth }) => page("Docs", ["/always", ...range(3).map((n) => `/advert/${nth}/${n}`)]),
    });
    const counts = [];
    for (const _ of range(4)) {
      counts.push((await crawl("/docs/")).skipped["out-of-scope"]);
      await age(91 * DAY);
    }
    expect(counts).toEqual([4, 4, 4, 4]);
  });

  test("when two sites prove to be one, it keeps the outside links of both", async () => {
    const { crawl, freshet, web } = await setUp({
      "/docs/a": page("A", ["/docs/b", "/from-a"]),
      "/docs/b": page("B", ["/docs/a", "/from-b", "http://other.test/"]),
    });
    await crawl(["/docs/a", "/docs/b"]);
    expect((await freshet.status()).sites).toMatchObject([{ url: web.url("/docs/"), skipped: { "out-of-scope": 3 } }]);
    expect(await collect(freshet.sites.urls(web.url("/docs/"), { reason: "out-of-scope" }))).toHaveLength(3);
  });

  test("a backup keeps them, and gives their ids to no other URL", async () => {
    const { crawl, freshet, open, web } = await setUp({
      "/docs/": page("Docs", ["/a", "/b"]),
      "/other/": page("Other"),
      "/a": page("A"),
      "/b": page("B"),
    });
    await crawl("/docs/");
    const db = join(scratchFolder(), "backup.db");
    await freshet.backup(db);
    const restored = await open({ db });
    await restored.crawl([web.url("/other/")]);
    expect(await restored.crawl([web.url("/docs/")], { scope: "host" })).toMatchObject({ added: 2, skipped: {} });
  });
});
