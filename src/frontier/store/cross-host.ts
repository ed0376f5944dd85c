// Cross-host access. A page that is being rendered may need a script from another host, which may have nothing queued.
// Its worker leases that host by name, so that the host's politeness rules still apply.
import { providerOf } from "../../core/domain.ts";
import { SECOND } from "../../core/duration.ts";
import { locking, required, type Tx } from "../../db/sql.ts";
import { loadSites, mainSeedOf, ownerOf, type Site } from "../../sites/index.ts";
import type { ClaimedHost, QueueType } from "../records.ts";
import { availableAt, findHost, healthOf, isPausedByRequest, leaseHosts, siteSettingsForHosts } from "./hosts.ts";
import { crossHostResource, RECHECK_MS } from "./wait-lists.ts";
import { lockWorker } from "./workers.ts";

export interface CrossHostRequest {
  host: string;
  /** The queue of the page that needs the host. */
  queue: QueueType;
  /** The address that is wanted. If it belongs to a site, the turn keeps that site's pace. */
  url?: string;
}

/** `held` means that another turn has the host, so the caller should ask again soon. */
export type CrossHostLease<Granted = unknown> =
  ({ state: "granted"; claimed: ClaimedHost } & Granted) | { state: "held" } | ({ state: "pausing" } & HostPause);

export interface HostPause {
  until: number;
  /** The host or its domain asked for this pause. */
  isBlocked: boolean;
  /** Null if its last request went well. */
  lastError: string | null;
}

/**
 * The lease is granted this long before the host's pause ends. Otherwise the host's own queues could
 * always claim it first.
 */
const EARLY_MS = SECOND;
/** How long the host's own queues are held back. It is longer than the caller waits before asking again. */
const RESERVED_MS = SECOND;
const MAX_SITES_COMPARED = 20;

export async function leaseCrossHost(
  tx: Tx,
  workerId: number,
  { host: name, queue: { kind, payload, siteId }, url }: CrossHostRequest,
  minPauseMs: number,
): Promise<CrossHostLease> {
  if (!(await lockWorker(tx, workerId))) return { state: "held" };
  await tx.run`INSERT INTO hosts (name, domain) VALUES (${name}, ${providerOf(name)}) ON CONFLICT DO NOTHING`;
  await tx.get`SELECT 1 FROM hosts WHERE name = ${name} ${locking`FOR UPDATE`}`;
  const host = required(await findHost(tx, name));
  if (host.workerId !== null) {
    // The current holder yields after its batch, and the host's queues are held back for as long as the
    // caller keeps asking.
    await tx.run`
      UPDATE queues SET ready_at = ${tx.now + RESERVED_MS}, waiting_for = ${crossHostResource(host.id)}
      WHERE host_id = ${host.id} AND ready_at <= ${tx.now + RECHECK_MS}`;
    return { state: "held" };
  }
  const until = availableAt(host);
  const isBlocked = isPausedByRequest(host, tx.now);
  if (isBlocked || until > tx.now + EARLY_MS) return { state: "pausing", until, isBlocked, lastError: host.lastError };

  await leaseHosts(tx, [host.id], workerId, minPauseMs);
  await tx.run`UPDATE queues SET waiting_for = NULL WHERE host_id = ${host.id} AND waiting_for = ${crossHostResource(host.id)}`;
  const site =
    (url === undefined ? undefined : await ownerOf(tx, url)) ??
    (await siteCrawling(tx, host.id)) ??
    (await siteSettingsForHosts(tx, [name]))(name);
  const { root, settings } = site;
  // No queue is created: one for the page's site would count this host in that site's quota and status.
  const lease = { hostId: host.id, epoch: host.epoch + 1, queueId: null, kind, payload, siteId };
  const claimed = { lease, host: name, health: healthOf(host), root, seed: mainSeedOf(site), settings, isTrial: false };
  return { state: "granted", claimed };
}

/** Of the sites that have a queue on this host, the one with the longest saved delay. */
async function siteCrawling(tx: Tx, hostId: number): Promise<Site | undefined> {
  const queues = await tx.all<{ siteId: number }>`
    SELECT site_id FROM queues WHERE host_id = ${hostId} AND site_id IS NOT NULL ORDER BY id LIMIT ${MAX_SITES_COMPARED}`;
  const ids = queues.map(({ siteId }) => siteId);
  const sites = await loadSites(tx, ids);
  return ids
    .flatMap((id) => sites.get(id) ?? [])
    .sort((a, b) => (b.settings.delayMs ?? 0) - (a.settings.delayMs ?? 0))[0];
}
