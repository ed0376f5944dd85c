// The table `counters`: named numbers that all processes share, such as cursors, versions and running totals.
import { required, type Tx } from "./sql.ts";

type Counter =
  | "sites_version"
  | "last_change"
  | "last_searchable_change"
  | "last_search_serial"
  | "is_search_upgrading"
  | "importance_version"
  | "last_dropped_change"
  | "last_ranked_change"
  | "leapt_from"
  | "leapt_to"
  | "ranked_at"
  | "retimed_through"
  | "swept_through"
  | "lists_swept_through"
  | "last_screened_document"
  | "bars_version"
  | "linked_domains"
  | "sink_epoch"
  | "fetches"
  | "errors"
  | "deep_revisits"
  | "fresh_revisits";

export async function readCounter(tx: Tx, name: Counter): Promise<number> {
  return required(await tx.get<{ value: number }>`SELECT value FROM counters WHERE name = ${name}`).value;
}

/**
 * Locks a counter and returns it. At the start of a transaction, this keeps two processes from doing the same work,
 * which one of them would then have to roll back.
 */
export function lockCounter(tx: Tx, name: Counter): Promise<number> {
  return raiseCounter(tx, name, 0);
}

/** Returns the new value. */
export async function raiseCounter(tx: Tx, name: Counter, by: number): Promise<number> {
  return required(
    await tx.get<{ value: number }>`UPDATE counters SET value = value + ${by} WHERE name = ${name} RETURNING value`,
  ).value;
}

export async function setCounter(tx: Tx, name: Counter, value: number): Promise<void> {
  await tx.run`UPDATE counters SET value = ${value} WHERE name = ${name}`;
}
