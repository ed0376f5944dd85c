// Applies a change in what a site covers to the URLs that are known already.

import { domainOf, domainOfUrl } from "../../../core/domain.ts";
import { hostOf } from "../../../core/url.ts";
import type { Tx } from "../../../db/sql.ts";
import { lockHosts } from "../../../frontier/index.ts";
import { coversDomain, rootsOf, type Site, SiteLookup, sitesOnDomains, sitesWithIds } from "../../../sites/index.ts";
import { REVERSIBLE_REFUSALS, refusalOf } from "../../policy/urls/admission.ts";
import { listedOfSite } from "../outside/outside-lists.ts";
import { unpackCoveredUrls } from "../outside/unpack.ts";
import { queueWithinQuota } from "../urls/quotas.ts";
import { UrlBatch } from "../urls/url-batch.ts";
import { READY_BY_PRIORITY, URL_COLUMNS, type UrlRow } from "../urls/url-rows.ts";
import { editUrls } from "../urls/url-scan.ts";

const RECHECK_BATCH_SIZE = 100;
const REQUEUE_BATCH_SIZE = 5000;

/** A string that changes with anything that decides which URLs belong to the site. */
export function scopeKeyOf(site: Site | undefined): string {
  const { scope, include, exclude, maxDepth } = site?.settings ?? {};
  return JSON.stringify([site?.source, site?.seeds.map(({ url }) => url), scope, include, exclude, maxDepth]);
}

/**
 * Applies new scopes to known URLs. An unchanged page is not parsed again, so its links would not be rediscovered.
 * Returns the former sites of the fetched pages that have moved, by URL id.
 */
export async function applyScopes(tx: Tx, changed: Site[]): Promise<Map<number, Site | undefined>> {
  const formerOwners = new Map<number, Site | undefined>();
  if (changed.length === 0) return formerOwners;
  const hosts = await hostsInReachOf(tx, changed);
  await lockHosts(tx, hosts);
  if (!tx.isAlone) await tx.run`UPDATE sites SET needs_scope_check = 1 WHERE id IN ${changed.map(({ id }) => id)}`;
  const touched = new Set(changed.map(({ id }) => id));
  const change = (row: UrlRow, sites: SiteLookup) => {
    if (row.kind === "sitemap") touched.add(row.siteId);
    const changes = row.kind === "page" ? rescoped(row, sites) : null;
    if (changes?.siteId !== undefined && row.state !== "new" && row.reason !== "out-of-scope")
      formerOwners.set(row.id, sites.get(row.siteId));
    return changes;
  };
  const isAffected = isWithinReachOf(changed);
  await unpackCoveredUrls(tx, hosts, ({ url, list }) => isAffected({ url, siteId: list.siteId }));
  await editUrls(tx, hosts, change, (row) => row.kind === "sitemap" || isAffected(row));
  await rereadSitemaps(tx, [...touched]);
  return formerOwners;
}

/** Whether a URL belongs to one of these sites, or may now do so. */
function isWithinReachOf(sites: Site[]): (row: Pick<UrlRow, "url" | "siteId">) => boolean {
  const lookup = new SiteLookup(sites);
  return ({ url, siteId }) => (lookup.get(siteId) ?? lookup.ownerOf(url)) !== undefined;
}

/** The hosts on which these sites may own URLs. */
async function hostsInReachOf(tx: Tx, sites: Site[]): Promise<string[]> {
  const hosts = new Set(sites.flatMap(rootsOf).map(hostOf));
  const domains = new Set(sites.filter(coversDomain).map(({ root }) => domainOfUrl(root)));
  if (domains.size === 0) return [...hosts];
  // `urls` has no index by domain. `site_links` has the links from other domains, and the domain's own sites the rest.
  const linked = await tx.all<{ host: string }>`SELECT DISTINCT host FROM site_links WHERE domain IN ${[...domains]}`;
  for (const { host } of linked) hosts.add(host);
  const own = await sitesOnDomains(tx, [...domains]);
  const samples = await tx.all<{ url: string }>`
    SELECT min(url) AS url FROM urls WHERE site_id IN ${own.map(({ id }) => id)} GROUP BY host_key`;
  const seen = new Set(samples.map(({ url }) => hostOf(url)));
  for (const { id } of own)
    for await (const listed of listedOfSite(tx, id)) for (const { url } of listed) seen.add(hostOf(url));
  for (const host of seen) if (domains.has(domainOf(host))) hosts.add(host);
  return [...hosts];
}

