// The hosts that are shut out: by a block list, by the gate, or by the operator.

import { chunksOf } from "../../core/collections.ts";
import type { BlockList } from "../../core/screening.ts";
import { bareHost, namesAbove } from "../../policy/screening/names.ts";
import { raiseCounter } from "../counters.ts";
import type { Tx } from "../sql.ts";

export interface Bar {
  name: string;
  /** Null for a rejection. */
  list: string | null;
  taints: number;
}

const NAMES_AT_ONCE = 5000;

/** A list's entry covers all the hosts below it. The rejection of a submitted host covers that one alone. */
export async function barsOn(tx: Tx, hosts: string[]): Promise<Map<string, Bar>> {
  const listed = new Map<string, Bar>();
  const rejected = new Map<string, Bar & { source: string }>();
  for (const names of chunksOf([...new Set(hosts.flatMap(namesAbove))], NAMES_AT_ONCE)) {
    for (const bar of await tx.all<Bar>`SELECT name, list, 1 AS taints FROM blocked WHERE name IN ${names}`)
      listed.set(bar.name, bar);
    for (const bar of await tx.all<Bar & { source: string }>`
      SELECT name, NULL AS list, taints, source FROM screenings WHERE name IN ${names} AND is_barred = 1`)
      rejected.set(bar.name, bar);
  }
  const barOn = (host: string) =>
    namesAbove(host).flatMap((name) => {
      const rejection = rejected.get(name);
      return listed.get(name) ?? (rejection?.source === "link" || name === bareHost(host) ? (rejection ?? []) : []);
    })[0];
  return new Map(hosts.flatMap((host) => [barOn(host) ?? []].flat().map((bar) => [host, bar] as const)));
}

/** Replaces a list. With no names, it is gone. */
export async function saveBlockList(tx: Tx, list: string, names: string[]): Promise<void> {
  await tx.run`DELETE FROM blocked WHERE list = ${list}`;
  for (const some of chunksOf(names.toSorted(), NAMES_AT_ONCE))
    await tx.insert(
      "blocked",
      some.map((name) => ({ name, list })),
      "ON CONFLICT DO NOTHING",
    );
  await raiseCounter(tx, "bars_version", 1);
}

export function listBlockLists(tx: Tx): Promise<BlockList[]> {
  return tx.all`SELECT list AS name, count(*) AS domains FROM blocked GROUP BY list ORDER BY list`;
}
