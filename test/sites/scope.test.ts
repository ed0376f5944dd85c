import fc from "fast-check";
import { expect, test } from "vitest";
import { registerSites } from "../../src/pages/store/sites/register-sites.ts";
import { removeSite } from "../../src/pages/store/sites/remove-site.ts";
import { lookUpSites, type Site, SiteLookup, StoredSites, sitesWithIds } from "../../src/sites/index.ts";
import { areasOf, coveredBy } from "../../src/sites/policy/coverage.ts";
import { emptyStore } from "../support/stores.ts";
import { transactionsOn } from "../support/transactions.ts";
import { range } from "../support/web.ts";

const URLS = ["a.test", "www.a.test", "b.test"].flatMap((host) =>
  ["/", "/docs", "/docs/", "/docs/x", "/en/"].map((path) => `http://${host}${path}`),
);
const ROLL_BACK = new Error("roll back");

const requestFor = (seed, flags = {}) => ({ seed, general: {}, flags });
const answersOf = (sites) => URLS.map((url) => [sites.ownerOf(url)?.id, sites.withSeed(url)?.id]);

async function moveSeed(sites, url, redirects) {
  const site = sites.withSeed(url);
  if (site) await sites.saveRedirects(site, site.seeds[0], redirects);
}

test.each([
  ["few sites", []],
  ["a long list of seeds", range(80).map((n) => `http://a.test/list/${n}.html`)],
])("after any changes, the store finds the same sites as a scan of them all, on a host with %s", async (_, list) => {
  const transaction = await transactionsOn(await emptyStore());
  await transaction((tx) =>
    registerSites(
      tx,
      list.map((seed) => requestFor(seed)),
    ),
  );
  const url = fc.constantFrom(...URLS);
  const settings = fc.constantFrom(
    {},
    { scope: "host" },
    { scope: "domain" },
    { include: ["/en/*"] },
    { include: ["/d*"] },
  );
  const change = fc.tuple(
    fc.constantFrom("add", "add", "move", "remove"),
    url,
    settings,
    fc.uniqueArray(url, { maxLength: 2 }),
  );

  const property = fc.asyncProperty(fc.array(change, { minLength: 4, maxLength: 8 }), (changes) =>
    transaction(async (tx) => {
      for (const [kind, url, settings, redirects] of changes) {
        const sites = await lookUpSites(tx, URLS);
        if (kind === "add") await registerSites(tx, [requestFor(url, settings)]);
        else if (kind === "move") await moveSeed(sites, url, redirects);
        else await removeSite(tx, sites.withSeed(url)?.id ?? 0);

        const ids = (await tx.all`SELECT id FROM sites`).map(({ id }) => id);
        const expected = answersOf(new SiteLookup(await sitesWithIds(tx, ids)));
        expect(answersOf(await lookUpSites(tx, URLS))).toEqual(expected);
        if (kind === "move") expect(answersOf(sites)).toEqual(expected);
      }
      throw ROLL_BACK;
    }).catch((error) => void expect(error).toBe(ROLL_BACK)),
  );
  await fc.assert(property, { seed: 9, numRuns: 20 });
});

test("a process sees another's change to a seed, and not its own that was rolled back", async () => {
  const db = await emptyStore();
  const [first, second] = [await transactionsOn(db), await transactionsOn(db)];
  const seed = "http://a.test/";
  const redirects = () => first(async (tx) => (await lookUpSites(tx, [seed])).withSeed(seed).seeds[0].redirects);
  const moveTo = async (tx, target) => moveSeed(await lookUpSites(tx, [seed]), seed, [target]);
  await first((tx) => registerSites(tx, [requestFor(seed)]));

  await expect(
    first((tx) => moveTo(tx, "http://a.test/lost/").then(() => Promise.reject(ROLL_BACK))),
  ).rejects.toThrow();
  expect(await redirects()).toEqual([]);
  await second((tx) => moveTo(tx, "https://a.test/"));
  expect(await redirects()).toEqual(["https://a.test/"]);
});

test("asking about a site that was not loaded is an error, and not a wrong answer", async () => {
  const transaction = await transactionsOn(await emptyStore());
  await expect(transaction(async (tx) => new StoredSites(tx).ownerOf("http://a.test/"))).rejects.toThrow(
    "not looked up",
  );
  await expect(transaction(async (tx) => new StoredSites(tx).get(1))).rejects.toThrow("not loaded");
});

test("a URL has an owner exactly if some site covers it, however many sites its host has", () => {
  const urls = [...URLS, ...range(12).flatMap((n) => [`http://a.test/${n}`, `http://a.test/${n}/x?y`])];
  const site = fc.record({
    root: fc.constantFrom(...urls),
    redirects: fc.subarray(urls, { maxLength: 1 }),
    settings: fc.constantFrom({}, {}, {}, {}, { scope: "host" }, { scope: "domain" }, { include: ["/1*"] }),
  });
  const property = fc.property(fc.array(site, { maxLength: 14, size: "max" }), (given) => {
    const sites = given.map(({ root, redirects, settings }, id) => {
      const seeds = [{ url: root, isNamed: true, redirects, widenedTo: [] }];
      return { id, root, settings, seeds, source: "operator", paused: false } as Site;
    });
    const lookup = new SiteLookup(sites);
    expect(urls.filter((url) => lookup.ownerOf(url))).toEqual(urls.filter(coveredBy(sites.flatMap(areasOf))));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
