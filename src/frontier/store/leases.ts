// What follows a claim: taking request slots on the host's IP address, checking the lease before each batch, and
// releasing it. Slots are taken and freed under the address's lock, so an address never has more than its limit.
import { required, type Tx } from "../../db/sql.ts";
import { together } from "../../db/together.ts";
import { afterTurn, nextRegion } from "../policy/regions.ts";
import type { Lease, LeaseRelease } from "../records.ts";
import {
  availableAt,
  type HostRow,
  isHeldBy,
  isPausedByRequest,
  loadHosts,
  loadHostsForUpdate,
  wakeQueuesWaitingFor,
} from "./hosts.ts";
import { firstReadyAtOf, lockQueues, type QueueKind } from "./queues.ts";
import { addToWaitList, crossHostResource, hasWaitingQueue, hostResource, wakeLongestWaiting } from "./wait-lists.ts";

interface SlotRequest {
  lease: Lease;
  /** The host's first IP address. */
  address: string;
  perHost: number;
  perAddress: number;
}

/** The latency that is recorded for a region which got no answer. */
const UNREACHABLE_MS = 5000;

/**
 * Returns how many requests the host may have in flight. If that is 0, its queue has joined the address's wait list.
 */
export async function takeAddressSlots(tx: Tx, { lease, address, perHost, perAddress }: SlotRequest): Promise<number> {
  await tx.lock([address]);
  const { queueId } = lease;
  const { used, hasWaitList, hasWaited } = required(
    await tx.get<{ used: number; hasWaitList: 1 | null; hasWaited: 1 | null }>`
      SELECT (SELECT coalesce(sum(slots), 0) FROM hosts WHERE address = ${address} AND slots > 0 AND id <> ${lease.hostId}) AS used,
        (SELECT 1 FROM queues WHERE waiting_for = ${address} LIMIT 1) AS has_wait_list,
        (SELECT 1 FROM queues WHERE id = ${queueId} AND waiting_since IS NOT NULL) AS has_waited`,
  );
  const free = Math.max(0, Math.max(perAddress, perHost) - used);
  const slots = Math.min(perHost, free);
  const isHeld = await tx.runAndCount`
    UPDATE hosts SET address = ${address}, slots = ${slots}
    WHERE id = ${lease.hostId} AND epoch = ${lease.epoch} AND worker_id IS NOT NULL`;
  if (!isHeld) return 0;
  if (queueId !== null) {
    if (slots === 0) await addToWaitList(tx, queueId, address);
    else if (hasWaited) await tx.run`UPDATE queues SET waiting_since = NULL WHERE id = ${queueId}`;
  }
  if (free > slots && hasWaitList) await wakeLongestWaiting(tx, new Map([[address, 1]]));
  return slots;
}

/** Ends leases whose last reports have been settled. */
export async function release(tx: Tx, kinds: QueueKind[], releases: LeaseRelease[]): Promise<void> {
  const leases = releases.map(({ lease }) => lease);
  const [hostIds, queueIds] = [leases.map(({ hostId }) => hostId), leases.flatMap(({ queueId }) => queueId ?? [])];
  await tx.lock(releases.flatMap(({ address }) => address ?? []));
  // These run in this order, so the rows are locked before the work is looked at.
  const [hosts, waitingIds, workers, firstReadyAts] = await together([
    loadHostsForUpdate(tx, hostIds),
    lockQueues(tx, queueIds),
    tx.all<WorkerRegion>`SELECT id, region FROM workers WHERE all_sites = 1 AND expires_at > ${tx.now} ORDER BY id`,
    together(leases.map((lease) => firstReadyAtOf(tx, kinds, lease))),
  ]);

  const held: HostRow[] = [];
  const freed = [];
  const rescheduled = [];
  for (const [index, { lease, givesUp, latencyMs }] of releases.entries()) {
    const host = hosts.get(lease.hostId);
    if (!isHeldBy(host, lease)) continue;
    held.push(host);
    const abandonedBy = givesUp ? host.workerId : null;
    freed.push({ id: host.id, abandonedBy, workerId: null, slots: 0, ...placementAfterTurn(host, workers, latencyMs) });
    const firstAt = firstReadyAts[index] ?? null;
    // One millisecond late, so that a queue which is woken from the wait list goes first.
    const readyAt = firstAt === null ? null : Math.max(firstAt, availableAt(host), tx.now) + 1;
    if (lease.queueId !== null && (readyAt === null || !waitingIds.has(lease.queueId)))
      rescheduled.push({ id: lease.queueId, readyAt });
  }
  await tx.update("queues", "id", rescheduled);
  await tx.update("hosts", "id", freed);
  await wakeQueuesWaitingFor(tx, held);
}

interface WorkerRegion {
  id: number;
  region: string | null;
}

function placementAfterTurn(
  host: HostRow,
  workers: WorkerRegion[],
  latencyMs: number | null,
): Pick<HostRow, "homeRegion" | "region" | "placement"> {
  const here = workers.find(({ id }) => id === host.workerId)?.region ?? null;
  // A region that gets no answer counts as far away, since the host may be blocking it.
  const ms = latencyMs ?? (host.failures > 0 ? UNREACHABLE_MS : null);
  if (here === null || ms === null)
    return { homeRegion: host.homeRegion, region: host.region, placement: host.placement };
  const placement = afterTurn(JSON.parse(host.placement ?? "null"), here, ms);
  const live = [...new Set(workers.flatMap(({ region }) => region ?? []))];
  return { homeRegion: placement.home, region: nextRegion(placement, live), placement: JSON.stringify(placement) };
}

export interface BatchRequest {
  lease: Lease;
  /** The host's first IP address. */
  address: string;
  /** True after the turn's first batch: the turn should then end if anything is waiting for the host or its address. */
  shouldYield: boolean;
  limit: number;
}

/**
 * The leased host, if the turn may take another batch. Null if the lease is void, the host or its domain is paused, or
 * the turn should yield.
 */
export async function hostToServe(tx: Tx, { lease, address, shouldYield }: BatchRequest): Promise<HostRow | null> {
  const [hosts, mustYield] = await together([
    loadHosts(tx, [lease.hostId]),
    shouldYield && hasWaitingQueue(tx, [address, hostResource(lease.hostId), crossHostResource(lease.hostId)]),
  ]);
  const host = hosts.get(lease.hostId);
  return isHeldBy(host, lease) && !isPausedByRequest(host, tx.now) && !mustYield ? host : null;
}
