// Decides which site a seed belongs to. For a seed such as /docs/intro, that can change once its page has been seen.

import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../../core/collections.ts";
import { directoryOf } from "../../../core/url.ts";
import type { Tx } from "../../../db/sql.ts";
import { lockHosts } from "../../../frontier/index.ts";
import {
  directoryAround,
  handOverSeeds,
  isAmbiguous,
  landingOf,
  lookUpSites,
  rootNamedBy,
  type Site,
  sitesWithDirectories,
  sitesWithIds,
  sitesWithRoots,
} from "../../../sites/index.ts";
import { poolOf } from "../../policy/revisits/budget.ts";
import { linksFrom } from "../importance/link-graph.ts";
import { handOverOutsideUrls } from "../outside/of-site.ts";
import type { Settlement } from "../settle/settlement.ts";
import { urlsOfIds } from "../urls/url-ids.ts";
import { findUrls, type UrlRow } from "../urls/url-rows.ts";
import { editUrls } from "../urls/url-scan.ts";
import { removeSite } from "./remove-site.ts";
import { hostsOfSites, rereadSitemaps } from "./scope-changes.ts";

export interface SeedRequest {
  seed: string;
  /** The configuration gives this very seed settings or credentials, which its neighbours must not share. */
  hasOwnEntry?: boolean;
}

export interface Placement {
  root: string;
  widenedTo: string[];
}

/** This many new seeds in one directory are a list of pages. A site for each would cost requests, and tell nothing. */
const MIN_LIST_LENGTH = 10;

/** The root of each seed's site. A seed that the store has stays where it is, and so does its twin with a slash. */
export async function placeSeeds(tx: Tx, requests: SeedRequest[]): Promise<Map<string, Placement>> {
  const seeds = requests.map(({ seed }) => seed);
  const sites = await lookUpSites(tx, seeds);
  const near = await sitesWithDirectories(tx, seeds.map(rootNamedBy));
  const stored = near.flatMap(({ root, seeds }) => seeds.map((seed) => ({ ...seed, root })));
  const rootsBySeed = new Map(stored.map(({ url, root }) => [url, root]));
  const rootsByDirectory = new Map(
    stored.flatMap(({ url, widenedTo, root }) => (widenedTo.length === 0 ? [[rootNamedBy(url), root] as const] : [])),
  );
  const placements = new Map<string, Placement>();
  const undecided: SeedRequest[] = [];
  for (const request of requests) {
    const { seed } = request;
    const known = rootsBySeed.get(seed) ?? rootsByDirectory.get(rootNamedBy(seed));
    placements.set(seed, { root: known ?? rootNamedBy(seed), widenedTo: [] });
    if (known === undefined && isAmbiguous(seed)) undecided.push(request);
  }

  for (const [directory, neighbours] of groupBy(undecided, ({ seed }) => directoryOf(seed))) {
    const isList = neighbours.filter(({ hasOwnEntry }) => !hasOwnEntry).length >= MIN_LIST_LENGTH;
    for (const { seed, hasOwnEntry } of neighbours) {
      if (isList && !hasOwnEntry) placements.set(seed, { root: directory, widenedTo: [] });
      else if (sites.ownerOf(seed) && (await isKnownAsPage(tx, seed))) {
        const root = hasOwnEntry && (await sitesWithRoots(tx, [directory])).length > 0 ? rootNamedBy(seed) : directory;
        placements.set(seed, { root, widenedTo: [directory] });
      }
    }
  }
  return placements;
}

/** A page that is stored already may never be parsed again, so its stored links must tell. */
async function isKnownAsPage(tx: Tx, url: string): Promise<boolean> {
  const [row] = await findUrls(tx, [url]);
  if (!row || row.reason === "redirect") return false;
  const links = await urlsOfIds(tx, (await linksFrom(tx, [row.id])).get(row.id) ?? []);
  return directoryAround({ url, isNamed: false, redirects: [], widenedTo: [] }, links) !== null;
}

