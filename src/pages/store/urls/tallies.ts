// The `tallies` table counts each site's URLs by state and reason, so that status reports need not scan `urls`.
// `tally_totals` has its sums over all sites, so that they need not scan `tallies`.

import { getOrAdd } from "../../../core/collections.ts";
import type { Reason } from "../../../core/reasons.ts";
import { required, type Tx } from "../../../db/sql.ts";
import type { Tally, UrlState } from "../../records.ts";
import type { UrlRow } from "./url-rows.ts";

export interface TallyRow {
  siteId: number;
  state: UrlState | "queued";
  reason: Reason | "";
  count: number;
}

export type Total = Omit<TallyRow, "siteId">;

/** Once so many sessions have rows in `tally_totals`, they are added up. */
const MAX_SESSIONS = 50;

type Counted = Pick<UrlRow, "kind" | "siteId" | "state" | "reason" | "readyAt">;

/** One transaction's changes to the counts. */
export class TallyChanges {
  /** A transaction touches few combinations of state and reason, so a linear search is faster than building a key. */
  readonly #bySite = new Map<number, TallyRow[]>();

  count(row: Counted, by: number): void {
    if (row.kind !== "page") return;
    this.#add(row.siteId, row.state, row.reason ?? "", by);
    if (row.readyAt !== null) this.#add(row.siteId, "queued", "", by);
  }

  async save(tx: Tx): Promise<void> {
    const rows = [...this.#bySite.values()]
      .flat()
      .filter(({ count }) => count !== 0)
      .map((row) => ({ ...row, shard: tx.shard }));
    this.#bySite.clear();
    await tx.insert(
      "tallies",
      rows,
      "ON CONFLICT (site_id, state, reason, shard) DO UPDATE SET count = tallies.count + excluded.count",
    );
    await addToTotals(tx, rows);
  }

  #add(siteId: number, state: TallyRow["state"], reason: TallyRow["reason"], by: number): void {
    const rows = getOrAdd(this.#bySite, siteId, () => []);
    const row = rows.find((row) => row.state === state && row.reason === reason);
    if (row) row.count += by;
    else rows.push({ siteId, state, reason, count: by });
  }
}

async function addToTotals(tx: Tx, rows: Total[], sign: 1 | -1 = 1): Promise<void> {
  const totals = new Map<string, Total & { session: number }>();
  for (const { state, reason, count } of rows)
    getOrAdd(totals, `${state} ${reason}`, () => ({ session: tx.session, state, reason, count: 0 })).count +=
      sign * count;
  await tx.insert(
    "tally_totals",
    [...totals.values()],
    "ON CONFLICT (session, state, reason) DO UPDATE SET count = tally_totals.count + excluded.count",
  );
}

export async function compactTotals(tx: Tx): Promise<void> {
  const sessions = await tx.all`SELECT DISTINCT session FROM tally_totals`;
  if (sessions.length >= MAX_SESSIONS)
    await addToTotals(tx, await tx.all`DELETE FROM tally_totals RETURNING state, reason, count`);
}

export async function dropTallies(tx: Tx, siteId: number): Promise<void> {
  await addToTotals(tx, await tx.all`DELETE FROM tallies WHERE site_id = ${siteId} RETURNING state, reason, count`, -1);
}

/** The totals of all sites, except those that have been removed and are still being deleted. */
export function totalsOfAllSites(tx: Tx): Promise<Total[]> {
  return tx.all`
    SELECT state, reason, sum(count) AS count FROM (
      SELECT state, reason, count FROM tally_totals
      UNION ALL SELECT state, reason, -count FROM tallies
      WHERE site_id IN (SELECT id FROM sites WHERE state <> 'active' AND state = 'removed')
    ) counts GROUP BY state, reason`;
}

export function talliesOfSites(tx: Tx, siteIds: number[]): Promise<TallyRow[]> {
  return tx.all`
    SELECT site_id, state, reason, sum(count) AS count FROM tallies WHERE site_id IN ${siteIds}
    GROUP BY site_id, state, reason`;
}

/** Call this with rows that have been deleted from `urls`. */
export async function subtractFromTallies(tx: Tx, rows: Counted[]): Promise<void> {
  const tallies = new TallyChanges();
  for (const row of rows) tallies.count(row, -1);
  await tallies.save(tx);
}

/** The totals of the sites that a worker serves. */
export async function workerTally(tx: Tx, workerId: number): Promise<Tally> {
  if (await tx.get`SELECT 1 FROM workers WHERE id = ${workerId} AND all_sites = 1`)
    return toTally(await totalsOfAllSites(tx));
  return toTally(
    await tx.all<Total>`
      SELECT state, reason, sum(count) AS count FROM tallies
      WHERE site_id IN (SELECT site_id FROM worker_sites WHERE worker_id = ${workerId})
      GROUP BY state, reason`,
  );
}

export function toTally(rows: Total[]): Tally {
  const tally: Tally = { indexed: 0, queued: 0, skipped: {}, failed: {} };
  for (const { state, reason, count } of rows.toSorted((a, b) => b.count - a.count)) {
    if (state === "indexed" || state === "queued") tally[state] += count;
    if (reason === "" || count === 0) continue;
    const counts = state === "skipped" ? tally.skipped : tally.failed;
    counts[reason] = (counts[reason] ?? 0) + count;
  }
  return tally;
}

export async function indexedPagesOf(tx: Tx, siteId: number): Promise<number> {
  return required(
    await tx.get<{ count: number }>`
      SELECT coalesce(sum(count), 0) AS count FROM tallies WHERE site_id = ${siteId} AND state = 'indexed'`,
  ).count;
}

export async function indexedPages(tx: Tx): Promise<number> {
  return required(
    await tx.get<{ count: number }>`SELECT coalesce(sum(count), 0) AS count FROM tally_totals WHERE state = 'indexed'`,
  ).count;
}
