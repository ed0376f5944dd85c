// WebSub as a hub: what its callbacks get when a feed is updated, merged or deleted.

import type { Tx } from "../../../db/sql.ts";
import type { FeedDocument, HubRequest } from "../../websub/records.ts";

/**
 * A topic's backlog is trimmed only when it exceeds both limits. They keep a callback that stays down from
 * filling the disk.
 */
const BACKLOG = { updates: 20, bytes: 64 * 1024 * 1024 };

export async function publishUpdate(tx: Tx, feedId: number, document: FeedDocument): Promise<void> {
  const callbacks =
    await tx.runAndCount`UPDATE hub_subscriptions SET due_at = coalesce(due_at, ${tx.now}) WHERE feed_id = ${feedId}`;
  if (callbacks === 0) return;
  await tx.insert("hub_updates", [{ feedId, at: tx.now, ...document }]);
}

/** Forgets the updates that every callback has had, and the oldest of a backlog that has grown too large. */
export async function trimUpdates(tx: Tx): Promise<void> {
  await tx.run`
    DELETE FROM hub_updates WHERE NOT EXISTS (
      SELECT 1 FROM hub_subscriptions s WHERE s.feed_id = hub_updates.feed_id AND s.update_id < hub_updates.id)`;
  const excess = await tx.all<{ id: number; feedId: number }>`
    SELECT id, feed_id FROM (
      SELECT id, feed_id, count(*) OVER newer AS updates, sum(length(body)) OVER newer AS bytes FROM hub_updates
      WINDOW newer AS (PARTITION BY feed_id ORDER BY id DESC)) backlog
    WHERE updates > ${BACKLOG.updates} AND bytes > ${BACKLOG.bytes}`;
  for (const { id, feedId } of excess) {
    await tx.run`UPDATE hub_subscriptions SET missed = missed + 1 WHERE feed_id = ${feedId} AND update_id < ${id}`;
    await tx.run`DELETE FROM hub_updates WHERE id = ${id}`;
  }
}

/** When two feeds merge, moves the callbacks of the one that is deleted, with their undelivered updates. */
export async function moveTopic(tx: Tx, fromId: number, intoId: number): Promise<void> {
  await tx.run`
    UPDATE hub_updates SET feed_id = ${intoId}
    WHERE feed_id = ${fromId} AND id > (SELECT min(update_id) FROM hub_subscriptions WHERE feed_id = ${fromId})`;
  await tx.run`UPDATE hub_subscriptions SET feed_id = ${intoId} WHERE feed_id = ${fromId}`;
}

/** When a feed is deleted, ends its callbacks' subscriptions and sends each a denial. */
export async function closeTopic(tx: Tx, feedId: number): Promise<void> {
  const callbacks = await tx.all<{ domain: string; request: string }>`
    DELETE FROM hub_subscriptions WHERE feed_id = ${feedId} RETURNING domain, request`;
  await tx.run`DELETE FROM hub_updates WHERE feed_id = ${feedId}`;
  const denialOf = (request: string) => JSON.stringify({ ...JSON.parse(request), mode: "denied" } satisfies HubRequest);
  await tx.insert(
    "hub_requests",
    callbacks.map(({ domain, request }) => ({ domain, request: denialOf(request), dueAt: tx.now })),
  );
}