/** Call it with the links of a seed's first page. If they show that the seed is no directory, its site grows. */
export async function widenSeed(settlement: Settlement, { url }: UrlRow, links: string[]): Promise<void> {
  const site = settlement.sites.withSeed(url);
  if (!site || !isAmbiguous(url)) return;
  // In a list of pages, one has usually widened the site already.
  if (site.root === directoryOf(url) && (await settlement.sites.lookUp([site.root])).ownerOf(site.root) === site)
    return;
  const seed = site.seeds.find((seed) => landingOf(seed) === url);
  const directory = seed && directoryAround(seed, links);
  if (!seed || !directory || site.seeds.some((other) => other.url === rootNamedBy(seed.url))) return;
  await settlement.sites.saveWidenedSeed(site, seed, directory);
  await rereadSitemaps(settlement.tx, [site.id]);
}

/** For a seed such as /docs that was not found. Some servers know a directory only with its slash, and do not redirect. */
export function tryWithSlash(settlement: Settlement, { url, siteId, backing }: UrlRow): void {
  const site = settlement.sites.withSeed(url);
  if (site?.root !== `${url}/` || site.seeds.length > 1) return;
  const asSeed = { kind: "page", via: "seed", foundOn: null, depth: 0, hops: 0, nofollow: false } as const;
  settlement.addDiscovered({ ...asSeed, url: site.root, siteId, backing });
}

/**
 * /docs/a and /docs/b start as two sites. When both prove to be pages, the first takes the name /docs/. This moves the
 * second into it, unless the two are crawled in different ways. Without `siteIds`, it looks at all the sites that no
 * one-off run is crawling.
 */
export async function mergeWidenedSites(tx: Tx, siteIds?: number[]): Promise<void> {
  const crawled = await sitesThatMayMerge(tx, siteIds);
  const byRoot = new Map(crawled.map((site) => [site.root, site]));
  const heirs = new Map<number, Site>();
  for (const site of crawled) {
    const heir = site.seeds.length === 1 ? byRoot.get(site.seeds[0]?.widenedTo[0] ?? "") : undefined;
    if (heir && heir !== site && (await isCrawledAlike(tx, site, heir))) heirs.set(site.id, heir);
  }
  if (heirs.size === 0) return;

  const hosts = await hostsOfSites(tx, [...heirs.keys()]);
  await lockHosts(tx, hosts);
  for (const [id, heir] of heirs) {
    await handOverSeeds(tx, id, heir.id);
    await tx.run`UPDATE pages SET pool = ${poolOf(heir)} WHERE url_id IN (SELECT id FROM urls WHERE site_id = ${id})`;
    await handOverOutsideUrls(tx, id, heir.id);
    await removeSite(tx, id);
  }
  await editUrls(tx, hosts, ({ siteId }) => (heirs.has(siteId) ? { siteId: heirs.get(siteId)?.id } : null));
}

/** The sites that have a widened seed but not its name, and the sites that have those names. */
async function sitesThatMayMerge(tx: Tx, siteIds: number[] | undefined): Promise<Site[]> {
  const widened = await tx.all<{ id: number }>`
    SELECT s.id FROM seeds d JOIN sites s ON s.id = d.site_id
    WHERE d.widened_to <> '[]' AND d.widened_to <> '["' || s.root || '"]'`;
  if (widened.length === 0) return [];
  const sites = await sitesWithIds(
    tx,
    widened.map(({ id }) => id),
  );
  const heirs = await sitesWithRoots(
    tx,
    sites.flatMap(({ seeds }) => seeds[0]?.widenedTo[0] ?? []),
  );
  const all = [...new Map([...sites, ...heirs].map((site) => [site.id, site])).values()];
  const taken = await tx.all<{ siteId: number }>`
    SELECT site_id FROM worker_sites WHERE site_id IN ${siteIds ? [] : all.map(({ id }) => id)}`;
  const [chosen, takenIds] = [siteIds && new Set(siteIds), new Set(taken.map(({ siteId }) => siteId))];
  return all.filter(({ id }) => chosen?.has(id) ?? !takenIds.has(id));
}

async function isCrawledAlike(tx: Tx, site: Site, other: Site): Promise<boolean> {
  if (site.paused || other.paused || site.source !== other.source || !isDeepStrictEqual(site.settings, other.settings))
    return false;
  return !(await tx.get`SELECT 1 FROM signed_in_roots WHERE root = ${site.root}`);
}
