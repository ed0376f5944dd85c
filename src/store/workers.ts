import { required, type Tx } from "./sql.ts";

export interface WorkerRow {
  id: number;
  machine: string;
  pid: number;
  startedAt: number;
  expiresAt: number;
}

/** `siteIds` null serves every site, present and future. */
export async function joinAsWorker(
  tx: Tx,
  { machine, pid, leaseMs, siteIds }: { machine: string; pid: number; leaseMs: number; siteIds: number[] | null },
): Promise<number> {
  const { id } = required(
    await tx.get<{ id: number }>`
      INSERT INTO workers (machine, pid, all_sites, started_at, expires_at)
      VALUES (${machine}, ${pid}, ${siteIds ? 0 : 1}, ${tx.now}, ${tx.now + leaseMs}) RETURNING id`,
  );
  await tx.insert("worker_sites", siteIds?.map((siteId) => ({ workerId: id, siteId })) ?? []);
  return id;
}

/** Extends all of a worker's leases at once. False if it has been retired, and so has none. */
export async function renewWorker(tx: Tx, workerId: number, leaseMs: number): Promise<boolean> {
  return (await tx.run`UPDATE workers SET expires_at = ${tx.now + leaseMs} WHERE id = ${workerId}`) > 0;
}

export function listWorkers(tx: Tx): Promise<WorkerRow[]> {
  return tx.all`SELECT id, machine, pid, started_at, expires_at FROM workers ORDER BY id`;
}

/**
 * Voids the leases of these workers and of any that has expired. Each may have had a request in flight,
 * so its hosts first get their pause.
 */
export async function retireWorkers(tx: Tx, workerIds: number[]): Promise<void> {
  const retired = await tx.all<{ id: number }>`
    DELETE FROM workers WHERE id IN ${workerIds} OR expires_at < ${tx.now} RETURNING id`;
  if (retired.length === 0) return;
  const ids = retired.map(({ id }) => id);
  await tx.run`DELETE FROM worker_sites WHERE worker_id IN ${ids}`;
  await tx.run`
    UPDATE queues SET ready_at = ${tx.now}
    WHERE waiting_for IS NOT NULL OR host_id IN (SELECT id FROM hosts WHERE worker_id IN ${ids})`;
  await tx.run`
    UPDATE hosts SET worker_id = NULL, epoch = epoch + 1, slots = 0,
      ready_at = CASE WHEN ready_at > ${tx.now} + pause_ms THEN ready_at ELSE ${tx.now} + pause_ms END
    WHERE worker_id IN ${ids}`;
}

/** The oldest worker that serves every site looks after the store as a whole. */
export async function isSteward(tx: Tx, workerId: number): Promise<boolean> {
  const oldest = await tx.get<{ id: number }>`SELECT id FROM workers WHERE all_sites = 1 ORDER BY id LIMIT 1`;
  return oldest?.id === workerId;
}
