// Upgrades the feeds of a format 1 store. That format listed every feed without credentials, and let any
// feed move or merge.

import { loadEntries, numberChanges } from "../../changes/index.ts";
import { getOrAdd } from "../../core/collections.ts";
import { couldHoldSecret, withoutSecrets } from "../../core/secret-address.ts";
import { originOf } from "../../core/url.ts";
import type { Tx } from "../../db/sql.ts";
import { feedKeyOf } from "../../parse/feed/address.ts";
import { entryUrlOf } from "../../parse/feed/links.ts";
import { MIN_SUBSCRIBERS_TO_LIST } from "../policy/subscribers.ts";
import { dropContent } from "./entries/retention.ts";
import { eraseEntryChanges } from "./events.ts";
import { FeedBatch } from "./feed-batch.ts";
import { type FeedMetadata, type FeedRow, newFeed, pendingMoveOf, SHARED } from "./feed-row.ts";
import { watchForStaleness } from "./moves/address-changes.ts";
import { removeSubscription } from "./subscriptions.ts";
import { isPublic, setVisibility } from "./visibility.ts";
import { leaveHub } from "./websub/subscriber.ts";

const BATCH_SIZE = 2000;

/** By feed id: the secret URLs that the feed used to have, each with the ids of the entries that came from it. */
type FormerAddresses = Map<number, Map<string, number[]>>;

export async function upgradeFeeds(tx: Tx): Promise<void> {
  while (await numberChanges(tx));
  await dropSharedCopies(tx);
  const former = await reviewChanges(tx);
  for (let afterId = 0; ; ) {
    const feeds = await tx.all<FeedRow>`SELECT * FROM feeds WHERE id > ${afterId} ORDER BY id LIMIT ${BATCH_SIZE}`;
    if (feeds.length === 0) return;
    const batch = new FeedBatch(tx);
    for (const feed of feeds) await classify(tx, batch, batch.adopt(feed), former.get(feed.id) ?? new Map());
    await batch.save();
    afterId = feeds.at(-1)?.id ?? afterId;
  }
}

/**
 * Someone who added a URL as secret may also have the shared feed at it, so end that subscription. Feeds with a
 * password are left alone, since they serve a different document.
 */
async function dropSharedCopies(tx: Tx): Promise<void> {
  const copies = await tx.all<FeedRow & { subscriber: string }>`
    SELECT shared.*, s.subscriber FROM feed_keys mine JOIN feeds own ON own.id = mine.feed_id
    JOIN feed_keys theirs ON theirs.key = mine.key AND theirs.owner = ${SHARED}
    JOIN subscriptions s ON s.feed_id = theirs.feed_id AND s.subscriber = mine.owner AND s.key = mine.key
    JOIN feeds shared ON shared.id = theirs.feed_id WHERE own.auth_header IS NULL`;
  const batch = new FeedBatch(tx);
  for (const { subscriber, ...feed } of copies) await removeSubscription(tx, batch, batch.adopt(feed), subscriber);
  await batch.save();
}

/** Erases the changes of removed secret feeds, and finds the secret URLs that the remaining feeds used to have. */
async function reviewChanges(tx: Tx): Promise<FormerAddresses> {
  const former: FormerAddresses = new Map();
  const isSecret = new Map<string, boolean>();
  for (let after = 0; ; ) {
    const changes = await tx.all<{ cursor: number; subjectId: number; entry: string; id: number | null; url: string }>`
      SELECT c.cursor, c.subject_id, c.entry, f.id, f.url FROM changes c
      LEFT JOIN entries e ON e.id = c.subject_id LEFT JOIN feeds f ON f.id = e.feed_id
      WHERE c.cursor > ${after} AND c.entry IS NOT NULL ORDER BY c.cursor LIMIT ${BATCH_SIZE}`;
    if (changes.length === 0) return former;
    const orphans: number[] = [];
    for (const { subjectId, entry, id, url } of changes) {
      const { feed, subscriber }: { feed?: string; subscriber?: string | null } = JSON.parse(entry);
      if (feed === undefined || feed === url) continue;
      if (!subscriber && !getOrAdd(isSecret, feed, () => couldHoldSecret(feed))) continue;
      if (id === null) orphans.push(subjectId);
      else if (feedKeyOf(feed) !== feedKeyOf(url))
        getOrAdd(
          getOrAdd(former, id, () => new Map()),
          feed,
          () => [],
        ).push(subjectId);
    }
    if (orphans.length > 0) await eraseEntryChanges(tx, orphans);
    after = changes.at(-1)?.cursor ?? after;
  }
}

