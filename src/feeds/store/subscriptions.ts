// Subscribing and unsubscribing. A feed is created with its first subscriber and deleted with its last.

import { FreshetError } from "../../core/errors.ts";
import { couldHoldSecret } from "../../core/secret-address.ts";
import { originOf } from "../../core/url.ts";
import { scheduleErasure } from "../../db/erasures.ts";
import type { Tx } from "../../db/sql.ts";
import { type FeedAddress, feedKeyOf } from "../../parse/feed/address.ts";
import { unindexEntries } from "../../search/index.ts";
import { announcedMove, startingChain } from "../policy/redirects.ts";
import { HUB_SUBSCRIBER } from "../policy/subscribers.ts";
import type { Subscription } from "../records.ts";
import { areSameCredentials, credentialsAfter, hasHeaders } from "./credentials.ts";
import { dropDownloadsOf } from "./downloads/cleanup.ts";
import { announceMissedEntries, forgetKnownEntries, recordKnownEntries } from "./entries/known-entries.ts";
import { eraseEntryChanges, eraseFeedEvents } from "./events.ts";
import { FeedBatch } from "./feed-batch.ts";
import { type FeedRow, newFeed, SHARED } from "./feed-row.ts";
import { feedRowsAfter } from "./listing.ts";
import { addressFields, takeLandingAddress } from "./moves/temporary-redirects.ts";
import { retryForSubscriber } from "./polls/refresh.ts";
import {
  changeOptions,
  combinedOptions,
  findSubscription,
  insertSubscription,
  NO_OPTIONS,
  optionsOf,
  type SubscriptionRow,
} from "./subscription-options.ts";
import { listIfPublic, makePrivate } from "./visibility.ts";
import { closeTopic } from "./websub/hub-topics.ts";
import { leaveHub } from "./websub/subscriber.ts";

export interface NewSubscription extends FeedAddress, Partial<Subscription> {
  subscriber: string;
  headers?: Record<string, string>;
  /** The hashes of the entries that the subscriber already holds. */
  knownHashes?: Uint8Array;
  /** Whether the operator gave the URL. Only then may it resolve to a private address. */
  isNamed: boolean;
  /** `listed` if the operator declares the feed public, and `unlisted` if an OPML export says so. */
  visibility?: "listed" | "unlisted";
}

/** With `ask`, each feed that has never worked is fetched at once. Returns how many subscriptions are new. */
export async function subscribe(
  tx: Tx,
  newSubscriptions: NewSubscription[],
  options: { ask: boolean },
): Promise<number> {
  const batch = new FeedBatch(tx);
  let added = 0;
  const imported: FeedRow[] = [];
  for (const newSubscription of newSubscriptions) {
    const { feed, isNew } = await subscribeOne(tx, batch, newSubscription, options);
    added += Number(isNew);
    if (!newSubscription.knownHashes) continue;
    await recordKnownEntries(tx, feed, newSubscription.subscriber, newSubscription.knownHashes);
    imported.push(feed);
  }
  await batch.save();
  await announceMissedEntries(tx, imported);
  return added;
}

export async function subscribeOne(
  tx: Tx,
  batch: FeedBatch,
  newSubscription: NewSubscription,
  { ask }: { ask: boolean },
): Promise<{ feed: FeedRow; isNew: boolean }> {
  const replaced = newSubscription.hasCredentials
    ? await replaceSharedSubscription(tx, batch, newSubscription)
    : undefined;
  const feed = await findOrAddFeed(tx, batch, newSubscription);
  const { subscriber, url, title = null, folders = [], fullText, archive } = newSubscription;
  // Subscribing again adds folders, keeps the title, and changes only the options that it names.
  const withGiven = (before: Subscription): Subscription => {
    const both = combinedOptions(before, combinedOptions({ ...NO_OPTIONS, title, folders }, replaced ?? NO_OPTIONS));
    return { ...both, fullText: fullText ?? both.fullText, archive: archive ?? both.archive };
  };
  const added = Number(
    await insertSubscription(tx, batch, feed, { subscriber, key: feedKeyOf(url) }, withGiven(NO_OPTIONS)),
  );
  if (!added) await changeOptions(tx, batch, feed, subscriber, withGiven);
  // A new subscriber to a feed that has never worked resets its back-off.
  batch.edit(feed, {
    subscribers: feed.subscribers + added,
    ...(added && feed.fetchedAt === null && { schedule: null }),
    ...(newSubscription.visibility === "listed" && { isDeclaredPublic: 1 }),
  });
  if (added || newSubscription.visibility === "listed") await listIfPublic(tx, batch, feed);
  if (subscriber !== HUB_SUBSCRIBER) retryForSubscriber(batch, feed, tx.now);
  const isUntried = feed.fetchedAt === null && (feed.state === "ok" || !added);
  if (ask && (isUntried || feed.dueAt === tx.now)) batch.ask(feed);
  return { feed, isNew: added > 0 };
}

