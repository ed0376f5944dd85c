// How a feed's address changes. A new feed takes the address that it is led to at once. One that has worked moves only
// when several polls have found the same feed at the new address. Every old address stays as an alias.
import type { Refusal } from "../../core/work.ts";
import { feedKeyOf, normalizeFeedUrl } from "../../parse/feed/address.ts";
import { announced, isDecided, type Move, stepTo, targetOf, votedFor } from "../../policy/feeds/trail.ts";
import type { Tx } from "../sql.ts";
import { type FeedBook, type FeedRow, trailOf } from "./feed-book.ts";
import { mergeFeeds } from "./subscriptions.ts";

export function moveOf({ move }: FeedRow): Move | null {
  return JSON.parse(move ?? "null");
}

/** Leads the poll on to `target`. Returns why not, if it cannot. */
export async function followTo(
  tx: Tx,
  book: FeedBook,
  feed: FeedRow,
  target: string,
  permanent: boolean | "advertised",
): Promise<Refusal | null> {
  const step = stepTo(feed.url, trailOf(feed), target, permanent !== false);
  if ("reason" in step) return step;
  const other = feed.fetchedAt === null ? await book.find(target, feed.owner) : undefined;
  if (other && other !== feed) {
    await book.addKeys(feed, step.urls.slice(0, -1));
    await mergeFeeds(tx, book, feed, other);
  } else {
    // However a page was reached, it is the feed that was meant.
    const trail = permanent === "advertised" ? { ...step, movedTo: target } : step;
    book.edit(feed, { trail: JSON.stringify(trail), dueAt: Math.min(feed.dueAt ?? tx.now, tx.now) });
  }
  return null;
}

/** The poll has found this feed at the end of its trail. False if that has made it part of another. */
export async function arrive(tx: Tx, book: FeedBook, feed: FeedRow): Promise<boolean> {
  const trail = trailOf(feed);
  const end = targetOf(feed.url, trail);
  const isNew = feed.fetchedAt === null;
  const isAway = trail !== null && end !== trail.movedTo;
  book.edit(feed, { landing: isAway && (isNew || feed.landing === feedKeyOf(end)) ? feedKeyOf(end) : null });
  const before = moveOf(feed);
  if (!trail) {
    if (!before?.isAnnounced) book.edit(feed, { move: null });
    return true;
  }

  const move = votedFor(before, trail.movedTo === feed.url ? end : trail.movedTo, trail.isAnnounced);
  if (!isNew && !isDecided(move)) {
    book.edit(feed, { move: JSON.stringify(move) });
    return true;
  }
  for (const url of new Set([trail.movedTo, end])) {
    const other = await book.find(url, feed.owner);
    if (!other || other === feed || other.state !== "ok") continue;
    await mergeFeeds(tx, book, feed, other);
    return false;
  }
  await book.addKeys(feed, trail.urls.slice(0, trail.urls.indexOf(trail.movedTo) + 1));
  book.edit(feed, { url: trail.movedTo, move: null });
  return true;
}

/** `itunes:new-feed-url`. A feed that has moved often names itself, or its old address. */
export async function heedAnnouncement(tx: Tx, book: FeedBook, feed: FeedRow, address: string): Promise<void> {
  const url = normalizeFeedUrl(address);
  const move = moveOf(feed);
  const isUnderWay = move !== null && move.refusedAt === null && (move.isAnnounced || move.url === url);
  if (url === null || isUnderWay || (await book.find(url, feed.owner)) === feed) return;
  book.edit(feed, { move: JSON.stringify(announced(move, url, tx.now)) });
}

/** The announced address has not worked, so the same poll goes back to the old one. */
export function refuseAnnouncement(tx: Tx, book: FeedBook, feed: FeedRow): void {
  const move = { ...moveOf(feed), votes: 0, refusedAt: tx.now };
  book.edit(feed, { move: JSON.stringify(move), trail: null, dueAt: Math.min(feed.dueAt ?? tx.now, tx.now) });
}
