import { groupBy } from "../core/collections.ts";
import { directoryOf, type Site, type SiteSettings } from "../core/site.ts";
import { RECONSIDERED, refusalOf } from "../policy/admission.ts";
import { BACKING } from "../policy/priority.ts";
import { SiteDirectory } from "../policy/scope.ts";
import { raiseCounter, readCounter } from "./counters.ts";
import { discover } from "./discovery.ts";
import { required, type Tx } from "./sql.ts";
import { UrlBook } from "./url-book.ts";
import { IN_TURN, type UrlRow } from "./url-rows.ts";
import { editUrlsOfSites } from "./url-scan.ts";

export interface SiteRequest {
  seed: string;
  settings: SiteSettings;
}

const directories = new WeakMap<object, { version: number; sites: SiteDirectory }>();

/** All sites, read again only when they have changed. */
export async function loadSites(tx: Tx): Promise<SiteDirectory> {
  const version = await readCounter(tx, "sites_version");
  const cached = directories.get(tx.connection);
  if (cached?.version === version) return cached.sites;

  const rows = await tx.all<{
    id: number;
    root: string;
    settings: string;
  }>`SELECT id, root, settings FROM sites ORDER BY id`;
  const seedRows = await tx.all<{ url: string; siteId: number; redirects: string }>`SELECT * FROM seeds ORDER BY url`;
  const seeds = groupBy(
    seedRows.map((row) => ({ ...row, redirects: JSON.parse(row.redirects) as string[] })),
    ({ siteId }) => siteId,
  );
  const sites = new SiteDirectory(
    rows.map(({ id, root, settings }) => ({ id, root, settings: JSON.parse(settings), seeds: seeds.get(id) ?? [] })),
  );
  directories.set(tx.connection, { version, sites });
  return sites;
}

/** Makes every process read the sites again. The step is random, so that a version rolled back is not reused. */
export async function noteSitesChanged(tx: Tx): Promise<void> {
  await raiseCounter(tx, "sites_version", 1 + Math.floor(Math.random() * 1e6));
}

export async function siteSeeds(tx: Tx): Promise<string[]> {
  return (await tx.all<{ url: string }>`SELECT url FROM seeds ORDER BY site_id, url`).map(({ url }) => url);
}

/**
 * Adds or updates the seeds' sites, and queues the seeds that are new. Returns those sites' ids, with the ids of any
 * narrower sites inside them, since a crawl of the whole should not leave holes.
 */
export async function registerSites(tx: Tx, requests: SiteRequest[]): Promise<number[]> {
  const before = await loadSites(tx);
  const siteIds = new Set<number>();
  for (const [root, ofSite] of groupBy(requests, ({ seed }) => directoryOf(seed))) {
    const { id } = required(
      await tx.get<{ id: number }>`
        INSERT INTO sites (root, settings, added_at) VALUES (${root}, ${JSON.stringify(ofSite[0]?.settings)}, ${tx.now})
        ON CONFLICT (root) DO UPDATE SET settings = excluded.settings RETURNING id`,
    );
    await tx.insert(
      "seeds",
      ofSite.map(({ seed }) => ({ url: seed, siteId: id })),
      "ON CONFLICT DO NOTHING",
    );
    siteIds.add(id);
  }
  await noteSitesChanged(tx);
  const sites = await loadSites(tx);

  if ([...siteIds].some((id) => reachOf(before.get(id)) !== reachOf(sites.get(id))))
    await applyScopes(tx, before, sites);
  const book = new UrlBook(tx);
  const seeds = requests.map(({ seed }) => ({ url: seed, siteId: required(sites.withSeed(seed)).id }));
  const asSeed = {
    kind: "page",
    via: "seed",
    foundOn: null,
    depth: 0,
    hops: 0,
    backing: BACKING.listed,
    nofollow: false,
  } as const;
  await discover(
    tx,
    book,
    sites,
    seeds.map((seed) => ({ ...seed, ...asSeed })),
  );
  await book.save();

  return sites
    .all()
    .filter((site) => liesWithin(site, siteIds, sites))
    .map(({ id }) => id);
}

function liesWithin(site: Site, ids: Set<number>, sites: SiteDirectory): boolean {
  const passed = new Set<Site>();
  for (let next: Site | undefined = site; next && !passed.has(next); next = sites.enclosing(next)) {
    if (ids.has(next.id)) return true;
    passed.add(next);
  }
  return false;
}

/** Everything that decides which URLs a site takes. */
function reachOf(site: Site | undefined): string {
  const { scope, include, exclude, maxDepth } = site?.settings ?? {};
  return JSON.stringify([site?.seeds.map(({ url }) => url), scope, include, exclude, maxDepth]);
}

/** Judges known URLs again: an unchanged page will not be read again, so its links would not come up by themselves. */
async function applyScopes(tx: Tx, before: SiteDirectory, sites: SiteDirectory): Promise<void> {
  const knownSiteIds = before.all().map(({ id }) => id);
  await editUrlsOfSites(tx, knownSiteIds, (row) => (row.kind === "page" ? rescoped(row, sites) : null));
  // Sitemaps list more than was kept of them.
  await tx.run`
    UPDATE pages SET etag = NULL, last_modified = NULL WHERE url_id IN (SELECT id FROM urls WHERE kind = 'sitemap')`;
}

function rescoped(row: UrlRow, sites: SiteDirectory): Partial<UrlRow> | null {
  const site = sites.ownerOf(row.url);
  const moved = site && site.id !== row.siteId ? { siteId: site.id } : null;
  const wasRefused = row.reason !== null && RECONSIDERED.includes(row.reason);
  const refusal = refusalOf(row, site);
  if (!refusal)
    return wasRefused && row.state === "skipped"
      ? { ...moved, state: "new", reason: null, detail: null, readyAt: IN_TURN }
      : moved;
  // What is in the index stays there; it is only left out of passes.
  if (row.state === "indexed") return row.readyAt === null ? moved : { ...moved, readyAt: null };
  const isSame = refusal.reason === row.reason && refusal.detail === row.detail;
  return isSame ? moved : { ...moved, state: "skipped", ...refusal, readyAt: null };
}
