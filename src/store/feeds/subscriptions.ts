import { randomBytes } from "node:crypto";
import { originOf } from "../../core/url.ts";
import { type FeedAddress, feedKeyOf } from "../../parse/feed/address.ts";
import { announced, startingTrail } from "../../policy/feeds/trail.ts";
import { unindexEntries } from "../search/update.ts";
import type { Tx } from "../sql.ts";
import { leaveHub } from "../websub/leases.ts";
import { closeTopic } from "../websub/topics.ts";
import { FeedBook, type FeedRow, SHARED } from "./feed-book.ts";

export interface Wish extends FeedAddress {
  subscriber: string;
  /** Whether the operator vouches for the address, which may then be a private one. */
  isNamed: boolean;
  title: string | null;
  folders: string[];
}

/** With `ask`, each feed that has never worked is asked for. Returns how many subscriptions are new. */
export async function subscribe(tx: Tx, wishes: Wish[], { ask }: { ask: boolean }): Promise<number> {
  const book = new FeedBook(tx);
  let added = 0;
  for (const wish of wishes) {
    const owner = wish.hasCredentials ? wish.subscriber : SHARED;
    const known = await book.find(wish.url, owner);
    if (known) await learnFrom(tx, book, known, wish);
    const feed = known ?? (await book.add(draftOf(wish, owner, tx.now)));
    const isNew = await tx.run`
      INSERT INTO subscriptions (subscriber, feed_id, title, folders)
      VALUES (${wish.subscriber}, ${feed.id}, ${wish.title}, ${JSON.stringify(wish.folders)}) ON CONFLICT DO NOTHING`;
    book.edit(feed, { subscribers: feed.subscribers + isNew });
    added += isNew;
    if (ask && (feed.fetchedAt === null || feed.dueAt === tx.now)) book.ask(feed);
  }
  await book.save();
  return added;
}

/** What a further subscriber's spelling of a known feed has to add. */
async function learnFrom(tx: Tx, book: FeedBook, feed: FeedRow, { url, authorization, isNamed }: Wish): Promise<void> {
  const given = { url, origin: originOf(url), isNamed: Number(isNamed), trail: null, move: null };
  if (feed.fetchedAt === null && feed.state !== "ok" && feed.state !== "gone") {
    book.edit(feed, given);
  } else if (feed.landing === feedKeyOf(url)) {
    // Whoever names a feed's real address must not depend on someone else's redirect to it.
    book.edit(feed, { ...given, landing: null, isNamed: given.origin === feed.origin ? feed.isNamed : given.isNamed });
    await book.addKeys(feed, [url]);
  } else if (url === feed.url.replace(/^http:/, "https:") && url !== feed.url && feed.trail === null) {
    const move = announced(JSON.parse(feed.move ?? "null"), url, tx.now);
    book.edit(feed, { move: JSON.stringify(move), trail: JSON.stringify(startingTrail(feed.url, move)) });
  }
  if (isNamed && given.origin === feed.origin) book.edit(feed, { isNamed: 1 });
  if (authorization !== null && authorization !== feed.authHeader) {
    book.edit(feed, { authHeader: authorization, origin: given.origin, dueAt: tx.now });
  }
}

function draftOf({ url, authorization, isNamed }: Wish, owner: string, now: number): Omit<FeedRow, "id" | "queueId"> {
  return {
    url,
    owner,
    publicId: String(randomBytes(8).readBigUInt64BE()),
    subscribers: 0,
    origin: originOf(url),
    isNamed: Number(isNamed),
    authHeader: authorization,
    state: "ok",
    reason: null,
    detail: null,
    title: null,
    about: null,
    isListed: 0,
    readFrom: null,
    etag: null,
    lastModified: null,
    bodyHash: null,
    landing: null,
    trail: null,
    move: null,
    schedule: null,
    shown: null,
    fetchedAt: null,
    dueAt: now,
    blockedUntil: 0,
    pingDueAt: 0,
    hub: null,
    pushedUntil: 0,
    isHubSilent: 0,
    askedQueueId: null,
  };
}

/** False if there was no such subscription. A feed goes with its last subscriber. */
export async function unsubscribe(tx: Tx, url: string, subscriber: string): Promise<boolean> {
  const book = new FeedBook(tx);
  for (const owner of [subscriber, SHARED]) {
    const feed = await book.find(url, owner);
    if (!feed || !(await tx.run`DELETE FROM subscriptions WHERE subscriber = ${subscriber} AND feed_id = ${feed.id}`))
      continue;
    if (feed.subscribers === 1) await dropFeed(tx, book, feed);
    else book.edit(feed, { subscribers: feed.subscribers - 1 });
    await book.save();
    return true;
  }
  return false;
}

/** Two addresses have turned out to be one feed. `from` gives up its subscribers and its addresses. */
export async function mergeFeeds(tx: Tx, book: FeedBook, from: FeedRow, into: FeedRow): Promise<void> {
  const gained = await tx.run`
    INSERT INTO subscriptions (subscriber, feed_id, title, folders)
    SELECT subscriber, ${into.id}, title, folders FROM subscriptions WHERE feed_id = ${from.id} ON CONFLICT DO NOTHING`;
  await tx.run`UPDATE hub_subscriptions SET feed_id = ${into.id} WHERE feed_id = ${from.id}`;
  await tx.run`UPDATE feed_keys SET feed_id = ${into.id} WHERE feed_id = ${from.id}`;
  book.edit(into, { subscribers: into.subscribers + gained });
  if (from.askedQueueId !== null && into.fetchedAt === null) book.ask(into);
  await dropFeed(tx, book, from);
}

export async function dropFeed(tx: Tx, book: FeedBook, feed: FeedRow): Promise<void> {
  book.forget(feed);
  await leaveHub(tx, feed.id);
  await closeTopic(tx, feed.id);
  const entries = await tx.all<{ id: number }>`DELETE FROM entries WHERE feed_id = ${feed.id} RETURNING id`;
  await unindexEntries(
    tx,
    entries.map(({ id }) => id),
  );
  await tx.run`DELETE FROM entry_contents WHERE feed_id = ${feed.id}`;
  await tx.run`DELETE FROM subscriptions WHERE feed_id = ${feed.id}`;
  await tx.run`DELETE FROM feed_keys WHERE feed_id = ${feed.id}`;
  await tx.run`DELETE FROM feeds WHERE id = ${feed.id}`;
}

/** The addresses of the hosts of those among these shared feeds that the operator named, and so may be private. */
export async function namedFeedAddresses(tx: Tx, urls: string[]): Promise<{ url: string; address: string }[]> {
  return tx.all`
    SELECT f.url, h.address FROM feed_keys k JOIN feeds f ON f.id = k.feed_id
    JOIN queues q ON q.id = f.queue_id JOIN hosts h ON h.id = q.host_id
    WHERE k.key IN ${urls.map(feedKeyOf)} AND k.owner = ${SHARED} AND f.is_named = 1 AND h.address IS NOT NULL`;
}
