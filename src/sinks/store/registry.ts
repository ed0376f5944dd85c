// Adds, removes, backfills and replays sinks. Whatever moves a sink's position also voids its lease, so that a delivery
// in progress cannot undo the move.

import { checkCursor } from "../../changes/index.ts";
import { isoTime } from "../../core/duration.ts";
import { FreshetError } from "../../core/errors.ts";
import { readCounter } from "../../db/counters.ts";
import { takeSerials } from "../../db/serials.ts";
import { required, type Tx } from "../../db/sql.ts";
import { indexedPages } from "../../pages/index.ts";
import { isReadable, type RefusedUpdate } from "../records.ts";
import { saveSlice } from "./reslice.ts";
import type { SinkRegistration, SinkRow } from "./sink-rows.ts";
import { indexedPagesIn, resolveSlice, storedSliceOf } from "./slices.ts";
import { type PendingChange, startOfBackfill } from "./updates.ts";

/** Voids the lease but keeps `workerId`, so that no other worker starts while a batch is still in flight. */
const NO_LEASE = { epoch: 0 };
export const HEALTHY = { error: null, failures: 0, failingSince: null, retryAt: 0 };

/** A sink whose destination is unchanged keeps its position. Any other starts afresh. */
export async function saveSink(tx: Tx, { backfill, sites, ...sink }: SinkRegistration): Promise<void> {
  const known = await tx.get<SinkRow>`SELECT * FROM sinks WHERE name = ${sink.name}`;
  if (known?.definition === null && sink.definition !== null) {
    throw new FreshetError("usage", `The sink ${sink.name} comes from the configuration file. Change it there.`);
  }
  if (known && (known.identity === sink.identity || (known.type === sink.type && known.target === sink.target))) {
    const isResliced = await saveSlice(tx, known, await resolveSlice(tx, sites, storedSliceOf(known)));
    const isUnchanged = !isResliced && known.definition === sink.definition && known.identity === sink.identity;
    await tx.update("sinks", "name", [{ ...sink, retryAt: 0, ...(!isUnchanged && NO_LEASE) }]);
    // A sink from the configuration file is saved at every start, so only a new URL enables it again.
    if (sink.definition !== null || known.addressHash !== sink.addressHash) await enable(tx, known);
    if (known.identity !== sink.identity && backfill) await repairSink(tx, sink.name);
    return;
  }
  if (known) await removeSink(tx, sink.name);
  const { cursor } = await startOfBackfill(tx);
  // The current time is higher than any checkpoint that an earlier sink of this name left at the destination.
  const start = { cursor, partialSince: cursor, checkpoint: tx.now };
  const slice = await resolveSlice(tx, sites, null);
  await tx.insert("sinks", [{ ...sink, ...start, slice: slice && JSON.stringify(slice) }]);
  if (backfill) await repairSink(tx, sink.name);
}

/** Null for a sink from the configuration file. */
export async function sinkDefinition(tx: Tx, name: string): Promise<string | null> {
  return (await findSink(tx, name)).definition;
}

export async function removeSink(tx: Tx, name: string): Promise<void> {
  await findSink(tx, name);
  await tx.run`DELETE FROM sinks WHERE name = ${name}`;
  await tx.run`DELETE FROM refused_updates WHERE sink = ${name}`;
}

/**
 * Starts a backfill of everything in the index. Any sink but a webhook is then swept: copies that the index lacks
 * are removed. The cursor stays where it is, or a webhook would miss the removals that it has yet to get.
 */
export async function repairSink(tx: Tx, name: string): Promise<void> {
  const sink = await findSink(tx, name);
  const isWebhook = sink.type === "webhook";
  if (!isReadable(sink)) await tx.update("sinks", "name", [{ name, generation: takeSerials(tx, 1, sink.generation) }]);
  const slice = storedSliceOf(sink);
  const entries =
    isWebhook && !slice && required(await tx.get<{ count: number }>`SELECT count(*) AS count FROM entry_contents`);
  const backfillLeft = (await (slice ? indexedPagesIn(tx, slice) : indexedPages(tx))) + (entries ? entries.count : 0);
  const backfill = { pagesAfter: 0, entriesAfter: 0, backfillLeft, backfillBeganAt: tx.now, partialSince: null };
  await tx.update("sinks", "name", [{ name, ...backfill, isSweepDue: isWebhook ? 0 : 1, retryAt: 0, ...NO_LEASE }]);
}

export async function backfillSink(tx: Tx, name: string): Promise<void> {
  await enable(tx, await findSink(tx, name));
  await repairSink(tx, name);
}

/** A null `since` replays all changes that are kept. The cursor never moves forward, which would skip changes. */
export async function replaySink(tx: Tx, name: string, since: number | null): Promise<void> {
  await enable(tx, await findSink(tx, name));
  const sink = await findSink(tx, name);
  if (since !== null) await checkCursor(tx, since);
  const cursor = Math.min(sink.cursor, since ?? (await readCounter(tx, "last_dropped_change")));
  await tx.update("sinks", "name", [{ name, cursor, retryAt: 0, ...NO_LEASE }]);
}

/** Returns how many updates will be sent again. */
export async function retryRefused(tx: Tx, name: string): Promise<number> {
  await enable(tx, await findSink(tx, name));
  await tx.update("sinks", "name", [{ name, retryAt: 0, ...NO_LEASE }]);
  return tx.runAndCount`UPDATE refused_updates SET is_due = 1 WHERE sink = ${name} AND is_refusal = 1`;
}

/** The log is not kept for a disabled webhook. If changes that it missed have been dropped, it gets a backfill. */
async function enable(tx: Tx, { name, cursor, isDisabled }: SinkRow): Promise<void> {
  if (!isDisabled) return;
  const dropped = await readCounter(tx, "last_dropped_change");
  await tx.update("sinks", "name", [{ name, isDisabled: 0, cursor: Math.max(cursor, dropped), ...HEALTHY }]);
  if (cursor < dropped) await repairSink(tx, name);
}

export async function refusedAfter(tx: Tx, name: string, afterId: string, limit: number): Promise<RefusedUpdate[]> {
  await findSink(tx, name);
  const rows = await tx.all<{ id: string; change: string; reason: string; at: number }>`
    SELECT * FROM refused_updates WHERE sink = ${name} AND is_refusal = 1 AND id > ${afterId} ORDER BY id LIMIT ${limit}`;
  return rows.map(({ id, change, reason, at }) => {
    const { type, url }: PendingChange = JSON.parse(change);
    return { id, type, url, at: isoTime(at), reason };
  });
}

export async function findSink(tx: Tx, name: string): Promise<SinkRow> {
  const sink = await tx.get<SinkRow>`SELECT * FROM sinks WHERE name = ${name}`;
  if (!sink) throw new FreshetError("not-found", `There is no sink named ${name}.`);
  return sink;
}
