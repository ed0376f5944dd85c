// How a URL enters the frontier. Each discovered URL is looked up among all known URLs, and is queued only if it is new
// or newly allowed, so nothing is fetched twice in a pass. A refused URL is stored with its reason.

import { LIMITS } from "../../../core/limits.ts";
import type { Reason, Refusal } from "../../../core/reasons.ts";
import type { Tx } from "../../../db/sql.ts";
import type { SiteLookup, StoredSites } from "../../../sites/index.ts";
import { boostOf } from "../../policy/importance/weights.ts";
import { isRuleReason } from "../../policy/junk/rules.ts";
import { REVERSIBLE_REFUSALS, refusalOf } from "../../policy/urls/admission.ts";
import { BACKING, linkWeightOf, priorityOf } from "../../policy/urls/priority.ts";
import { linksFrom } from "../importance/link-graph.ts";
import { listedWithIds } from "../outside/outside-lists.ts";
import { unpackUrls } from "../outside/unpack.ts";
import type { IndexedTarget } from "./menu-links.ts";
import { Quotas } from "./quotas.ts";
import type { UrlBatch } from "./url-batch.ts";
import { urlsOfIds } from "./url-ids.ts";
import { READY_BY_PRIORITY, truncateUrl, type UrlRow } from "./url-rows.ts";

export interface DiscoveredUrl extends Pick<UrlRow, "url" | "via" | "foundOn" | "depth" | "hops" | "backing"> {
  kind: "page" | "sitemap";
  /** The site on which the URL was found. */
  siteId: number;
  nofollow: boolean;
  /** A refusal that the caller has already decided on. */
  refusal?: Refusal;
  /** The link is on an unchanged page, whose first visit has already given its `backing` to the URLs then known. */
  isFromUnchangedPage?: boolean;
}

/** Links of one page that have all but their URL in common. */
export interface DiscoveredLinks extends Omit<DiscoveredUrl, "url"> {
  urls: string[];
}

export type Discovery = DiscoveredUrl | DiscoveredLinks;

interface Merged extends DiscoveredUrl {
  inlinks: number;
  backingIfKnown: number;
  /** Only the links of pages led to it. A redirect, for one, needs a row to point to. */
  isOnlyLinked: boolean;
}

type Admission = Pick<UrlRow, "siteId" | "state" | "reason" | "detail" | "readyAt">;

/** Refusals that depend on how the URL was reached, so that another link to it may lift them. */
const ROUTE_DEPENDENT_REFUSALS: readonly Reason[] = [
  ...REVERSIBLE_REFUSALS,
  "nofollow",
  "error-page-link",
  "too-many-redirects",
  "trap-path",
  "session-id",
  "unsafe-link",
  "file-type",
];

/**
 * Queues or refuses each URL. Returns those that were new to the store and are now queued.
 * Afterwards `batch` has an id for every URL, and a row for each that came by more than the links of pages.
 */
export async function discover(
  tx: Tx,
  batch: UrlBatch,
  sites: StoredSites,
  discovered: Discovery[],
  importanceOf: (urlId: number) => number = () => 1,
): Promise<Set<string>> {
  const merged = merge(discovered, importanceOf);
  const isUnaffected = (target: IndexedTarget) => changesNothing(merged.get(target.url), target);
  for (const url of await batch.lookUpMenuLinks(merged.keys(), isUnaffected)) merged.delete(url);
  await batch.lookUpLinks(merged.keys());
  await loadSitesFor(merged.values(), batch, sites);
  const outside: Merged[] = [];
  const others: Merged[] = [];
  for (const found of merged.values()) {
    const isOutside = found.isOnlyLinked && !batch.withUrl(found.url) && !sites.ownerOf(found.url);
    (isOutside ? outside : others).push(found);
  }
  const packedIds = others.map(({ url }) => batch.outside.idOf(url)).filter((id) => id !== undefined);
  if (packedIds.length > 0) {
    const listed = await listedWithIds(tx, packedIds);
    await unpackUrls(tx, batch, await sites.lookUp(listed.map(({ url }) => url)), listed);
  }

  const drafts: Omit<UrlRow, "id">[] = [];
  const nearer: UrlRow[] = [];
  const quotas = new Quotas(tx);
  for (const found of others) {
    const row = batch.withUrl(found.url);
    if (row) found.backing = found.backingIfKnown;
    if (row && !mayBeReadmitted(row, found)) {
      if (updateKnownUrl(batch, row, found, sites)) nearer.push(row);
      continue;
    }
    if (row && row.reason !== "nofollow") found.depth = Math.min(row.depth, found.depth);
    const admission = admissionOf(found, sites);
    const site = sites.get(admission.siteId);
    const refusal =
      admission.state === "new" && site?.source !== "operator" && site && (await quotas.charge(site, found));
    if (refusal) Object.assign(admission, { state: "skipped", ...refusal, readyAt: null });
    if (row) readmit(batch, row, found, admission, sites);
    // Sitemaps and their entries are not stored when over quota: there can be millions that will never fit.
    else if (!refusal || (found.via !== "sitemap" && found.kind === "page"))
      drafts.push(draftOf(found, admission, sites));
  }
  const added = await batch.add(drafts);
  await batch.outside.record(outside);
  await propagateDepth(tx, batch, sites, nearer);
  return new Set(added.filter(({ readyAt }) => readyAt !== null).map(({ url }) => url));
}

