import { isoTime } from "../core/duration.ts";
import { FreshetError } from "../core/errors.ts";
import type { Change } from "../core/records.ts";
import { raiseCounter, readCounter, setCounter } from "./counters.ts";
import { loadPlan } from "./plan.ts";
import type { Tx } from "./sql.ts";

export type NewChange = Pick<Change, "type" | "url" | "reason" | "cause"> & { urlId: number };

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

/** A null cursor reads from the oldest change that is kept. */
export async function changesAfter(tx: Tx, cursor: number | null, limit: number): Promise<Change[]> {
  const dropped = await readCounter(tx, "last_dropped_change");
  if (cursor !== null && cursor < dropped) {
    throw new FreshetError(
      "cursor-expired",
      `Cursor ${cursor} is too old: the changes up to ${dropped} have passed the log's retention. To catch up, ` +
        `replace your copy with "freshet export", and then follow from cursor ${await readCounter(tx, "last_change")}.`,
    );
  }
  const rows = await tx.all<Omit<Change, "at"> & { at: number }>`
    SELECT cursor, type, url, at, reason, cause FROM changes WHERE cursor > ${cursor ?? 0} ORDER BY cursor LIMIT ${limit}`;
  return rows.map((row) => ({ ...row, at: isoTime(row.at) }));
}

const DROPPED_AT_ONCE = 5000;

/** Drops some changes that have passed the retention, though none that search has yet to see. True if more may wait. */
export async function dropOldChanges(tx: Tx): Promise<boolean> {
  const keptFrom = tx.now - (await loadPlan(tx)).retentionMs;
  const oldest = await tx.all<{ cursor: number; at: number }>`
    SELECT cursor, at FROM changes WHERE cursor <= ${await readCounter(tx, "last_searchable_change")}
    ORDER BY cursor LIMIT ${DROPPED_AT_ONCE}`;
  const firstKept = oldest.findIndex(({ at }) => at >= keptFrom);
  const last = firstKept < 0 ? oldest.at(-1) : oldest[firstKept - 1];
  if (!last) return false;
  await tx.run`DELETE FROM changes WHERE cursor <= ${last.cursor}`;
  await setCounter(tx, "last_dropped_change", last.cursor);
  return firstKept < 0;
}
