// One worker at a time delivers to a sink, so its updates arrive in order. Its place moves only after they have.

import { MINUTE, SECOND } from "../../core/duration.ts";
import type { Change } from "../../core/records.ts";
import { raiseCounter } from "../counters.ts";
import type { Tx } from "../sql.ts";
import { findUrls } from "../url-rows.ts";
import { NO_TROUBLE, type SinkRow } from "./registry.ts";
import { idOf, type Occasion, type Position, type Step, updatesAfter, withUpdates } from "./updates.ts";

/** It is void once the sink's epoch has moved on. */
export interface SinkLease {
  name: string;
  workerId: number;
  epoch: number;
}

export interface Batch {
  start: Position;
  steps: Step[];
  end: Position;
}

export interface DeliveryReport {
  /** Every step up to here has an outcome. */
  position: Position;
  /** Of the steps that were sent or retried, in order. `refusal` is null for one that needs nothing more. */
  outcomes: { occasion: Occasion; isSent: boolean; refusal: string | null }[];
  /** Why the rest could not be delivered. */
  trouble: { message: string; retryAfterMs: number | null } | null;
}

type Waiting = Pick<SinkRow, "name" | "identity" | "definition">;

const RETRIED_AT_ONCE = 200;
const LONGEST_WAIT_MS = { ours: MINUTE, asked: 60 * MINUTE };

/** The sinks that have something coming, and that nobody is delivering it to. */
export function waitingSinks(tx: Tx): Promise<Waiting[]> {
  return tx.all`
    SELECT name, identity, definition FROM sinks s
    WHERE retry_at <= ${tx.now} AND NOT EXISTS (SELECT 1 FROM workers WHERE id = s.worker_id)
      AND (entries_after IS NOT NULL OR error IS NOT NULL OR cursor < (SELECT value FROM counters WHERE name = 'last_change')
        OR EXISTS (SELECT 1 FROM refused_updates WHERE sink = s.name AND is_due = 1))`;
}

export async function hasSinks(tx: Tx): Promise<boolean> {
  return (await tx.get`SELECT 1 FROM sinks LIMIT 1`) !== undefined;
}

/** A new run tries at once: the operator may well have mended what was wrong. */
export async function forgiveSinks(tx: Tx): Promise<void> {
  await tx.run`UPDATE sinks SET retry_at = 0 WHERE retry_at > 0`;
}

/** Epochs come from one counter, so that none is valid again for a later sink of the same name. */
export async function claimSink(
  tx: Tx,
  { name, identity, definition }: Waiting,
  workerId: number,
): Promise<SinkLease | null> {
  const epoch = await raiseCounter(tx, "sink_epoch", 1);
  const claimed = await tx.run`
    UPDATE sinks SET worker_id = ${workerId}, epoch = ${epoch} WHERE name = ${name} AND identity = ${identity}
      AND coalesce(definition, '') = ${definition ?? ""}
      AND (worker_id = ${workerId} OR NOT EXISTS (SELECT 1 FROM workers WHERE id = sinks.worker_id))`;
  return claimed > 0 ? { name, workerId, epoch } : null;
}

export async function releaseSink(tx: Tx, { name, workerId }: SinkLease): Promise<void> {
  await tx.run`UPDATE sinks SET worker_id = NULL, epoch = 0 WHERE name = ${name} AND worker_id = ${workerId}`;
}

/** Null if the lease is void. */
export async function takeUpdates(tx: Tx, lease: SinkLease, types: readonly Change["type"][]): Promise<Batch | null> {
  const sink = await heldSink(tx, lease);
  if (!sink) return null;
  const start = { cursor: sink.cursor, pagesAfter: sink.pagesAfter, entriesAfter: sink.entriesAfter };
  const retries = await dueRetries(tx, sink.name, start, types);
  const { steps, end } = retries.length > 0 ? { steps: retries, end: start } : await updatesAfter(tx, start, types);
  if (sink.type !== "webhook" || sink.error === null) return { start, steps, end };
  // Only a later message can show that the receiver is up, and chokes on this one. This batch may hold none.
  const later = await updatesAfter(tx, end, types);
  return { start, steps: [...steps, ...later.steps], end: later.end };
}

