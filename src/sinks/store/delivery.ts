// Leases on sinks, and the batches sent under them. One worker at a time delivers to a sink, so updates arrive in
// order. The sink's position advances only after they have arrived.

import { type Change, isLostCursor, lastCursor } from "../../changes/index.ts";
import { MINUTE, SECOND } from "../../core/duration.ts";
import { raiseCounter } from "../../db/counters.ts";
import type { Tx } from "../../db/sql.ts";
import { type Area, hasSignedInRoots } from "../../sites/index.ts";
import { isReadable } from "../records.ts";
import { withAccepted } from "./accepted.ts";
import { samplePages } from "./comparison.ts";
import { HEALTHY, repairSink } from "./registry.ts";
import { dueRetries, queueResends } from "./retry-queue.ts";
import type { SinkRow } from "./sink-rows.ts";
import { areasIn, currentSliceOf, isResliceDue, storedSliceOf } from "./slices.ts";
import { type DeliveryItem, type PendingChange, type SinkPosition, updateIdOfChange, updatesAfter } from "./updates.ts";

/** The lease is void once the sink's `epoch` has changed. */
export interface SinkLease {
  name: string;
  workerId: number;
  epoch: number;
}

export interface UpdateBatch {
  start: SinkPosition;
  items: DeliveryItem[];
  end: SinkPosition;
  /** Those of the sink's slice. Null if it takes every site. */
  areas: Area[] | null;
  /** The URLs of a few pages that a search engine or folder must already have. */
  sample: string[];
  /** Whether a sweep must follow the backfill, to remove the copies that the index lacks. */
  isSweepDue: boolean;
  /** For a folder: whether any site is crawled with credentials. */
  isPrivate: boolean;
  /** Whether the sink has never accepted an update. */
  isFirst: boolean;
  /** Whether the sink began without a backfill, and so is expected to lack some pages. */
  isPartial: boolean;
  checkpoint: number;
  generation: number;
  /** The end of the log when the batch was read. The updates' content may be as new as this. */
  lastCursor: number;
}

export interface DeliveryReport {
  /** Every item up to here is done. */
  position: SinkPosition;
  /** The items that were sent or retried, in order. `refusal` is null unless the destination refused the update. */
  outcomes: { change: PendingChange; isSent: boolean; isRetry: boolean; refusal: string | null }[];
  /** Why the rest could not be delivered. */
  failure: { message: string; retryAfterMs: number | null; disables?: boolean } | null;
  /** The destination no longer has pages that it was sent. */
  hasLostPages?: boolean;
  /** The removal of every surplus page has been queued. */
  isSwept?: boolean;
  /** Repairs have been queued since the batch was taken. */
  hasRepairs?: boolean;
}

type IdleSink = Pick<SinkRow, "name" | "identity" | "definition">;

const MAX_WAIT_MS = { backOff: MINUTE, retryAfter: 60 * MINUTE };

/**
 * The sinks that no worker holds and that are not backing off. `hasWork` is 1 if a sink has something to send or retry.
 */
export function idleSinks(tx: Tx): Promise<(IdleSink & { hasWork: number })[]> {
  return tx.all`
    SELECT name, identity, definition,
      CASE WHEN entries_after IS NOT NULL OR is_sweep_due = 1 OR reslice_after IS NOT NULL OR error IS NOT NULL
        OR cursor < (SELECT value FROM counters WHERE name = 'last_change')
        OR EXISTS (SELECT 1 FROM refused_updates WHERE sink = s.name AND is_due = 1) THEN 1 ELSE 0 END AS has_work
    FROM sinks s
    WHERE retry_at <= ${tx.now} AND is_disabled = 0 AND NOT EXISTS (SELECT 1 FROM workers WHERE id = s.worker_id)`;
}

export async function hasSinks(tx: Tx): Promise<boolean> {
  return (await tx.get`SELECT 1 FROM sinks LIMIT 1`) !== undefined;
}

/** A new run retries at once, since the operator may have fixed the problem. */
export async function resetSinkBackOff(tx: Tx): Promise<void> {
  await tx.run`UPDATE sinks SET retry_at = 0 WHERE retry_at > 0`;
}

/** Epochs come from one counter, so that an old lease is never valid for a later sink of the same name. */
export async function claimSink(
  tx: Tx,
  { name, identity, definition }: IdleSink,
  workerId: number,
): Promise<SinkLease | null> {
  const epoch = await raiseCounter(tx, "sink_epoch", 1);
  const claimed = await tx.runAndCount`
    UPDATE sinks SET worker_id = ${workerId}, epoch = ${epoch} WHERE name = ${name} AND identity = ${identity}
      AND coalesce(definition, '') = ${definition ?? ""} AND is_disabled = 0
      AND (worker_id = ${workerId} OR NOT EXISTS (SELECT 1 FROM workers WHERE id = sinks.worker_id))`;
  return claimed > 0 ? { name, workerId, epoch } : null;
}

export async function releaseSink(tx: Tx, { name, workerId }: SinkLease): Promise<void> {
  await tx.run`UPDATE sinks SET worker_id = NULL, epoch = 0 WHERE name = ${name} AND worker_id = ${workerId}`;
}