async function classify(tx: Tx, batch: FeedBatch, feed: FeedRow, former: Map<string, number[]>): Promise<void> {
  const about: Partial<FeedMetadata> = JSON.parse(feed.about ?? "{}");
  // In format 1, `isPodcast` meant a podcast without itunes:block. For any other feed, only its next document can show
  // whether it has that tag.
  batch.edit(feed, {
    isPodcast: Number(about.isPodcast === true),
    hasBlock: Number(about.isPodcast === true && !feed.isPodcast),
  });
  if (feed.owner === SHARED && !about.isPodcast) batch.edit(feed, { etag: null, lastModified: null, bodyHash: null });

  const detail = feed.detail && withoutSecrets(feed.detail);
  const wasRedirectedToSecret = feed.fetchedAt === null && detail !== feed.detail;
  batch.edit(feed, { detail });

  const given = await tx.all<{ key: string; count: number }>`
    SELECT key, count(*) AS count FROM subscriptions WHERE feed_id = ${feed.id} GROUP BY key`;
  for (const [url, entryIds] of former) {
    const subscriberCount = given.find(({ key }) => key === feedKeyOf(url))?.count ?? 0;
    if (subscriberCount >= MIN_SUBSCRIBERS_TO_LIST) continue;
    if (subscriberCount < feed.subscribers && feed.owner === SHARED)
      await undoMerge(tx, batch, feed, { url, subscriberCount, entryIds });
    else if (subscriberCount > 0 && !couldHoldSecret(feed.url)) await moveBack(tx, batch, feed, url);
  }

  if (feed.owner === SHARED) {
    const isFoundBySecret = given.length > 0 && given.every(({ key }) => couldHoldSecret(`https://${key}`));
    const seemsSecret =
      feed.hasBlock ||
      isFoundBySecret ||
      wasRedirectedToSecret ||
      [feed.url, feed.readFrom ?? feed.url].some(couldHoldSecret);
    if (!seemsSecret || (await isPublic(tx, feed, feed.readFrom))) return;
    await setVisibility(tx, batch, feed, "unlisted");
    if (!about.selfUrl) {
      await leaveHub(tx, feed.id);
      batch.edit(feed, { hub: null, pushedUntil: 0 });
    }
  }
  const move = pendingMoveOf(feed);
  batch.edit(feed, { landing: null, move: null, trail: null, fallbackUrl: feed.fallbackUrl ?? move?.url ?? null });
  if (move?.isAnnounced) watchForStaleness(batch, feed, false, tx.now);
}

/**
 * A merge gave other subscribers the entries of a secret URL. Takes away those that are no longer in the
 * feed's document.
 */
async function undoMerge(
  tx: Tx,
  batch: FeedBatch,
  feed: FeedRow,
  { url, subscriberCount, entryIds }: { url: string; subscriberCount: number; entryIds: number[] },
): Promise<void> {
  const rows = await tx.all<{ id: number }>`
    SELECT id FROM entries WHERE id IN ${entryIds} AND (left_at IS NOT NULL OR has_content = 0)`;
  const left = new Set(rows.map(({ id }) => id));
  if (left.size > 0 && subscriberCount > 0) {
    await splitOff(tx, batch, feed, url, [...left]);
  } else if (left.size > 0) {
    await dropContent(tx, [...left]);
    await eraseEntryChanges(tx, [...left]);
  }
  await readdressChanges(
    tx,
    feed,
    entryIds.filter((id) => !left.has(id)),
  );
}

/** Gives the subscribers who added this URL a separate feed at it, with these entries. */
async function splitOff(tx: Tx, batch: FeedBatch, from: FeedRow, url: string, entryIds: number[]): Promise<void> {
  const isNamed = from.isNamed === 1 && originOf(url) === from.origin;
  const feed = await batch.add(newFeed({ url, authorization: null, isNamed }, SHARED, tx.now));
  const key = feedKeyOf(url);
  await tx.run`UPDATE feed_keys SET feed_id = ${feed.id}, detour = NULL WHERE key = ${key} AND feed_id = ${from.id}`;
  const moved =
    await tx.runAndCount`UPDATE subscriptions SET feed_id = ${feed.id} WHERE key = ${key} AND feed_id = ${from.id}`;
  await tx.run`UPDATE entries SET feed_id = ${feed.id} WHERE id IN ${entryIds}`;
  await tx.run`UPDATE entry_contents SET feed_id = ${feed.id} WHERE entry_id IN ${entryIds}`;
  batch.edit(from, { subscribers: from.subscribers - moved });
  batch.edit(feed, { subscribers: moved, title: from.title, shown: new Uint8Array(), fallbackUrl: from.url });
  await setVisibility(tx, batch, feed, "unlisted");
}

/** Rewrites these entries' changes, so that they no longer mention the secret URL. */
async function readdressChanges(tx: Tx, feed: FeedRow, entryIds: number[]): Promise<void> {
  const entries = await loadEntries(tx, entryIds);
  const changes = await tx.all<{ cursor: number; subjectId: number; entry: string }>`
    SELECT cursor, subject_id, entry FROM changes WHERE subject_id IN ${entryIds} AND entry IS NOT NULL`;
  const readdressed = changes.map(({ cursor, subjectId, entry }) => {
    const url = entryUrlOf(entries.get(subjectId)) ?? feed.url;
    return { cursor, url, entry: JSON.stringify({ ...JSON.parse(entry), feed: feed.url }) };
  });
  await tx.update("changes", "cursor", readdressed);
}

/** The feed moved from a secret URL to a plain one, as a lapsed paid feed does. Moves it back. */
async function moveBack(tx: Tx, batch: FeedBatch, feed: FeedRow, url: string): Promise<void> {
  await tx.run`DELETE FROM feed_keys WHERE feed_id = ${feed.id} AND key = ${feedKeyOf(feed.url)}`;
  batch.edit(feed, { url, fallbackUrl: feed.url });
}