/** Whether `updateKnownUrl` would leave this indexed page as it is. */
function changesNothing(found: Merged | undefined, { depth, backing }: IndexedTarget): boolean {
  return found?.isOnlyLinked === true && found.depth >= depth && found.backingIfKnown <= backing;
}

/** Any URL but an indexed page may be admitted to a site. One that is queued needs its site for its priority. */
async function loadSitesFor(discovered: Iterable<Merged>, batch: UrlBatch, sites: StoredSites): Promise<void> {
  const urls: string[] = [];
  const siteIds = new Set<number>();
  for (const found of discovered) {
    const row = batch.withUrl(found.url);
    if (row?.state !== "indexed") urls.push(found.url);
    if (row?.state === "new") siteIds.add(row.siteId);
    siteIds.add(found.siteId);
  }
  await sites.lookUp(urls);
  await sites.load(siteIds);
}

/** Merges repeated discoveries of a URL: keeps the best route to it, and sums the link weights. */
function merge(discovered: Discovery[], importanceOf: (urlId: number) => number): Map<string, Merged> {
  const merged = new Map<string, Merged>();
  for (const found of discovered) {
    const { kind, via, foundOn, siteId, depth, hops, nofollow, refusal } = found;
    const weight = nofollow || via === "sitemap" ? 0 : linkWeightOf(importanceOf(foundOn ?? 0));
    const given = nofollow ? 0 : found.backing;
    const givenIfKnown = found.isFromUnchangedPage ? 0 : given;
    const preference = preferenceOf(found);
    const isLink = kind === "page" && (via === "link" || via === "canonical") && foundOn !== null;
    for (const link of "urls" in found ? found.urls : [found.url]) {
      const url = truncateUrl(link);
      const earlier = merged.get(url);
      const inlinks = (earlier?.inlinks ?? 0) + weight;
      const backing = Math.max(earlier?.backing ?? 0, given);
      const backingIfKnown = Math.max(earlier?.backingIfKnown ?? 0, givenIfKnown);
      const isOnlyLinked = isLink && (earlier?.isOnlyLinked ?? true);
      if (earlier && preferenceOf(earlier) <= preference) {
        earlier.inlinks = inlinks;
        earlier.backing = backing;
        earlier.isOnlyLinked = isOnlyLinked;
        earlier.backingIfKnown = backingIfKnown;
      } else {
        merged.set(url, {
          url,
          kind,
          via,
          foundOn,
          siteId,
          depth,
          hops,
          backing,
          backingIfKnown,
          nofollow,
          refusal,
          inlinks,
          isOnlyLinked,
        });
      }
    }
  }
  return merged;
}

/** Lower is better. The order matches what would happen if the discoveries were processed one at a time. */
function preferenceOf({ nofollow, refusal, hops, kind, via, depth }: Discovery): number {
  const isRefused = nofollow || refusal || hops > LIMITS.redirects;
  const isNamedSitemap = kind === "sitemap" && via !== "redirect";
  return (isRefused ? 2 ** 40 : 0) + (isNamedSitemap ? 0 : 2 ** 39) + depth;
}

function draftOf(found: Merged, admission: Admission, sites: SiteLookup): Omit<UrlRow, "id"> {
  const { url, kind, via, foundOn, depth, hops, inlinks, backing } = found;
  const { siteId, state, reason, detail, readyAt } = admission;
  const priority = priorityOf(found, boostOf(url, sites.get(siteId)?.settings));
  return {
    url,
    kind,
    siteId,
    state,
    reason,
    detail,
    targetId: null,
    via,
    foundOn,
    depth,
    hops,
    inlinks,
    backing,
    queueId: null,
    readyAt,
    priority,
    attempts: 0,
  };
}

