// How a feed's address changes. A new feed takes the address that it is led to at once. One that has worked moves only
// when several polls have found the same feed at the new address. Every old address stays as an alias.

import type { Refusal } from "../../core/work.ts";
import { feedKeyOf, hasToken, normalizeFeedUrl } from "../../parse/feed/address.ts";
import { announced, isDecided, type Move, stepTo, targetOf, votedFor } from "../../policy/feeds/trail.ts";
import type { Tx } from "../sql.ts";
import { isScout } from "./detours.ts";
import type { FeedBook } from "./feed-book.ts";
import { type FeedRow, SHARED, trailOf } from "./feed-row.ts";
import { mergeFeeds, takeOverDetour } from "./merge.ts";
import { dropFeed } from "./subscriptions.ts";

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
  // Everyone can see a shared feed's address, so it never takes one with a secret in it.
  const isSecret = permanent === true && feed.owner === SHARED && hasToken(target);
  const step = stepTo(feed.url, trailOf(feed), target, permanent !== false && !isSecret);
  if ("reason" in step) return step;
  const other = feed.fetchedAt === null ? await book.find(target, feed.owner) : undefined;
  if (other && other !== feed) {
    await mergeFeeds(tx, book, feed, other, { isForGood: step.movedTo === target || permanent === "advertised" });
  } else {
    // However a page was reached, it is the feed that was meant.
    const trail = permanent === "advertised" ? { ...step, movedTo: target } : step;
    book.edit(feed, { trail: JSON.stringify(trail), dueAt: Math.min(feed.dueAt ?? tx.now, tx.now) });
  }
  return null;
}

/** The poll has found this feed at the end of its trail. False if that has made it part of another. */
export async function arrive(tx: Tx, book: FeedBook, feed: FeedRow): Promise<boolean> {
  if (isScout(feed)) await takeOverDetour(tx, book, feed.url, feed);
  if (isScout(feed)) {
    await dropFeed(tx, book, feed);
    return false;
  }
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
    if (!other || other === feed) continue;
    // The one with a history goes on.
    if (other.fetchedAt === null && url === trail.movedTo) {
      await mergeFeeds(tx, book, other, feed, { isForGood: true });
    } else if (other.state === "ok" && other.fetchedAt !== null) {
      await mergeFeeds(tx, book, feed, other, { isForGood: url === trail.movedTo });
      return false;
    }
  }
  await book.addKeys(feed, trail.urls.slice(0, trail.urls.indexOf(trail.movedTo) + 1));
  book.edit(feed, { url: trail.movedTo, move: null });
  return true;
}

/** `itunes:new-feed-url`. A feed that has moved often names itself, or its old address. */
export async function heedAnnouncement(book: FeedBook, feed: FeedRow, address: string | null): Promise<void> {
  const url = normalizeFeedUrl(address ?? "");
  const move = moveOf(feed);
  const isWithdrawn = url === null && move?.isAnnounced && move.retryAt > 0 && feed.readFrom === feed.url;
  if (isWithdrawn) book.edit(feed, { move: null });
  const isUnderWay = move !== null && move.votes > 0 && (move.isAnnounced || move.url === url);
  if (url === null || isUnderWay || (feed.owner === SHARED && hasToken(url))) return;
  if ((await book.find(url, feed.owner)) !== feed) book.edit(feed, { move: JSON.stringify(announced(move, url)) });
}

/** The announced address has not worked, so the same poll goes back to the old one. */
export function refuseAnnouncement(book: FeedBook, feed: FeedRow, now: number, forMs: number): void {
  const move = { ...moveOf(feed), votes: 0, retryAt: now + forMs };
  book.edit(feed, { move: JSON.stringify(move), trail: null, dueAt: Math.min(feed.dueAt ?? now, now) });
}
