import type { Tx } from "../../../db/sql.ts";
import { lockHosts } from "../../../frontier/index.ts";
import {
  noteSitesChanged,
  rootNamedBy,
  type Site,
  type SiteLookup,
  type SiteSource,
  StoredSites,
  siteWithId,
  updateSiteKeys,
} from "../../../sites/index.ts";
import { poolOf } from "../../policy/revisits/budget.ts";
import { refusalOf } from "../../policy/urls/admission.ts";
import { deleteBodies } from "../bodies/bodies.ts";
import { forgetRulesOf } from "../junk/rule-ledger.ts";
import { purgeOutsideUrlsOf } from "../outside/of-site.ts";
import { saveSettlement } from "../settle/save.ts";
import { Settlement } from "../settle/settlement.ts";
import { dropTallies } from "../urls/tallies.ts";
import type { UrlRow } from "../urls/url-rows.ts";
import { indexedUrlsAfter, type ScanBatch } from "../urls/url-scan.ts";
import { hostsOfSites, rescoped } from "./scope-changes.ts";

const PURGE_BATCH_SIZE = 2000;

/** Stops all work on a site and frees its root URL. `purgeUrlsOf` then deletes its pages. */
export async function removeSite(tx: Tx, siteId: number): Promise<void> {
  const site = await siteWithId(tx, siteId);
  if (!site) return;
  await lockHosts(tx, await hostsOfSites(tx, [siteId]));
  // A directory that one of its seeds names may be another site too, which still needs its credentials.
  await tx.run`
    DELETE FROM signed_in_roots WHERE root IN (SELECT root FROM sites WHERE id = ${siteId})
      OR (root IN ${site.seeds.map(({ url }) => rootNamedBy(url))} AND NOT EXISTS (SELECT 1 FROM sites s WHERE s.root = signed_in_roots.root))`;
  await tx.run`UPDATE sites SET state = 'removed', root = ${`removed ${siteId}`} WHERE id = ${siteId}`;
  await tx.run`DELETE FROM seeds WHERE site_id = ${siteId}`;
  await updateSiteKeys(tx, [site], []);
  await tx.run`DELETE FROM pools WHERE id = ${siteId}`;
  await noteSitesChanged(tx);
}

/** Some of the sites that have been removed, and are still to be purged. */
export async function removedSiteIds(tx: Tx): Promise<number[]> {
  const rows = await tx.all<{
    id: number;
  }>`SELECT id FROM sites WHERE state <> 'active' AND state = 'removed' LIMIT 100`;
  return rows.map(({ id }) => id);
}

/**
 * Deletes a batch of a removed site's URLs, and logs the removal of each indexed page. URLs within a wider site move to
 * that site instead. Returns how many pages left the index, or null if no URL was left.
 */
export async function purgeUrlsOf(tx: Tx, siteId: number): Promise<number | null> {
  const site = await tx.get<{
    source: SiteSource;
  }>`SELECT source FROM sites WHERE id = ${siteId} AND state = 'removed'`;
  if (!site) return null;
  if (await purgeOutsideUrlsOf(tx, siteId)) return 0;
  const some = await tx.all<{ id: number }>`
    SELECT id FROM urls WHERE site_id = ${siteId} ORDER BY id LIMIT ${PURGE_BATCH_SIZE}`;
  if (some.length === 0) return null;

  const settlement = await Settlement.begin(tx);
  const dropped: number[] = [];
  const rows = await settlement.load(some.map(({ id }) => id));
  await settlement.sites.loadFor(rows);
  for (const row of rows) {
    const newOwner = heirOf(row, site.source, settlement.sites);
    if (newOwner) {
      settlement.urls.edit(row, rescoped(row, settlement.sites) ?? {});
      settlement.index.edit(row.id, { siteId: newOwner.id, pool: poolOf(newOwner) });
      // The new owner may treat the page's noindex differently, which a 304 would hide.
      settlement.forgetValidators(row.id);
    } else {
      settlement.index.remove(row, site.source === "operator" ? "site-removed" : "rejected");
      dropped.push(row.id);
    }
  }
  await saveSettlement(settlement);
  await tx.run`DELETE FROM urls WHERE id IN ${dropped}`;
  await tx.run`DELETE FROM pages WHERE url_id IN ${dropped}`;
  await tx.run`DELETE FROM listings WHERE url_id IN ${dropped}`;
  await tx.run`DELETE FROM listings WHERE sitemap_id IN ${dropped}`;
  await tx.run`DELETE FROM links WHERE url_id IN ${dropped}`;
  await deleteBodies(tx, dropped);
  return settlement.index.counts.removed;
}

/** The site that takes over a URL from a removed one. `sites` must no longer have that one. */
function heirOf(row: UrlRow, source: SiteSource, sites: SiteLookup): Site | undefined {
  const owner = row.kind === "page" ? sites.ownerOf(row.url) : undefined;
  const mayInherit = source === "operator" || owner?.source === "operator";
  return mayInherit && !refusalOf({ ...row, depth: Math.max(1, row.depth) }, owner) ? owner : undefined;
}

/** For a batch of a site's indexed pages, the root of the site that would keep each if this one were removed. */
export async function heirsAfter(
  tx: Tx,
  siteId: number,
  after: number,
): Promise<ScanBatch<{ id: number; heir: string | null }>> {
  const site = await siteWithId(tx, siteId);
  if (!site) return { items: [], next: null };
  const { items: rows, next } = await indexedUrlsAfter(tx, siteId, after);
  const others = await StoredSites.supposing(tx, siteId, null).lookUp(rows.map(({ url }) => url));
  return { items: rows.map((row) => ({ id: row.id, heir: heirOf(row, site.source, others)?.root ?? null })), next };
}

/**
 * Deletes the rest of a removed site that has no URLs left. Its hosts are kept, with any pause that they have asked for.
 * Returns false if another process has done it.
 */
export async function forgetSite(tx: Tx, siteId: number): Promise<boolean> {
  if ((await tx.runAndCount`DELETE FROM sites WHERE id = ${siteId} AND state = 'removed'`) === 0) return false;
  await forgetRulesOf(tx, siteId);
  await tx.run`DELETE FROM site_links WHERE site_id = ${siteId}`;
  await tx.run`DELETE FROM pending_removals WHERE site_id = ${siteId}`;
  await dropTallies(tx, siteId);
  await tx.run`DELETE FROM wakeups WHERE queue_id IN (SELECT id FROM queues WHERE site_id = ${siteId})`;
  await tx.run`DELETE FROM signals WHERE queue_id IN (SELECT id FROM queues WHERE site_id = ${siteId})`;
  await tx.run`DELETE FROM queues WHERE site_id = ${siteId}`;
  return true;
}