/**
 * If the subscriber already has a private feed at this URL, that feed is meant, whether or not the
 * password is given again.
 */
async function findOrAddFeed(tx: Tx, batch: FeedBatch, newSubscription: NewSubscription): Promise<FeedRow> {
  const own = await batch.find(newSubscription.url, newSubscription.subscriber);
  const owner = own || newSubscription.hasCredentials ? newSubscription.subscriber : SHARED;
  if (owner !== SHARED && newSubscription.visibility === "listed")
    throw new FreshetError("usage", "A feed that has credentials, or was added as secret, cannot be public.");
  const known = own ?? (owner === SHARED ? await batch.find(newSubscription.url, SHARED) : undefined);
  if (known) {
    await applyGivenAddress(tx, batch, known, newSubscription);
    return known;
  }
  const draft = newFeed(newSubscription, owner, tx.now);
  const isUnlisted = owner === SHARED && newSubscription.visibility === "unlisted";
  const feed = await batch.add(isUnlisted ? { ...draft, visibility: "unlisted" } : draft);
  await batch.addKeys(feed, [newSubscription.url]);
  return feed;
}

/**
 * A private feed replaces its subscriber's subscription to the shared feed at the same URL. Returns the options
 * of the subscription that was ended, if one was.
 */
async function replaceSharedSubscription(
  tx: Tx,
  batch: FeedBatch,
  newSubscription: NewSubscription,
): Promise<Subscription | undefined> {
  const { url, subscriber, authorization, headers } = newSubscription;
  const shared = await batch.find(url, SHARED);
  const subscription = shared && (await findSubscription(tx, subscriber, shared));
  if (!shared || !subscription) return undefined;
  // Credentials are sent only to the origin that they were given for, and the shared feed may have moved from there.
  const fits = (authorization === null && !hasHeaders(headers)) || originOf(url) === originOf(shared.url);
  if (shared.subscribers === 1 && fits && !(await batch.find(url, subscriber))) {
    await makePrivate(tx, batch, shared, subscriber);
    await batch.addKeys(shared, [url]);
    return undefined;
  }
  await removeSubscription(tx, batch, shared, subscriber);
  return optionsOf(subscription);
}

/**
 * Updates a known feed from the URL and credentials that another subscription gives, such as the https form of its URL.
 */
async function applyGivenAddress(
  tx: Tx,
  batch: FeedBatch,
  feed: FeedRow,
  { url, authorization, headers, isNamed }: NewSubscription,
): Promise<void> {
  const origin = originOf(url);
  const isDowngrade = url.startsWith("http:") && feed.url.startsWith("https:");
  const hasNeverWorked = feed.fetchedAt === null && feed.state !== "ok" && feed.dueAt !== null;
  if (hasNeverWorked && url !== feed.url && !isDowngrade && (await releaseOtherAddresses(tx, feed, url))) {
    batch.edit(feed, { ...addressFields(feed, url), dueAt: tx.now });
  } else if (feed.landing === feedKeyOf(url)) {
    await takeLandingAddress(tx, batch, feed, url);
  } else if (url === feed.url.replace(/^http:/, "https:") && url !== feed.url && feed.trail === null) {
    const move = announcedMove(JSON.parse(feed.move ?? "null"), url);
    batch.edit(feed, { move: JSON.stringify(move), trail: JSON.stringify(startingChain(feed.url, move, tx.now)) });
  }
  if (isNamed && origin === feed.origin && !feed.isNamed) {
    // Subscribers who were refused this private address must not gain it because the operator adds the same feed.
    if (feed.reason === "private-address") {
      const left = await tx.runAndCount`DELETE FROM subscriptions WHERE feed_id = ${feed.id}`;
      batch.edit(feed, { subscribers: feed.subscribers - left });
    }
    batch.edit(feed, { isNamed: 1, ...(feed.reason === "private-address" && { dueAt: tx.now }) });
  }
  if (authorization === null && headers === undefined) return;
  const credentials = credentialsAfter(feed, url, { authorization, headers });
  if (!areSameCredentials(feed, credentials))
    batch.edit(feed, { ...credentials, etag: null, lastModified: null, dueAt: Math.max(tx.now, feed.blockedUntil) });
}

/**
 * Before a feed's polls start again at an alias, which may now lead anywhere, its other addresses must stop naming it.
 * False if a subscriber gave one of those.
 */
