// Detects that the store was rolled back. A restore rolls a sink's row back with everything else, so nothing in the
// store shows that the destination is ahead. A search engine or folder therefore keeps a checkpoint: a number that the
// store raises before each delivery. If the destination's is higher than the store's, the store has lost history.

import { isLostCursor } from "../../changes/index.ts";
import type { Tx } from "../../db/sql.ts";
import { WRITE_ONLY_TYPES } from "../records.ts";
import type { SinkLease } from "./delivery.ts";
import { repairSink } from "./registry.ts";

/**
 * Returns the new checkpoint to write to the destination. `checkpoint` and `lastCursor` are the batch's. Null if the
 * lease is void, or the store has been rolled back since the batch was read.
 */
export async function raiseCheckpoint(
  tx: Tx,
  { name, epoch }: SinkLease,
  checkpoint: number,
  lastCursor: number,
): Promise<number | null> {
  if (await isLostCursor(tx, lastCursor)) return null;
  const raised = await tx.runAndCount`
    UPDATE sinks SET checkpoint = checkpoint + 1 WHERE name = ${name} AND epoch = ${epoch} AND checkpoint = ${checkpoint}`;
  return raised > 0 ? checkpoint + 1 : null;
}

/**
 * Backfills a sink whose destination is ahead of the store. Webhooks and modules cannot be read back, so they are backfilled
 * whenever any sink is ahead.
 */
export async function resynchronise(tx: Tx, name: string, found: number | null): Promise<void> {
  await tx.run`UPDATE sinks SET checkpoint = ${found ?? 0} WHERE name = ${name} AND checkpoint < ${found ?? 0}`;
  await markWriteOnlySinksRestored(tx);
  await tx.run`UPDATE sinks SET is_restored = 1 WHERE name = ${name} AND NOT (type IN ${[...WRITE_ONLY_TYPES]})`;
  await repairRestoredSinks(tx);
}

/** Skips those that began without a backfill: they want only new events, and keep no copy to correct. */
export async function markWriteOnlySinksRestored(tx: Tx): Promise<void> {
  await tx.run`UPDATE sinks SET is_restored = 1 WHERE type IN ${[...WRITE_ONLY_TYPES]} AND partial_since IS NULL`;
}

export async function repairRestoredSinks(tx: Tx): Promise<void> {
  const sinks = await tx.all<{ name: string }>`UPDATE sinks SET is_restored = 0 WHERE is_restored = 1 RETURNING name`;
  for (const { name } of sinks) await repairSink(tx, name);
}
