// Claiming gives a worker leases on the hosts whose queues are ready.
//
// - A host has at most one lease, however many queues it has. Each new lease raises the host's epoch, which voids the
//   last.
// - The queue that has been ready longest goes first, so every queue gets its turn.
// - A queue's `ready_at` may be too early but is never too late. A queue whose host is busy joins that host's wait
//   list, and one whose host is pausing is put off until the pause ends.
// - On PostgreSQL, workers skip the rows that others are claiming, so they never wait for each other.
import { locking, required, sql, type Tx } from "../../db/sql.ts";
import { together } from "../../db/together.ts";
import { loadSites, mainSeedOf, type SkippedSite, sitesLackingCredentials } from "../../sites/index.ts";
import { fairShare } from "../policy/load-balancing.ts";
import type { ClaimedHost, QueueType } from "../records.ts";
import { availableAt, healthOf, leaseHosts, loadHosts, siteSettingsForHosts, wakeQueuesWaitingFor } from "./hosts.ts";
import { applyWakeups } from "./queues.ts";
import { addToWaitList, hostResource, RECHECK_MS } from "./wait-lists.ts";
import { lockWorker } from "./workers.ts";

interface ClaimResult {
  claimed: ClaimedHost[];
  /** When to claim again. Null if nothing is queued for this worker, except on hosts that it has given up on. */
  nextAt: number | null;
  /** The sites that this worker skips because it lacks their credentials. */
  skipped: SkippedSite[];
}

/** The regions and sites whose queues this worker leaves to other workers. */
interface Exclusions {
  regions: string[];
  siteIds: number[];
}

interface QueueRow extends QueueType {
  id: number;
  hostId: number;
  readyAt: number;
  waitingSince: number | null;
}

interface Peer {
  id: number;
  allSites: number;
  region: string | null;
  capacity: number;
}

/** Whether worker `w` serves queue `q`. No worker serves the queues of a paused or removed site. */
export const IS_SERVED = sql`
  (w.all_sites = 1 OR EXISTS (SELECT 1 FROM worker_sites s WHERE s.worker_id = w.id AND s.site_id = q.site_id)
    OR EXISTS (SELECT 1 FROM worker_queues o WHERE o.worker_id = w.id AND o.kind = q.kind AND o.payload = q.payload))
  AND (q.site_id IS NULL OR EXISTS (SELECT 1 FROM sites WHERE id = q.site_id AND state = 'active'))`;

/**
 * A worker claims more than its fair share only if a queue has been ready this long, which is longer than
 * its peers sleep.
 */
const WAIT_FOR_PEERS_MS = 1500;
const ASK_AGAIN_MS = { afterLeavingToPeers: 200, afterSkippingLocked: 15 };

/** Leases up to `limit` hosts. `signedInRoots` are the directories that this worker has credentials for. */
export async function claim(
  tx: Tx,
  workerId: number,
  limit: number,
  minPauseMs: number,
  signedInRoots: string[],
): Promise<ClaimResult> {
  const [peers, isRegistered, skipped] = await together([
    tx.all<Peer>`SELECT id, all_sites, region, capacity FROM workers WHERE expires_at > ${tx.now}`,
    lockWorker(tx, workerId),
    sitesLackingCredentials(tx, signedInRoots),
    applyWakeups(tx),
  ]);
  const self = peers.find(({ id }) => id === workerId);
  if (!self || !isRegistered) return { claimed: [], nextAt: tx.now + RECHECK_MS, skipped: [] };
  // A one-off run serves every region, since it cannot wait for other workers to do its work.
  const others = self.allSites ? peers.filter(({ allSites, region }) => allSites && region !== self.region) : [];
  const excluded = { regions: others.flatMap(({ region }) => region ?? []), siteIds: skipped.map(({ id }) => id) };

  const ready = await nextQueues(tx, workerId, excluded, tx.now, limit);
  const share = await shareOf(tx, self, peers, ready.length);
  const queues = ready.filter(({ readyAt }, index) => index < share || readyAt < tx.now - WAIT_FOR_PEERS_MS);
  const claimed = await leaseQueues(tx, self, queues, minPauseMs);
  if (queues.length < ready.length) return { claimed, skipped, nextAt: tx.now + ASK_AGAIN_MS.afterLeavingToPeers };
  if (ready.length === limit) return { claimed, skipped, nextAt: tx.now };

  const next = await nextReadyAt(tx, workerId, excluded);
  return {
    claimed,
    skipped,
    nextAt: next !== null && next <= tx.now && !tx.isAlone ? tx.now + ASK_AGAIN_MS.afterSkippingLocked : next,
  };
}

/** `CROSS JOIN` fixes the order in SQLite, so that it walks the index of ready queues and looks up the rest by key. */
const QUEUES = sql`queues q CROSS JOIN workers w CROSS JOIN hosts h LEFT JOIN sites t ON t.id = q.site_id`;
/**
 * Whether worker `w` may claim queue `q`: it has not given up on the host, and no one-off crawl is running on the site.
 * If workers took part in that crawl, its limits and summary would be wrong.
 */
