import { isoTime } from "../core/duration.ts";
import type { Change } from "../core/records.ts";
import { raiseCounter } from "./counters.ts";
import type { Tx } from "./sql.ts";

export type NewChange = Pick<Change, "type" | "url" | "reason"> & { urlId: number };

/**
 * Call this last. The counter's lock makes transactions commit in the order of their cursors, so a reader
 * that has seen one cursor can never miss a lower one.
 */
export async function appendChanges(tx: Tx, changes: NewChange[]): Promise<void> {
  if (changes.length === 0) return;
  const first = (await raiseCounter(tx, "last_change", changes.length)) - changes.length + 1;
  await tx.insert(
    "changes",
    changes.map((change, index) => ({ cursor: first + index, at: tx.now, ...change })),
  );
}

export async function changesAfter(tx: Tx, cursor: number, limit: number): Promise<Change[]> {
  const rows = await tx.all<Omit<Change, "at"> & { at: number }>`
    SELECT cursor, type, url, at, reason FROM changes WHERE cursor > ${cursor} ORDER BY cursor LIMIT ${limit}`;
  return rows.map((row) => ({ ...row, at: isoTime(row.at) }));
}