/** A site, with the version of its seeds, which changes whenever it is registered again. */
interface SiteToRecheck {
  id: number;
  seedsVersion: number;
}

export function sitesToRecheck(tx: Tx): Promise<SiteToRecheck[]> {
  return tx.all`SELECT id, seeds_version FROM sites WHERE needs_scope_check = 1 ORDER BY id LIMIT ${RECHECK_BATCH_SIZE}`;
}

/** See `recheckScopes` in jobs.ts. A site that has changed again stays marked. Returns whether any URL changed. */
export async function recheckScopes(tx: Tx, marked: SiteToRecheck[]): Promise<boolean> {
  const ids = marked.map(({ id }) => id);
  const sites = await sitesWithIds(tx, ids);
  const changedSiteIds = new Set<number>();
  const change = (row: UrlRow, sites: SiteLookup) => {
    const changes = row.kind === "page" ? rescoped(row, sites) : null;
    if (changes) changedSiteIds.add(changes.siteId ?? row.siteId);
    return changes;
  };
  // A site that was narrowed may have been given URLs on hosts that it no longer reaches.
  const hosts = new Set([...(await hostsInReachOf(tx, sites)), ...(await hostsOfSites(tx, ids))]);
  const isAffected = isWithinReachOf(sites);
  await unpackCoveredUrls(tx, hosts, ({ url, list }) => isAffected({ url, siteId: list.siteId }));
  await editUrls(tx, hosts, change, isAffected);
  for (const { id, source } of sites)
    if (source !== "operator" && changedSiteIds.has(id)) await queueWithinQuota(tx, id);
  await tx.run`
    UPDATE sites SET needs_scope_check = 0 WHERE id IN ${ids} AND seeds_version IN ${marked.map(({ seedsVersion }) => seedsVersion)}`;
  return changedSiteIds.size > 0;
}

/** Has these sites' sitemaps fetched in full next time, since their out-of-scope entries were never stored. */
export async function rereadSitemaps(tx: Tx, siteIds: number[]): Promise<void> {
  await tx.run`
    UPDATE pages SET etag = NULL, last_modified = NULL
    WHERE url_id IN (SELECT id FROM urls WHERE kind = 'sitemap' AND site_id IN ${siteIds})`;
}

export function rescoped(row: UrlRow, sites: SiteLookup): Partial<UrlRow> | null {
  const site = sites.ownerOf(row.url);
  const moved = site && site.id !== row.siteId ? { siteId: site.id } : null;
  const wasRefused = row.reason !== null && REVERSIBLE_REFUSALS.includes(row.reason);
  const refusal = refusalOf(row, site);
  if (!refusal) {
    if (!wasRefused || row.state !== "skipped") return moved;
    // `queueWithinQuota` queues the URL when the site has quota for it.
    if (site?.source !== "operator") return { ...moved, reason: "quota", detail: null };
    return { ...moved, state: "new", reason: null, detail: null, readyAt: READY_BY_PRIORITY };
  }
  // An indexed page stays indexed, but is no longer fetched.
  if (row.state === "indexed") return row.readyAt === null ? moved : { ...moved, readyAt: null };
  const isSame = refusal.reason === row.reason && refusal.detail === row.detail;
  return isSame ? moved : { ...moved, state: "skipped", ...refusal, readyAt: null };
}

/** For a page limit that was raised. The URLs that still do not fit are refused again, without a request. */
export async function queueOverLimit(tx: Tx, siteId: number): Promise<void> {
  for (let after: number | null = 0; after !== null; ) {
    const rows: UrlRow[] = await tx.all`
      SELECT ${URL_COLUMNS} FROM urls WHERE site_id = ${siteId} AND id > ${after} AND reason = 'page-limit'
      ORDER BY id LIMIT ${REQUEUE_BATCH_SIZE}`;
    const batch = new UrlBatch(tx);
    for (const row of rows)
      batch.edit(batch.adopt(row), { state: "new", reason: null, detail: null, readyAt: READY_BY_PRIORITY });
    await batch.save();
    after = rows[REQUEUE_BATCH_SIZE - 1]?.id ?? null;
  }
}

/** The hosts on which these sites have URLs. */
export async function hostsOfSites(tx: Tx, siteIds: number[]): Promise<string[]> {
  const hosts = await tx.all<{ name: string }>`
    SELECT DISTINCT h.name FROM queues q JOIN hosts h ON h.id = q.host_id WHERE q.site_id IN ${siteIds}`;
  return hosts.map(({ name }) => name);
}
