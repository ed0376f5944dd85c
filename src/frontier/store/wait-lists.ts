// Wait lists. A queue that is ready may find its host leased, or all the request slots of its IP address taken. It then
// waits for that resource (`queues.waiting_for`), and is woken in order of arrival when a lease there ends.
import { SECOND } from "../../core/duration.ts";
import type { Tx } from "../../db/sql.ts";

/**
 * A leased or waiting queue is normally woken when a lease ends. It is checked after this long anyway, in
 * case that is missed.
 */
export const RECHECK_MS = 30 * SECOND;

/**
 * `resource` is an IP address, or `hostResource(id)`. A queue that was woken but found it taken keeps its
 * place in the list.
 */
export async function addToWaitList(tx: Tx, queueId: number, resource: string): Promise<void> {
  await tx.run`
    UPDATE queues SET ready_at = ${tx.now + RECHECK_MS}, waiting_for = ${resource},
      waiting_since = coalesce(waiting_since, ${tx.now})
    WHERE id = ${queueId}`;
}

export function hostResource(hostId: number): string {
  return `host ${hostId}`;
}

/**
 * Marks the queues that are held back for cross-host access to their host. Nothing wakes them: they only wait a moment.
 */
export function crossHostResource(hostId: number): string {
  return `borrower of ${hostId}`;
}

export async function hasWaitingQueue(tx: Tx, resources: string[]): Promise<boolean> {
  return (await tx.get`SELECT 1 FROM queues WHERE waiting_for IN ${resources} LIMIT 1`) !== undefined;
}

/** For each resource, wakes that many of the queues that have waited longest for it. */
export async function wakeLongestWaiting(tx: Tx, counts: Map<string, number>): Promise<void> {
  // Most resources have no wait list, and one query finds those that do.
  const resources = counts.size > 2 ? await withWaitLists(tx, [...counts.keys()]) : counts.keys();
  for (const resource of resources) {
    await tx.run`
      UPDATE queues SET ready_at = ${tx.now}, waiting_for = NULL WHERE id IN (
        SELECT id FROM queues WHERE waiting_for = ${resource} ORDER BY waiting_since LIMIT ${counts.get(resource) ?? 0})`;
  }
}

async function withWaitLists(tx: Tx, resources: string[]): Promise<string[]> {
  const rows = await tx.all<{ waitingFor: string }>`
    SELECT DISTINCT waiting_for FROM queues WHERE waiting_for IN ${resources}`;
  return rows.map(({ waitingFor }) => waitingFor);
}