async function releaseOtherAddresses(tx: Tx, feed: FeedRow, url: string): Promise<boolean> {
  const key = feedKeyOf(url);
  if (key === feedKeyOf(feed.url)) return true;
  if (await tx.get`SELECT 1 FROM subscriptions WHERE feed_id = ${feed.id} AND key <> ${key} LIMIT 1`) return false;
  await tx.run`DELETE FROM feed_keys WHERE feed_id = ${feed.id} AND key <> ${key}`;
  return true;
}

/** False if there was no such subscription. A feed is deleted with its last subscriber. */
export async function unsubscribe(tx: Tx, url: string, subscriber: string): Promise<boolean> {
  const batch = new FeedBatch(tx);
  for (const owner of [subscriber, SHARED]) {
    const feed = await batch.find(url, owner);
    if (!feed || !(await removeSubscription(tx, batch, feed, subscriber))) continue;
    await batch.save();
    return true;
  }
  return false;
}

/** Ends up to `limit` of a subscriber's subscriptions, and returns how many. */
export async function unsubscribeFromSome(tx: Tx, subscriber: string, limit: number): Promise<number> {
  const batch = new FeedBatch(tx);
  const feeds = await feedRowsAfter(tx, { urls: null, subscriber }, 0, limit);
  for (const feed of feeds) await removeSubscription(tx, batch, batch.adopt(feed), subscriber);
  if (feeds.length > 0) await scheduleErasure(tx, "unused_space");
  await batch.save();
  return feeds.length;
}

export async function removeSubscription(
  tx: Tx,
  batch: FeedBatch,
  feed: FeedRow,
  subscriber: string,
): Promise<boolean> {
  const ended = await tx.get<SubscriptionRow>`
    DELETE FROM subscriptions WHERE subscriber = ${subscriber} AND feed_id = ${feed.id} RETURNING *`;
  if (!ended) return false;
  await forgetKnownEntries(tx, [ended]);
  // The alias that this subscriber gave may be their own secret.
  if (ended.key !== feedKeyOf(feed.url) && couldHoldSecret(`https://${ended.key}`)) {
    await tx.run`
      DELETE FROM feed_keys WHERE key = ${ended.key} AND feed_id = ${feed.id}
        AND NOT EXISTS (SELECT 1 FROM subscriptions WHERE feed_id = ${feed.id} AND key = ${ended.key})`;
    await scheduleErasure(tx, "unused_space");
  }
  await reduceSubscribers(tx, batch, feed, 1);
  return true;
}

export async function reduceSubscribers(tx: Tx, batch: FeedBatch, feed: FeedRow, count: number): Promise<void> {
  if (feed.subscribers === count) await dropFeed(tx, batch, feed);
  else batch.edit(feed, { subscribers: feed.subscribers - count });
}

export async function dropFeed(tx: Tx, batch: FeedBatch, feed: FeedRow): Promise<void> {
  batch.forget(feed);
  await leaveHub(tx, feed.id);
  await closeTopic(tx, feed.id);
  const entries = await tx.all<{ id: number }>`DELETE FROM entries WHERE feed_id = ${feed.id} RETURNING id`;
  const entryIds = entries.map(({ id }) => id);
  await tx.run`DELETE FROM former_entry_keys WHERE entry_id IN ${entryIds}`;
  await unindexEntries(tx, entryIds);
  await dropDownloadsOf(tx, feed, entryIds);
  if (feed.visibility !== "listed") {
    await eraseEntryChanges(tx, entryIds);
    await eraseFeedEvents(tx, feed);
  }
  await tx.run`DELETE FROM entry_contents WHERE feed_id = ${feed.id}`;
  await forgetKnownEntries(tx, await tx.all`DELETE FROM subscriptions WHERE feed_id = ${feed.id} RETURNING import_id`);
  await tx.run`DELETE FROM feed_keys WHERE feed_id = ${feed.id}`;
  await tx.run`DELETE FROM feeds WHERE id = ${feed.id}`;
}

/**
 * The IP addresses of the shared feeds at these URLs that the operator added. Only such feeds can have a
 * private address.
 */
export async function namedFeedAddresses(tx: Tx, urls: string[]): Promise<{ key: string; address: string }[]> {
  return tx.all`
    SELECT k.key, h.address FROM feed_keys k JOIN feeds f ON f.id = k.feed_id
    JOIN queues q ON q.id = f.queue_id JOIN hosts h ON h.id = q.host_id
    WHERE k.key IN ${urls.map(feedKeyOf)} AND k.owner = ${SHARED} AND f.is_named = 1 AND h.address IS NOT NULL`;
}
