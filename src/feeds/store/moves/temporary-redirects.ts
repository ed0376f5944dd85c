// A URL that redirects temporarily to a known feed shares that feed, and is remembered in `feed_keys.detour`.
// Periodically, and when the feed starts failing, a redirect recheck fetches the URL again to see where it leads now.
// merge-feeds.ts then moves its subscribers to the feed that the recheck finds.
import { originOf } from "../../../core/url.ts";
import type { Tx } from "../../../db/sql.ts";
import { feedKeyOf } from "../../../parse/feed/address.ts";
import { credentialsAfter, credentialsFor } from "../credentials.ts";
import type { FeedBatch } from "../feed-batch.ts";
import { type FeedRow, newFeed } from "../feed-row.ts";

/** Records that all the URLs of `from` lead to `to` only through a temporary redirect. */
export async function markTemporaryRedirects(tx: Tx, batch: FeedBatch, from: FeedRow, to: FeedRow): Promise<void> {
  const marked =
    await tx.runAndCount`UPDATE feed_keys SET detour = coalesce(detour, ${from.url}) WHERE feed_id = ${from.id}`;
  if (marked > 0) batch.edit(to, { scoutedAt: to.scoutedAt ?? tx.now });
}

/**
 * Call it before someone joins `feed` by way of `url`. If that is only where the feed's temporary redirect leads, it
 * becomes the feed's address, or whoever runs the old address could later serve the newcomer anything.
 */
export async function takeLandingAddress(tx: Tx, batch: FeedBatch, feed: FeedRow, url: string): Promise<void> {
  if (feed.landing !== feedKeyOf(url)) return;
  await markTemporaryRedirects(tx, batch, feed, feed);
  batch.edit(feed, { ...addressFields(feed, url), landing: null });
  await batch.addKeys(feed, [url]);
}

/** What changes when a feed's polls start at another URL that it already has. */
export function addressFields(feed: FeedRow, url: string): Partial<FeedRow> {
  const isNamed = originOf(url) === feed.origin ? feed.isNamed : 0;
  return { url, ...credentialsAfter(feed, url, {}), isNamed, trail: null, move: null };
}

export async function startRedirectRechecks(tx: Tx, batch: FeedBatch, feed: FeedRow): Promise<void> {
  const detours = await tx.all<{
    detour: string;
  }>`SELECT DISTINCT detour FROM feed_keys WHERE feed_id = ${feed.id} AND detour IS NOT NULL`;
  for (const { detour: url } of detours) {
    const isOurs = originOf(url) === feed.origin;
    const recheck = await batch.add(
      newFeed({ url, headers: credentialsFor(feed, url), isNamed: isOurs && feed.isNamed === 1 }, feed.owner, tx.now),
    );
    if (feed.askedQueueId !== null) batch.ask(recheck);
  }
  batch.edit(feed, { scoutedAt: detours.length > 0 ? tx.now : null });
}

/** A recheck is a temporary row of `feeds`, and the only kind with no subscribers. */
export function isRedirectRecheck({ subscribers }: FeedRow): boolean {
  return subscribers === 0;
}
