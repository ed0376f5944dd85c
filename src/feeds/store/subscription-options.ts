// What a subscriber has chosen for one subscription: its title, its folders, and what is fetched besides the feed.

import type { Tx } from "../../db/sql.ts";
import { SUBSCRIPTION_LIMITS } from "../policy/subscribers.ts";
import type { Subscription } from "../records.ts";
import { followArchiveOption } from "./archive/schedule.ts";
import { requestArticles } from "./downloads/articles.ts";
import { type ImportColumns, passOnKnownEntries } from "./entries/known-entries.ts";
import type { FeedBatch } from "./feed-batch.ts";
import type { FeedRow } from "./feed-row.ts";

/** A row of `subscriptions`. */
export interface SubscriptionRow extends ImportColumns {
  subscriber: string;
  feedId: number;
  title: string | null;
  /** A list of paths, as JSON. */
  folders: string;
  /** The key of the URL that the subscriber gave. */
  key: string;
  /** See moves/carry-entries.ts. */
  moves: string;
  fullText: number;
  archive: number;
}

export const NO_OPTIONS: Subscription = { title: null, folders: [], fullText: false, archive: false };

export function optionsOf({ title, folders, fullText, archive }: SubscriptionRow): Subscription {
  return { title, folders: JSON.parse(folders), fullText: fullText === 1, archive: archive === 1 };
}

export function findSubscription(tx: Tx, subscriber: string, feed: FeedRow): Promise<SubscriptionRow | undefined> {
  return tx.get`SELECT * FROM subscriptions WHERE subscriber = ${subscriber} AND feed_id = ${feed.id}`;
}

/** For two subscriptions of one person that become one. It has the first title, and all else that either had chosen. */
export function combinedOptions(first: Subscription, later: Subscription): Subscription {
  const paths = [...first.folders, ...later.folders];
  return {
    title: first.title ?? later.title,
    folders: [...new Map(paths.map((path) => [JSON.stringify(path), path])).values()].slice(
      0,
      SUBSCRIPTION_LIMITS.folders,
    ),
    fullText: first.fullText || later.fullText,
    archive: first.archive || later.archive,
  };
}

/** Creates a subscription. False if it exists already. The caller updates the feed's count of subscribers. */
export async function insertSubscription(
  tx: Tx,
  batch: FeedBatch,
  feed: FeedRow,
  { subscriber, key }: Pick<SubscriptionRow, "subscriber" | "key">,
  options: Subscription,
): Promise<boolean> {
  const { title, folders, fullText, archive } = options;
  const added = await tx.runAndCount`
    INSERT INTO subscriptions (subscriber, feed_id, key, title, folders, full_text, archive)
    VALUES (${subscriber}, ${feed.id}, ${key}, ${title}, ${JSON.stringify(folders)}, ${Number(fullText)}, ${Number(archive)})
    ON CONFLICT DO NOTHING`;
  if (added) await afterOptionsChange(tx, batch, feed, NO_OPTIONS, options);
  return added > 0;
}

/** Replaces the options of an existing subscription with what `change` makes of them. */
export async function changeOptions(
  tx: Tx,
  batch: FeedBatch,
  feed: FeedRow,
  subscriber: string,
  change: (before: Subscription) => Subscription,
): Promise<void> {
  const row = await findSubscription(tx, subscriber, feed);
  if (!row) return;
  const before = optionsOf(row);
  const after = change(before);
  await tx.run`
    UPDATE subscriptions SET title = ${after.title}, folders = ${JSON.stringify(after.folders)},
      full_text = ${Number(after.fullText)}, archive = ${Number(after.archive)}
    WHERE subscriber = ${subscriber} AND feed_id = ${feed.id}`;
  await afterOptionsChange(tx, batch, feed, before, after);
}

/** Gives `feed` these subscriptions of another feed. Returns how many are new to it. */
export async function copySubscriptions(
  tx: Tx,
  batch: FeedBatch,
  feed: FeedRow,
  rows: SubscriptionRow[],
): Promise<number> {
  const inserted = await tx.insert<{ subscriber: string }>(
    "subscriptions",
    rows.map((row) => ({ ...row, feedId: feed.id })),
    "ON CONFLICT DO NOTHING RETURNING subscriber",
  );
  const newcomers = new Set(inserted.map(({ subscriber }) => subscriber));
  for (const row of rows) {
    const options = optionsOf(row);
    if (newcomers.has(row.subscriber)) await afterOptionsChange(tx, batch, feed, NO_OPTIONS, options);
    else {
      await changeOptions(tx, batch, feed, row.subscriber, (before) => combinedOptions(before, options));
      await passOnKnownEntries(tx, row, feed);
      await tx.run`UPDATE subscriptions SET moves = moves || ${row.moves} WHERE subscriber = ${row.subscriber} AND feed_id = ${feed.id}`;
    }
  }
  return newcomers.size;
}

/**
 * Runs whenever a subscription to `feed` is made, is edited, or arrives from another feed, once its row is written.
 * Work that an option asks for starts here. `feed` may not have been fetched yet.
 */
async function afterOptionsChange(
  tx: Tx,
  batch: FeedBatch,
  feed: FeedRow,
  before: Subscription,
  after: Subscription,
): Promise<void> {
  if (after.archive !== before.archive) await followArchiveOption(tx, batch, feed, after.archive);
  if (after.fullText && !before.fullText && feed.shown !== null) await requestArticles(tx, [feed]);
}
