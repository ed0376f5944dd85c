// The table `workers`: which processes are running, which queues they serve, and which of them is the leader.
import { DAY } from "../../core/duration.ts";
import { raiseCounter } from "../../db/counters.ts";
import { locking, required, type Tx } from "../../db/sql.ts";
import { together } from "../../db/together.ts";
import type { ServedQueues } from "../records.ts";

interface WorkerRow {
  id: number;
  machine: string;
  pid: number;
  region: string | null;
  startedAt: number;
  expiresAt: number;
}

export interface WorkerDetails extends Pick<WorkerRow, "machine" | "pid" | "region"> {
  addresses: string[];
  capacity: number;
  leaseMs: number;
  /** Null serves every queue, present and future. */
  served: ServedQueues | null;
}

/** What a worker adds to the store's running totals. */
export type WorkerActivity = Record<"fetches" | "errors" | "deep_revisits" | "fresh_revisits", number>;

export async function joinAsWorker(tx: Tx, { addresses, leaseMs, served, ...rest }: WorkerDetails): Promise<number> {
  const worker = {
    ...rest,
    allSites: served ? 0 : 1,
    addresses: JSON.stringify(addresses),
    startedAt: tx.now,
    expiresAt: tx.now + leaseMs,
  };
  const { id } = required((await tx.insert<{ id: number }>("workers", [worker], "RETURNING id"))[0]);
  await noteEgress(tx, addresses);
  await serveSites(tx, id, served?.siteIds ?? []);
  await tx.insert("worker_queues", served?.others.map(({ kind, payload }) => ({ workerId: id, kind, payload })) ?? []);
  return id;
}

/** Extends all of a worker's leases at once. False if it has been retired, and so has none. */
export async function renewWorker(tx: Tx, workerId: number, leaseMs: number, pagesPerSecond: number): Promise<boolean> {
  const renewed = await tx.runAndCount`
    UPDATE workers SET expires_at = ${tx.now + leaseMs}, pages_per_second = ${pagesPerSecond} WHERE id = ${workerId}`;
  return renewed > 0;
}

/**
 * Locks the worker's row, so that it cannot be retired before the commit and leave leases that nobody holds. Returns
 * false if it has been retired already.
 */
export async function lockWorker(tx: Tx, workerId: number): Promise<boolean> {
  return (await tx.get`SELECT 1 FROM workers WHERE id = ${workerId} ${locking`FOR KEY SHARE`}`) !== undefined;
}

export async function addActivity(tx: Tx, activity: WorkerActivity): Promise<void> {
  const raised = Object.entries(activity).filter(([, amount]) => amount > 0);
  await together(raised.map(([name, amount]) => raiseCounter(tx, name as keyof WorkerActivity, amount)));
}

export function listWorkers(tx: Tx): Promise<WorkerRow[]> {
  return tx.all`SELECT id, machine, pid, region, started_at, expires_at FROM workers ORDER BY id`;
}

/**
 * Removes these workers and any that have expired, and voids their leases. A request may have been in flight, so each
 * of their hosts gets its usual pause first.
 */
export async function retireWorkers(tx: Tx, workerIds: number[]): Promise<void> {
  await tx.run`DELETE FROM workers WHERE id IN ${workerIds} OR expires_at < ${tx.now}`;
  await tx.run`DELETE FROM worker_sites WHERE worker_id NOT IN (SELECT id FROM workers)`;
  await tx.run`DELETE FROM worker_queues WHERE worker_id NOT IN (SELECT id FROM workers)`;
  const freed = await tx.all<{ id: number }>`
    UPDATE hosts SET worker_id = NULL, epoch = epoch + 1, slots = 0,
      ready_at = CASE WHEN ready_at > ${tx.now} + pause_ms THEN ready_at ELSE ${tx.now} + pause_ms END
    WHERE worker_id IS NOT NULL AND worker_id NOT IN (SELECT id FROM workers) RETURNING id`;
  if (freed.length === 0) return;
  await tx.run`UPDATE queues SET ready_at = ${tx.now} WHERE host_id IN ${freed.map(({ id }) => id)} OR waiting_for IS NOT NULL`;
}

/** The leader runs the jobs that concern the whole store. It is the oldest of the workers that serve every site. */
export async function isLeader(tx: Tx, workerId: number): Promise<boolean> {
  const oldest = await tx.get<{ id: number }>`SELECT id FROM workers WHERE all_sites = 1 ORDER BY id LIMIT 1`;
  return oldest?.id === workerId;
}

/** Whether a worker that serves all sites is running. */
export async function hasWorker(tx: Tx): Promise<boolean> {
  return (await tx.get`SELECT 1 FROM workers WHERE all_sites = 1 AND expires_at > ${tx.now} LIMIT 1`) !== undefined;
}

/** Adds sites to those of a run that serves only some. */
export async function serveSites(tx: Tx, workerId: number, siteIds: number[]): Promise<void> {
  await tx.insert(
    "worker_sites",
    siteIds.map((siteId) => ({ workerId, siteId })),
    "ON CONFLICT DO NOTHING",
  );
}

/** How long an outgoing address stays published. A webmaster may look it up days after seeing it in a log. */
const ADDRESS_LISTED_MS = 7 * DAY;

export async function noteEgress(tx: Tx, addresses: string[]): Promise<void> {
  await tx.upsert(
    "egress",
    "address",
    addresses.toSorted().map((address) => ({ address, seenAt: tx.now })),
  );
}

export async function egressAddresses(tx: Tx): Promise<string[]> {
  const rows = await tx.all<{
    address: string;
  }>`SELECT address FROM egress WHERE seen_at > ${tx.now - ADDRESS_LISTED_MS} ORDER BY address`;
  return rows.map(({ address }) => address);
}