function mayBeReadmitted(row: UrlRow, { kind, via, backing, nofollow, refusal }: Merged): boolean {
  if (nofollow || refusal) return false;
  // A page may link to a sitemap before robots.txt or an index names it as one.
  if (kind === "sitemap" && row.kind === "page" && row.state !== "indexed" && via !== "redirect") return true;
  const isBetterBacked = isRuleReason(row.reason) && backing > row.backing;
  return row.state === "skipped" && (ROUTE_DEPENDENT_REFUSALS.includes(row.reason as Reason) || isBetterBacked);
}

function readmit(batch: UrlBatch, row: UrlRow, found: Merged, admission: Admission, sites: SiteLookup): void {
  const { kind, via, foundOn, depth, hops } = found;
  const backing = Math.max(row.backing, found.backing);
  if (admission.state === "new") {
    const priority = priorityOf(
      { depth, backing, inlinks: row.inlinks },
      boostOf(row.url, sites.get(admission.siteId)?.settings),
    );
    batch.edit(row, { ...admission, kind, via, foundOn, depth, hops, backing, priority });
  } else if (admission.reason === "quota") {
    if (row.reason !== "quota") batch.edit(row, { ...admission, depth, backing });
  } else if (depth !== row.depth || backing !== row.backing || row.reason === "nofollow") {
    batch.edit(row, { ...admission, siteId: row.siteId, depth, backing });
  }
}

/**
 * Updates a known URL's depth, backing and link count. Returns true if an already fetched page is now closer to a seed.
 */
function updateKnownUrl(batch: UrlBatch, row: UrlRow, found: Merged, sites: SiteLookup): boolean {
  if (found.nofollow || found.refusal) return false;
  const { kind } = found;
  const depth = Math.min(row.depth, found.depth);
  const backing = Math.max(row.backing, found.backing);
  const boost = () => boostOf(row.url, sites.get(row.siteId)?.settings);
  const improved = depth !== row.depth || backing !== row.backing;
  if (row.kind !== kind) return false;
  if (row.state === "new" && row.readyAt !== null) {
    const inlinks = row.inlinks + found.inlinks;
    if (improved) batch.edit(row, { depth, backing });
    batch.addLinks(row, inlinks, priorityOf({ depth, backing, inlinks }, boost()));
    return false;
  }
  const isNearer = depth < row.depth;
  if (improved) batch.edit(row, { depth, backing });
  return isNearer;
}

function admissionOf(found: DiscoveredUrl, sites: SiteLookup): Admission {
  // A sitemap may be on any host. Only the URLs that it lists must be in scope.
  const site = found.kind === "sitemap" ? sites.get(found.siteId) : sites.ownerOf(found.url);
  const refusal =
    refusalOf(found, site) ?? found.refusal ?? (found.nofollow ? { reason: "nofollow", detail: null } : null);
  const siteId = site?.id ?? found.siteId;
  return refusal
    ? { siteId, state: "skipped", ...refusal, readyAt: null }
    : { siteId, state: "new", reason: null, detail: null, readyAt: READY_BY_PRIORITY };
}

/** Under a depth limit, a shorter route to a fetched page may bring its links within the limit. */
export async function propagateDepth(tx: Tx, batch: UrlBatch, sites: StoredSites, nearer: UrlRow[]): Promise<void> {
  await sites.load(nearer.map(({ siteId }) => siteId));
  const limited = nearer.filter(({ siteId }) => sites.get(siteId)?.settings.maxDepth !== undefined);
  if (limited.length === 0) return;
  const links = await linksFrom(
    tx,
    limited.map(({ id }) => id),
  );
  const discovered: DiscoveredLinks[] = [];
  // A shorter route is no new evidence that the URLs are real.
  const asLink = { kind: "page", via: "link", hops: 0, backing: BACKING.none, nofollow: false } as const;
  for (const { id, siteId, depth, reason } of limited) {
    const urls = await urlsOfIds(tx, links.get(id) ?? []);
    discovered.push({ ...asLink, urls, foundOn: id, siteId, depth: reason === "redirect" ? depth : depth + 1 });
  }
  await discover(tx, batch, sites, discovered);
}