const IS_CLAIMABLE = sql`
  h.id = q.host_id AND (h.abandoned_by IS NULL OR h.abandoned_by <> w.id)
  AND (w.all_sites = 0 OR NOT EXISTS (SELECT 1 FROM worker_sites WHERE site_id = q.site_id))`;
/** The region that should take the next turn: the one that the site is pinned to, or else the host's. */
const REGION = sql`coalesce(t.region, h.region, '')`;

function nextQueues(tx: Tx, workerId: number, excluded: Exclusions, until: number, limit: number): Promise<QueueRow[]> {
  return tx.all`
    SELECT q.* FROM ${QUEUES}
    WHERE q.ready_at <= ${until} AND w.id = ${workerId} AND ${IS_SERVED} AND ${IS_CLAIMABLE}
      AND NOT (${REGION} IN ${excluded.regions}) AND (q.site_id IS NULL OR NOT (q.site_id IN ${excluded.siteIds}))
    ORDER BY q.ready_at LIMIT ${limit} ${locking`FOR UPDATE OF q, h SKIP LOCKED`}`;
}

async function nextReadyAt(tx: Tx, workerId: number, excluded: Exclusions): Promise<number | null> {
  const next = await tx.get<{ readyAt: number | null }>`
    SELECT CASE WHEN EXISTS (SELECT 1 FROM wakeups) THEN ${tx.now} ELSE (
      SELECT q.ready_at FROM ${QUEUES}
      WHERE q.ready_at IS NOT NULL AND w.id = ${workerId} AND ${IS_SERVED} AND ${IS_CLAIMABLE}
        AND NOT (${REGION} IN ${excluded.regions}) AND (q.site_id IS NULL OR NOT (q.site_id IN ${excluded.siteIds}))
      ORDER BY q.ready_at LIMIT 1) END AS ready_at`;
  return required(next).readyAt;
}

async function shareOf(tx: Tx, self: Peer, peers: Peer[], ready: number): Promise<number> {
  const regionPeers = peers.filter(({ allSites, region }) => allSites && region === self.region);
  if (!self.allSites || regionPeers.length === 1 || ready === 0) return ready;
  const leases = await tx.all<{ workerId: number; count: number }>`
    SELECT worker_id, count(*) AS count FROM hosts WHERE worker_id IN ${regionPeers.map(({ id }) => id)} GROUP BY worker_id`;
  const loadOf = ({ id, capacity }: Peer) => ({
    capacity,
    leases: leases.find(({ workerId }) => workerId === id)?.count ?? 0,
  });
  return fairShare(loadOf(self), regionPeers.filter((peer) => peer !== self).map(loadOf), ready);
}

async function leaseQueues(
  tx: Tx,
  { id: workerId, region }: Peer,
  queues: QueueRow[],
  minPauseMs: number,
): Promise<ClaimedHost[]> {
  if (queues.length === 0) return [];
  const [siteIds, hostIds] = [queues.map(({ siteId }) => siteId), queues.map(({ hostId }) => hostId)];
  const [sites, hosts] = await together([loadSites(tx, siteIds), loadHosts(tx, hostIds)]);
  const siteless = queues.filter(({ siteId }) => !sites.get(siteId));
  const siteOfHost = await siteSettingsForHosts(
    tx,
    siteless.map(({ hostId }) => required(hosts.get(hostId)).name),
  );

  const claimed: ClaimedHost[] = [];
  for (const queue of queues) {
    const host = required(hosts.get(queue.hostId));
    if (host.workerId !== null) {
      await addToWaitList(tx, queue.id, hostResource(host.id));
    } else if (availableAt(host) > tx.now) {
      await tx.run`UPDATE queues SET ready_at = ${availableAt(host)}, waiting_for = NULL WHERE id = ${queue.id}`;
      if (queue.waitingSince !== null) await wakeQueuesWaitingFor(tx, [host]);
    } else {
      Object.assign(host, { workerId, epoch: host.epoch + 1 });
      const site = sites.get(queue.siteId) ?? siteOfHost(host.name);
      const { root, settings } = site;
      const { id: queueId, kind, payload, siteId } = queue;
      const lease = { hostId: host.id, epoch: host.epoch, queueId, kind, payload, siteId };
      const isTrial =
        settings.region === undefined && region !== null && host.region === region && host.homeRegion !== region;
      claimed.push({ lease, host: host.name, health: healthOf(host), root, seed: mainSeedOf(site), settings, isTrial });
    }
  }
  if (claimed.length === 0) return [];
  await leaseHosts(
    tx,
    claimed.map(({ lease }) => lease.hostId),
    workerId,
    minPauseMs,
  );
  await tx.run`
    UPDATE queues SET ready_at = ${tx.now + RECHECK_MS}, waiting_for = NULL
    WHERE id IN ${claimed.flatMap(({ lease }) => lease.queueId ?? [])}`;
  return claimed;
}
