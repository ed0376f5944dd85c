// A queue is one kind of work on one host. Its row says only when to look at it next. The work is in the
// feature's tables.
import { providerOf } from "../../core/domain.ts";
import { locking, required, type Tx } from "../../db/sql.ts";
import type { Lease, QueueType } from "../records.ts";

const WAKEUP_BATCH_SIZE = 5000;

/** A feature's kind of work in the frontier. The feature keeps the work itself, in tables of its own. */
export interface QueueKind {
  name: string;
  /** When the queue's first piece of work may be done. Null if it has none. */
  firstReadyAt(tx: Tx, queue: { queueId: number; payload: string }): Promise<number | null>;
}

export async function ensureQueue(tx: Tx, { kind, payload, siteId }: QueueType, host: string): Promise<number> {
  const known = await (siteId === null
    ? tx.get<{ id: number | null }>`
        SELECT q.id FROM hosts h
        LEFT JOIN queues q ON q.host_id = h.id AND q.site_id IS NULL AND q.kind = ${kind} AND q.payload = ${payload}
        WHERE h.name = ${host}`
    : tx.get<{ id: number | null }>`
        SELECT q.id FROM hosts h LEFT JOIN queues q ON q.host_id = h.id AND q.site_id = ${siteId} WHERE h.name = ${host}`);
  if (known && known.id !== null) return known.id;
  if (!known)
    await tx.run`INSERT INTO hosts (name, domain) VALUES (${host}, ${providerOf(host)}) ON CONFLICT DO NOTHING`;
  const added = await tx.get<{ id: number }>`
    INSERT INTO queues (kind, payload, site_id, host_id)
    VALUES (${kind}, ${payload}, ${siteId}, (SELECT id FROM hosts WHERE name = ${host})) RETURNING id`;
  return required(added).id;
}

/**
 * Asks for each queue to be ready by its time in `wakeAt`. The next claim applies that, so the caller does not have to
 * wait for a queue's row, which another worker may have locked.
 */
export async function wakeQueues(tx: Tx, wakeAt: Map<number, number>): Promise<void> {
  // Queues are served in order of their times, so a time in the past would jump ahead of the others.
  await tx.insert(
    "wakeups",
    [...wakeAt].map(([queueId, at]) => ({ queueId, at: Math.max(at, tx.now) })),
  );
}

export async function applyWakeups(tx: Tx): Promise<void> {
  const wakeups = await tx.all<{
    id: number;
    queueId: number;
    at: number;
    readyAt: number | null;
    waitingFor: string | null;
  }>`
    SELECT w.*, q.ready_at, q.waiting_for FROM wakeups w CROSS JOIN queues q WHERE q.id = w.queue_id
    ORDER BY w.id LIMIT ${WAKEUP_BATCH_SIZE} ${locking`FOR UPDATE SKIP LOCKED`}`;
  if (wakeups.length === 0) return;
  const earliest = new Map<number, number>();
  for (const { queueId, at, readyAt, waitingFor } of wakeups) {
    const isSooner = readyAt === null || (at < readyAt && waitingFor === null);
    if (isSooner) earliest.set(queueId, Math.min(at, earliest.get(queueId) ?? at));
  }
  await tx.update(
    "queues",
    "id",
    [...earliest].map(([id, readyAt]) => ({ id, readyAt })),
  );
  await tx.run`DELETE FROM wakeups WHERE id IN ${wakeups.map(({ id }) => id)}`;
}

/** Locks the queues of leases that are ending, and returns those that are on a wait list. */
export async function lockQueues(tx: Tx, ids: number[]): Promise<Set<number>> {
  const rows = await tx.all<{ id: number; waitingFor: string | null }>`
    SELECT id, waiting_for FROM queues WHERE id IN ${ids} ORDER BY id ${locking`FOR UPDATE`}`;
  return new Set(rows.flatMap(({ id, waitingFor }) => (waitingFor === null ? [] : id)));
}

/** When a lease's queue has work next. The queue's row must be locked, so that no wakeup is applied meanwhile. */
export async function firstReadyAtOf(tx: Tx, kinds: QueueKind[], lease: Lease): Promise<number | null> {
  const { queueId, kind, payload } = lease;
  return queueId === null
    ? null
    : required(kinds.find(({ name }) => name === kind)).firstReadyAt(tx, { queueId, payload });
}