/** Null if the lease is void. `reslice` if the sink's slice has changed, so that `resliceSink` must come first. */
export async function takeUpdates(
  tx: Tx,
  lease: SinkLease,
  types: readonly Change["type"][],
): Promise<UpdateBatch | "reslice" | null> {
  const sink = await heldSink(tx, lease);
  if (!sink) return null;
  if (isResliceDue(sink, await currentSliceOf(tx, sink))) return "reslice";
  const areas = areasIn(storedSliceOf(sink));
  const start = { cursor: sink.cursor, pagesAfter: sink.pagesAfter, entriesAfter: sink.entriesAfter };
  const retries = await dueRetries(tx, sink.name, start, types, areas);
  const { items, end } =
    retries.length > 0 ? { items: retries, end: start } : await updatesAfter(tx, start, types, areas);
  const sample = isReadable(sink) ? await samplePages(tx, sink) : [];
  const isPrivate = sink.type === "folder" && (await hasSignedInRoots(tx));
  const batch = {
    start,
    items,
    end,
    areas,
    sample,
    isPrivate,
    isSweepDue: sink.isSweepDue === 1,
    isFirst: sink.delivered === 0,
    isPartial: sink.partialSince !== null,
    checkpoint: sink.checkpoint,
    generation: sink.generation,
    lastCursor: await lastCursor(tx),
  };
  if (sink.error === null) return batch;
  // The sink is failing, so add the next batch. If the destination refuses all of this batch, only a later update can
  // show that it is up.
  const later = await updatesAfter(tx, end, types, areas);
  return { ...batch, items: [...items, ...later.items], end: later.end };
}

/** False if the lease is void. */
export async function settleUpdates(
  tx: Tx,
  lease: SinkLease,
  { position, outcomes, failure, hasLostPages, isSwept }: DeliveryReport,
): Promise<boolean> {
  // The store has been rolled back since the batch was read, perhaps to a time when this same lease was valid.
  if (await isLostCursor(tx, position.cursor)) return false;
  const sink = await heldSink(tx, lease);
  if (!sink) {
    await resendIfLeaseWasLost(tx, lease, outcomes);
    return false;
  }
  const { name } = sink;
  // Only the last outcome for each page or entry counts.
  const latest = new Map(outcomes.map((outcome) => [updateIdOfChange(outcome.change), outcome]));
  await tx.run`DELETE FROM refused_updates WHERE sink = ${name} AND id IN ${[...latest.keys()]}`;
  await tx.insert(
    "refused_updates",
    [...latest].flatMap(([id, { change, refusal: reason }]) =>
      reason === null ? [] : { sink: name, id, change: JSON.stringify(change), reason, at: tx.now, isDue: 0 },
    ),
  );

  const accepted = outcomes.filter(({ isSent, refusal }) => isSent && refusal === null).length;
  const totals = { delivered: sink.delivered + accepted, deliveredAt: accepted > 0 ? tx.now : sink.deliveredAt };
  const hasMoved = outcomes.some(({ isSent }) => isSent);
  const health = failure ? healthAfter(hasMoved ? HEALTHY : sink, failure, tx.now) : HEALTHY;
  const progress = {
    ...position,
    backfillLeft: backfillLeftAfter(sink, position, outcomes),
    isSweepDue: isSwept ? 0 : sink.isSweepDue,
    accepted: acceptedAfter(sink, [...latest.values()]),
  };
  await tx.update("sinks", "name", [{ name, ...progress, ...totals, ...health }]);
  if (hasLostPages) {
    await repairSink(tx, name);
    // `repairSink` voids the lease. This worker asked for the repair itself, so give the lease back.
    await tx.update("sinks", "name", [{ name, epoch: lease.epoch, retryAt: health.retryAt }]);
  }
  return true;
}

function backfillLeftAfter(
  sink: SinkRow,
  { entriesAfter }: SinkPosition,
  outcomes: DeliveryReport["outcomes"],
): number {
  const done = outcomes.filter(({ change, isRetry }) => change.cursor === null && !isRetry).length;
  return entriesAfter === null ? 0 : Math.max(0, sink.backfillLeft - done);
}

function acceptedAfter(sink: SinkRow, outcomes: DeliveryReport["outcomes"]): string {
  const accepted = outcomes.filter(({ isSent, isRetry, refusal }) => isSent && !isRetry && refusal === null);
  return withAccepted(
    sink.accepted,
    outcomes.map(({ change }) => change),
    // A search engine or module that accepts a removal may still refuse every document.
    accepted.map(({ change }) => change).filter(({ type }) => sink.type === "webhook" || type !== "page.removed"),
  );
}

/**
 * A worker that stalled past its lease may have written old content over its successor's. Queue those updates to be
 * sent again.
 */
async function resendIfLeaseWasLost(
  tx: Tx,
  { name, workerId }: SinkLease,
  outcomes: DeliveryReport["outcomes"],
): Promise<void> {
  const sink = await tx.get<SinkRow>`SELECT worker_id FROM sinks WHERE name = ${name}`;
  if (!sink || sink.workerId === workerId) return;
  await queueResends(
    tx,
    name,
    outcomes.filter(({ isSent }) => isSent).map(({ change }) => change),
  );
}

function healthAfter(
  { failures, failingSince }: Pick<SinkRow, "failures" | "failingSince">,
  { message, retryAfterMs, disables }: NonNullable<DeliveryReport["failure"]>,
  now: number,
) {
  const waitMs = Math.max(
    Math.min(SECOND * 2 ** failures, MAX_WAIT_MS.backOff),
    Math.min(retryAfterMs ?? 0, MAX_WAIT_MS.retryAfter),
  );
  const failing = { error: message, failures: failures + 1, failingSince: failingSince ?? now };
  return { ...failing, retryAt: now + waitMs, isDisabled: disables ? 1 : 0 };
}

function heldSink(tx: Tx, { name, epoch }: SinkLease): Promise<SinkRow | undefined> {
  return tx.get`SELECT * FROM sinks WHERE name = ${name} AND epoch = ${epoch}`;
}
