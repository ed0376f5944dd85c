// What a feed's life means for the callbacks of our hub.
import type { Document, HubRequest } from "../../core/websub.ts";
import type { Tx } from "../sql.ts";

/** A callback that is further behind than this misses the oldest. */
const UPDATES_KEPT = 20;

export async function publishUpdate(tx: Tx, feedId: number, document: Document): Promise<void> {
  const callbacks =
    await tx.run`UPDATE hub_subscriptions SET due_at = coalesce(due_at, ${tx.now}) WHERE feed_id = ${feedId}`;
  if (callbacks === 0) return;
  await tx.insert("hub_updates", [{ feedId, at: tx.now, ...document }]);
  await tx.run`
    DELETE FROM hub_updates WHERE feed_id = ${feedId}
      AND id <= (SELECT id FROM hub_updates WHERE feed_id = ${feedId} ORDER BY id DESC LIMIT 1 OFFSET ${UPDATES_KEPT})`;
}

/** The feed is going, and each callback is told so. */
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
