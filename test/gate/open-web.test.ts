import { expect, test } from "vitest";
import { collect, setUp, until } from "../support/crawler.ts";
import { isPageRequest, range, sitemap } from "../support/web.ts";
import { HIDDEN_SPAM, honestSite, isBrowser, webOf } from "./sites.ts";

const OPEN = { allowNet: ["127.0.0.1/32"], scope: "web", perAddress: 64 };
const pagesByHost = async (freshet) =>
  Object.fromEntries((await freshet.sites.list()).map(({ url, indexed }) => [new URL(url).hostname, indexed]));

test("links lead to new domains through the gate, and a quota grows with the trusted domains that link", async () => {
  const sites = {};
  const { web, freshet, crawl, inspect } = await setUp(webOf(sites), { ...OPEN, domainQuota: 3 });
  const to = (...names) => ({ size: 20, links: names.map((name) => web.url("/", `${name}.test`)) });
  const marked = ["nofollow", "ugc", "sponsored"].map(
    (rel) => `<a rel="${rel}" href="${web.url("/", `${rel}.test`)}">x</a>`,
  );
  Object.assign(sites, {
    "site.test": honestSite("seed", { ...to("a", "b", "spam"), extra: marked.join("") }),
    "a.test": honestSite("a", to("one", "two")),
    "b.test": honestSite("b", to("two", "a")),
    "one.test": honestSite("one", to("beyond")),
    "two.test": honestSite("two", to()),
    "spam.test": honestSite("spam", { ...to("friend"), extra: HIDDEN_SPAM }),
  });
  const summary = await crawl();
  expect(await pagesByHost(freshet)).toEqual({
    "site.test": 20,
    "a.test": 20,
    "b.test": 12,
    "one.test": 6,
    "two.test": 12,
  });
  expect(summary).toMatchObject({ ended: "finished", added: 70, indexed: 70, queued: 0, skipped: { quota: 30 } });
  expect(new Set(web.log.map(({ host }) => host))).toEqual(new Set(Object.keys(sites)));
  expect((await collect(freshet.review.list({ all: true }))).find(({ name }) => name === "spam.test").state).toBe(
    "rejected",
  );
  const asked = web.log
    .filter((entry) => isPageRequest(entry) && !isBrowser(entry))
    .map(({ host, path }) => host + path);
  expect(asked.filter((url, at) => asked.indexOf(url) !== at)).toEqual([]);

  // The next pass covers what the first has found, and a larger quota lets in the rest.
  web.log.length = 0;
  await crawl("/", { domainQuota: 8 });
  expect(await pagesByHost(freshet)).toMatchObject({ "b.test": 20, "one.test": 8, "two.test": 20 });
  expect(web.pagePaths("a.test")).toHaveLength(20);
  expect((await inspect("/", "beyond.test")).reason).toBe("out-of-scope");
});

test("a worker follows the open web too, and a site that the operator removes stays out", async () => {
  const sites = { "a.test": honestSite("a") };
  const { web, freshet, work, crawl } = await setUp(webOf(sites), OPEN);
  sites["site.test"] = honestSite("seed", { links: [web.url("/gone", "a.test")] });
  await freshet.sites.add(web.url("/"));
  const stop = work();
  await until(async () => (await pagesByHost(freshet))["a.test"] === 4);
  await stop();
  await freshet.sites.remove(web.url("/", "a.test"));
  await crawl();
  expect(await pagesByHost(freshet)).toEqual({ "site.test": 4 });
});

test("a link is no way into a private network", async () => {
  const sites = { "inside.test": honestSite("a") };
  const { web, crawl } = await setUp(webOf(sites), { scope: "web" });
  sites["site.test"] = honestSite("seed", { links: [web.url("/", "inside.test")] });
  expect((await crawl()).indexed).toBe(4);
  expect(web.log.filter(({ host }) => host === "inside.test")).toEqual([]);
});

// Its pages are as well written as the honest ones, so only its links can give it away.
const FARMS = {
  "many domains that all link to each other": {
    domains: 150,
    hostOf: (n) => `farm${n}.test`,
    linksOf: () => range(150),
  },
  "many domains in a sparse web": {
    domains: 150,
    hostOf: (n) => `farm${n}.test`,
    linksOf: (n) => [1, 2, 3].map((step) => (n + step) % 150),
  },
  "one domain with many subdomains": { domains: 150, hostOf: (n) => `s${n}.farm.test`, linksOf: () => range(150) },
};

test.for(Object.keys(FARMS))(
  "a link farm of %s holds nine tenths of the URLs and gets under a tenth of the fetches",
  async (shape) => {
    const { domains, hostOf, linksOf } = FARMS[shape];
    const [honest, size] = [10, 40];
    const sites = {};
    const { web, crawl } = await setUp(webOf(sites), OPEN);
    for (const n of range(honest)) {
      const links = [1, 2, 3, 4].map((step) => web.url("/", `good${(n + step) % honest}.test`));
      // Two honest sites have been tricked into a link each.
      if (n === 2 || n === 5) links.push(web.url("/", hostOf(n * 10)));
      sites[`good${n}.test`] = honestSite(`good ${n}`, { size, links });
    }
    for (const n of range(domains)) {
      const site = honestSite(`farm ${n}`, {
        size: (9 * honest * size) / domains,
        links: linksOf(n).map((other) => web.url("/", hostOf(other))),
      });
      sites[hostOf(n)] = {
        ...site,
        "/sitemap.xml": sitemap(Object.keys(site).map((path) => web.url(path, hostOf(n)))),
      };
    }
    await crawl(web.url("/", "good0.test"));
    const toFarm = web.log.filter(({ host }) => host.includes("farm")).length;
    expect(toFarm).toBeGreaterThan(0);
    expect(toFarm / web.log.length).toBeLessThan(0.1);
    expect(
      new Set(
        web.log
          .filter((entry) => isPageRequest(entry) && entry.host.startsWith("good"))
          .map(({ host, path }) => host + path),
      ).size,
    ).toBe(honest * size);
  },
);
