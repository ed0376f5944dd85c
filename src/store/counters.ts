import { required, type Tx } from "./sql.ts";

type Counter =
  | "sites_version"
  | "last_change"
  | "last_searchable_change"
  | "last_dropped_change"
  | "last_ranked_change"
  | "ranked_at"
  | "retimed_through";

export async function readCounter(tx: Tx, name: Counter): Promise<number> {
  return required(await tx.get<{ value: number }>`SELECT value FROM counters WHERE name = ${name}`).value;
}

/** Returns the new value. The row stays locked until the transaction ends. */
export async function raiseCounter(tx: Tx, name: Counter, by: number): Promise<number> {
  return required(
    await tx.get<{ value: number }>`UPDATE counters SET value = value + ${by} WHERE name = ${name} RETURNING value`,
  ).value;
}

export async function setCounter(tx: Tx, name: Counter, value: number): Promise<void> {
  await tx.run`UPDATE counters SET value = ${value} WHERE name = ${name}`;
}
