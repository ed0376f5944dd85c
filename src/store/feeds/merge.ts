import { matchEntries } from "../../policy/feeds/entries.ts";
import type { Tx } from "../sql.ts";
import { isScout, markDetours } from "./detours.ts";
import type { EntryRow } from "./entry-book.ts";
import type { FeedBook } from "./feed-book.ts";
import type { FeedRow } from "./feed-row.ts";
import { dropFeed, loseSubscribers } from "./subscriptions.ts";

/** Two addresses have turned out to be one feed. `from` gives up its subscribers, its addresses and its history. */
export async function mergeFeeds(
  tx: Tx,
  book: FeedBook,
  from: FeedRow,
  into: FeedRow,
  { isForGood }: { isForGood: boolean },
): Promise<void> {
  if (isScout(from)) await takeOverDetour(tx, book, from.url, into);
  if (!isForGood) await markDetours(tx, book, from, into);
  const gained = await tx.run`
    INSERT INTO subscriptions (subscriber, feed_id, title, folders, key)
    SELECT subscriber, ${into.id}, title, folders, key FROM subscriptions WHERE feed_id = ${from.id} ON CONFLICT DO NOTHING`;
  await tx.run`UPDATE hub_subscriptions SET feed_id = ${into.id} WHERE feed_id = ${from.id}`;
  await tx.run`UPDATE feed_keys SET feed_id = ${into.id} WHERE feed_id = ${from.id}`;
  book.edit(into, { subscribers: into.subscribers + gained, scoutedAt: into.scoutedAt ?? from.scoutedAt });
  if (from.shown !== null) await carryOverEntries(tx, from, into);
  if (from.askedQueueId !== null && into.fetchedAt === null) book.ask(into);
  await dropFeed(tx, book, from);
}

/** A scout has found that `detour` now leads to `feed`, which may be the scout itself. */
export async function takeOverDetour(tx: Tx, book: FeedBook, detour: string, feed: FeedRow): Promise<void> {
  const former = await book.find(detour, feed.owner);
  if (!former || former === feed) return;
  const moved = await tx.all<{ key: string }>`
    UPDATE feed_keys SET feed_id = ${feed.id}, detour = ${isScout(feed) ? null : detour}
    WHERE feed_id = ${former.id} AND detour = ${detour} RETURNING key`;
  const leaving = await tx.all<object>`
    DELETE FROM subscriptions WHERE feed_id = ${former.id} AND key IN ${moved.map(({ key }) => key)} RETURNING *`;
  const gained = await tx.insert(
    "subscriptions",
    leaving.map((row) => ({ ...row, feedId: feed.id })),
    "ON CONFLICT DO NOTHING RETURNING key",
  );
  book.edit(feed, {
    scoutedAt: isScout(feed) ? null : (feed.scoutedAt ?? tx.now),
    subscribers: feed.subscribers + gained.length,
  });
  await loseSubscribers(tx, book, former, leaving.length);
}

/** Those that `into` has never had. They are then known, and will not be announced again. */
async function carryOverEntries(tx: Tx, from: FeedRow, into: FeedRow): Promise<void> {
  const entriesOf = ({ id }: FeedRow) => tx.all<EntryRow>`SELECT * FROM entries WHERE feed_id = ${id} ORDER BY id`;
  const own = await entriesOf(from);
  const matches = matchEntries(own, await entriesOf(into));
  const ids = own.filter((_, index) => matches[index]?.kind === "new").map(({ id }) => id);
  await tx.run`
    UPDATE entries SET feed_id = ${into.id}, left_at = CASE WHEN has_content = 1 THEN coalesce(left_at, ${tx.now}) END WHERE id IN ${ids}`;
  await tx.run`UPDATE entry_contents SET feed_id = ${into.id} WHERE entry_id IN ${ids}`;
  await tx.run`UPDATE search_documents SET feed_id = ${into.id} WHERE entry_id IN ${ids}`;
}
