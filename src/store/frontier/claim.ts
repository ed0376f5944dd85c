import type { Claimed } from "../../core/work.ts";
import { loadSites } from "../sites.ts";
import { required, sql, type Tx } from "../sql.ts";
import { availableAt, callSuccessors, healthOf, loadHosts } from "./hosts.ts";
import { hostLine, RECHECK_MS, standInLine } from "./queues.ts";

export interface Claims {
  claimed: Claimed[];
  /** When to ask again. Null if this worker's sites have nothing queued, but on hosts that it has given up on. */
  nextAt: number | null;
}

export interface QueueRow {
  id: number;
  siteId: number;
  hostId: number;
  readyAt: number;
  waitingSince: number | null;
}

/** Of queue `q`, for worker `w`. */
export const IS_SERVED = sql`
  (w.all_sites = 1 OR EXISTS (SELECT 1 FROM worker_sites s WHERE s.worker_id = w.id AND s.site_id = q.site_id))
  AND EXISTS (SELECT 1 FROM sites WHERE id = q.site_id AND state = 'active')`;

/** Leases up to `limit` hosts. The queue that has been ready longest goes first, which is what makes turns fair. */
export async function claim(tx: Tx, workerId: number, limit: number, leastPauseMs: number): Promise<Claims> {
  const sites = await loadSites(tx);
  const queues = await nextQueues(tx, workerId, tx.now, limit);
  const hosts = await loadHosts(
    tx,
    queues.map(({ hostId }) => hostId),
  );

  const claimed: Claimed[] = [];
  for (const queue of queues) {
    const host = required(hosts.get(queue.hostId));
    if (host.workerId !== null) {
      await standInLine(tx, queue.id, hostLine(host.id));
    } else if (availableAt(host) > tx.now) {
      await tx.run`UPDATE queues SET ready_at = ${availableAt(host)}, waiting_for = NULL WHERE id = ${queue.id}`;
      if (queue.waitingSince !== null) await callSuccessors(tx, host);
    } else {
      Object.assign(host, { workerId, epoch: host.epoch + 1 });
      await tx.run`
        UPDATE hosts SET worker_id = ${workerId}, epoch = ${host.epoch},
          pause_ms = CASE WHEN pause_ms > 0 THEN pause_ms ELSE ${leastPauseMs} END
        WHERE id = ${host.id}`;
      await tx.run`UPDATE queues SET ready_at = ${tx.now + RECHECK_MS}, waiting_for = NULL WHERE id = ${queue.id}`;
      const { root, settings } = required(sites.get(queue.siteId));
      const lease = { hostId: host.id, epoch: host.epoch, queueId: queue.id, siteId: queue.siteId };
      claimed.push({ lease, host: host.name, health: healthOf(host), root, settings });
    }
  }
  const [next] = await nextQueues(tx, workerId, Number.MAX_SAFE_INTEGER, 1);
  return { claimed, nextAt: next?.readyAt ?? null };
}

function nextQueues(tx: Tx, workerId: number, until: number, limit: number): Promise<QueueRow[]> {
  return tx.all`
    SELECT q.* FROM queues q CROSS JOIN workers w CROSS JOIN hosts h
    WHERE q.ready_at <= ${until} AND w.id = ${workerId} AND ${IS_SERVED}
      AND h.id = q.host_id AND (h.abandoned_by IS NULL OR h.abandoned_by <> w.id)
    ORDER BY q.ready_at LIMIT ${limit}`;
}