async function dueRetries(tx: Tx, name: string, after: Position, types: readonly Change["type"][]): Promise<Step[]> {
  const due = await tx.all<{ occasion: string }>`
    SELECT occasion FROM refused_updates WHERE sink = ${name} AND is_due = 1 LIMIT ${RETRIED_AT_ONCE}`;
  if (due.length === 0) return [];
  const occasions = await asThingsStand(
    tx,
    due.map(({ occasion }) => JSON.parse(occasion)),
  );
  const steps = await withUpdates(
    tx,
    occasions.map((occasion) => ({ occasion, after })),
    types,
  );
  return steps.map((step) => ({ ...step, isRetry: true }));
}

/** False if the lease is void. */
export async function settleUpdates(
  tx: Tx,
  lease: SinkLease,
  { position, outcomes, trouble }: DeliveryReport,
): Promise<boolean> {
  const sink = await heldSink(tx, lease);
  if (!sink) {
    await repeatIfOvertaken(tx, lease, outcomes);
    return false;
  }
  const { name } = sink;
  // Only the last word on a page or an entry counts.
  const latest = new Map(outcomes.map((outcome) => [idOf(outcome.occasion), outcome]));
  await tx.run`DELETE FROM refused_updates WHERE sink = ${name} AND id IN ${[...latest.keys()]}`;
  await tx.insert(
    "refused_updates",
    [...latest].flatMap(([id, { occasion, refusal: reason }]) =>
      reason === null ? [] : { sink: name, id, occasion: JSON.stringify(occasion), reason, at: tx.now, isDue: 0 },
    ),
  );

  const accepted = outcomes.filter(({ isSent, refusal }) => isSent && refusal === null).length;
  const totals = { delivered: sink.delivered + accepted, deliveredAt: accepted > 0 ? tx.now : sink.deliveredAt };
  const hasMoved = outcomes.some(({ isSent }) => isSent);
  const health = trouble ? healthAfter(hasMoved ? NO_TROUBLE : sink, trouble, tx.now) : NO_TROUBLE;
  await tx.update("sinks", "name", [{ name, ...position, ...totals, ...health }]);
  return true;
}

/** A worker that was held up past its lease may have written old content over what its successor has sent. */
async function repeatIfOvertaken(
  tx: Tx,
  { name, workerId }: SinkLease,
  outcomes: DeliveryReport["outcomes"],
): Promise<void> {
  const sink = await tx.get<SinkRow>`SELECT worker_id FROM sinks WHERE name = ${name}`;
  if (!sink || sink.workerId === workerId) return;
  const sent = new Map(outcomes.filter(({ isSent }) => isSent).map(({ occasion }) => [idOf(occasion), occasion]));
  const repeat = { sink: name, reason: "it may have arrived out of order", at: tx.now, isDue: 1 };
  await tx.insert(
    "refused_updates",
    [...sent].map(([id, occasion]) => ({ ...repeat, id, occasion: JSON.stringify(occasion) })),
    "ON CONFLICT (sink, id) DO UPDATE SET is_due = 1",
  );
}

/** An update that comes out of its turn has no later one to put it right, so it must tell what is true now. */
async function asThingsStand(tx: Tx, occasions: Occasion[]): Promise<Occasion[]> {
  const rows = await findUrls(
    tx,
    occasions.flatMap(({ entry, url }) => (entry === null ? url : [])),
  );
  const indexed = new Map(rows.filter(({ state }) => state === "indexed").map(({ url, id }) => [url, id]));
  return occasions.map((occasion) => {
    if (occasion.entry !== null) return occasion;
    const subjectId = indexed.get(occasion.url);
    if (subjectId === undefined) return { ...occasion, type: "page.removed" };
    return { ...occasion, subjectId, type: occasion.type === "page.removed" ? "page.added" : occasion.type };
  });
}

function healthAfter(
  { failures, failingSince }: Pick<SinkRow, "failures" | "failingSince">,
  { message, retryAfterMs }: NonNullable<DeliveryReport["trouble"]>,
  now: number,
) {
  const waitMs = Math.max(
    Math.min(SECOND * 2 ** failures, LONGEST_WAIT_MS.ours),
    Math.min(retryAfterMs ?? 0, LONGEST_WAIT_MS.asked),
  );
  return { error: message, failures: failures + 1, failingSince: failingSince ?? now, retryAt: now + waitMs };
}

function heldSink(tx: Tx, { name, epoch }: SinkLease): Promise<SinkRow | undefined> {
  return tx.get`SELECT * FROM sinks WHERE name = ${name} AND epoch = ${epoch}`;
}
