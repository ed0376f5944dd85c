// Checks sitemaps and feeds against what visits find, and decides which pages they cover.

import { required } from "../../../db/sql.ts";
import { scaledDayMs } from "../../policy/revisits/lanes.ts";
import { currentRecord, trustLevelOf } from "../../policy/signals/hints.ts";
import {
  afterCorrectLastmod,
  afterWrongLastmod,
  coversPage,
  graceMs,
  isListingTrusted,
  type ListingKind,
  type ListingRecord,
  listingAfterVisit,
  NO_LISTINGS,
  sitemapWatch,
} from "../../policy/signals/sitemap-listings.ts";
import type { Settlement } from "../settle/settlement.ts";
import type { UrlRow } from "../urls/url-rows.ts";
import { withdrawListings, withdrawListingsOfPages } from "./bulk-reschedule.ts";
import type { ListingRow, SignalVisit } from "./signal-batch.ts";

/** A sitemap stops covering pages after this many failures in a row, which by default takes about 45 minutes. */
const MAX_SITEMAP_MISSES = 3;

/** By URL id. Also loads the sitemaps that the listings belong to. */
export async function loadListings({ tx, urls, index }: Settlement, rows: UrlRow[]): Promise<Map<number, ListingRow>> {
  if (rows.length === 0) return new Map();
  const listings = await tx.all<ListingRow>`SELECT * FROM listings WHERE url_id IN ${rows.map(({ id }) => id)}`;
  const sitemapIds = [...new Set(listings.map(({ sitemapId }) => sitemapId))];
  if (sitemapIds.length > 0) await urls.load(sitemapIds);
  await index.load(sitemapIds);
  return new Map(listings.map((listing) => [listing.urlId, listing]));
}

/**
 * Updates a listing after a visit to its URL. If the listing covers the URL, returns how soon it would reveal a change.
 */
export async function updateListing(
  settlement: Settlement,
  { row, page, observation, isEdited }: SignalVisit,
  listing: ListingRow,
): Promise<{ kind: ListingKind; withinMs: number } | null> {
  const { tx, urls, index, plan } = settlement;
  const [sitemap, read] = [urls.withId(listing.sitemapId), index.get(listing.sitemapId)];
  if (!observation.gotPage || !sitemap || !read) return null;
  const { kind } = listing;
  const changed = row.kind === "page" && observation.changed ? isEdited : observation.changed;
  const { state, isRight } = listingAfterVisit(listing, { changed, checkedAt: page.checkedAt });
  if (state !== listing.state) {
    const awaitedAt = state === "awaited" ? tx.now : null;
    await tx.run`UPDATE listings SET state = ${state}, awaited_at = ${awaitedAt} WHERE url_id = ${row.id}`;
  }
  if (isRight) await noteCorrectLastmod(settlement, sitemap, kind);

  const isReachable = read.misses < MAX_SITEMAP_MISSES && tx.now - read.triedAt < plan.deepMs / 3;
  if (!isReachable) return null;
  if (kind === "index") return state === "missed" || read.signalMs === null ? null : { kind, withinMs: read.signalMs };
  if (!coversPage({ ...listing, state }, tx.now) || !isListingTrusted(await recordOf(settlement, sitemap, kind)))
    return null;
  return { kind, withinMs: read.signalMs ?? Math.ceil(scaledDayMs(plan)) };
}

/**
 * After a request for a sitemap or feed, counts the edits that it failed to announce, and sets its polling interval.
 */
export async function watchSitemap(
  settlement: Settlement,
  { row, page, site, observation }: SignalVisit,
  indexWatchMs: number | null,
): Promise<void> {
  const { tx, index, signals, trust, plan } = settlement;
  const listed = await tx.get<{ kind: ListingKind; count: number }>`
    SELECT kind, count(*) AS count FROM listings WHERE sitemap_id = ${row.id} GROUP BY kind`;
  index.edit(row.id, { signal: null, deploy: null });
  if (!listed) return index.edit(row.id, { watchMs: null, signalMs: null });
  const siteBudget = await signals.budgetOf(site);
  if (!observation.gotPage) {
    if (page.misses + 1 < MAX_SITEMAP_MISSES) return;
    const ids = await tx.all<{ urlId: number }>`SELECT url_id FROM listings WHERE sitemap_id = ${row.id}`;
    const urlIds = ids.map(({ urlId }) => urlId);
    signals.afterPagesSaved(`silent ${row.id}`, () => withdrawListingsOfPages(tx, urlIds, siteBudget));
    return index.edit(row.id, { watchMs: null, signalMs: null });
  }

  const { kind, count } = listed;
  const missed = await tx.runAndCount`
    UPDATE listings SET state = 'missed', awaited_at = NULL
    WHERE sitemap_id = ${row.id} AND awaited_at <= ${tx.now - graceMs(siteBudget)}`;
  const givesFalseHints =
    trustLevelOf(currentRecord((await trust.of(row.url)).sitemap, plan.deepMs, tx.now)) === "ignored";
  if (missed > 0 || (givesFalseHints && (await recordOf(settlement, row, kind)).streak > 0))
    await noteWrongLastmod(settlement, row, kind);

  // A sitemap index stands for the whole site, and a feed for its share of the site, since it announces new pages too.
  const covered =
    kind === "sitemap" ? count : Math.max(count, siteBudget.pages / (await countListingsOfKind(settlement, row, kind)));
  const facts = { covered, watchMs: page.watchMs, hadChanges: observation.changed === true, indexWatchMs };
  const watch = givesFalseHints ? null : sitemapWatch(await recordOf(settlement, row, kind), facts, siteBudget);
  index.edit(row.id, { watchMs: watch?.watchMs ?? null, signalMs: watch?.seenWithinMs ?? null });
}

/** How many feeds, or sitemap indexes, the site has. */
async function countListingsOfKind({ tx }: Settlement, { siteId }: UrlRow, kind: ListingKind): Promise<number> {
  const { count } = required(
    await tx.get<{ count: number }>`
      SELECT count(*) AS count FROM urls u WHERE u.kind = 'sitemap' AND u.site_id = ${siteId}
        AND (SELECT l.kind FROM listings l WHERE l.sitemap_id = u.id LIMIT 1) = ${kind}`,
  );
  return Math.max(count, 1);
}

/** A sitemap index uses the track record of the sitemaps beneath it, but does not add to it. */
async function recordOf({ signals }: Settlement, { queueId }: UrlRow, kind: ListingKind): Promise<ListingRecord> {
  if (queueId === null) return NO_LISTINGS;
  return (await signals.of(queueId))[kind === "feed" ? kind : "sitemap"] ?? NO_LISTINGS;
}

export async function noteCorrectLastmod(settlement: Settlement, sitemap: UrlRow, kind: ListingKind): Promise<void> {
  if (kind === "index" || sitemap.queueId === null) return;
  (await settlement.signals.of(sitemap.queueId))[kind] = afterCorrectLastmod(await recordOf(settlement, sitemap, kind));
}

export async function noteWrongLastmod(settlement: Settlement, sitemap: UrlRow, kind: ListingKind): Promise<void> {
  const { tx, signals, sites } = settlement;
  const site = sites.get(sitemap.siteId);
  if (kind === "index" || sitemap.queueId === null || !site) return;
  (await signals.of(sitemap.queueId))[kind] = afterWrongLastmod(await recordOf(settlement, sitemap, kind));
  const siteBudget = await signals.budgetOf(site);
  signals.afterPagesSaved(`${kind} ${sitemap.queueId}`, () => withdrawListings(tx, sitemap, kind, siteBudget));
}
