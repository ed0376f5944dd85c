// The table `hosts`: each host's lease and health.
import { recordLaterTime } from "../../db/clock-changes.ts";
import { locking, required, sql, type Tx } from "../../db/sql.ts";
import { lookUpSites, type Site } from "../../sites/index.ts";
import {
  domainPausedUntil,
  HOSTS_THAT_PAUSE_A_DOMAIN,
  nextRequestAt,
  THROTTLE_MEMORY_MS,
} from "../policy/politeness.ts";
import type { HostHealth, Lease, LeaseReport, ServedQueues } from "../records.ts";
import { hostResource, wakeLongestWaiting } from "./wait-lists.ts";

export interface HostRow extends HostHealth {
  id: number;
  name: string;
  domain: string | null;
  workerId: number | null;
  epoch: number;
  address: string | null;
  slots: number;
  goodAt: number;
  trust: string;
  homeRegion: string | null;
  region: string | null;
  placement: string | null;
  domainBlockedUntil: number;
}

const HOST_ROWS = sql`
  SELECT h.*, coalesce(d.blocked_until, 0) AS domain_blocked_until FROM hosts h LEFT JOIN domains d ON d.name = h.domain`;

/** The condition of the index `hosts_in_trouble`. A query that repeats it need not read every host. */
export const MAY_BE_IN_TROUBLE = sql`(failures > 0 OR blocked_until > 0 OR throttled_at IS NOT NULL)`;

export async function loadHosts(tx: Tx, ids: number[]): Promise<Map<number, HostRow>> {
  return new Map((await tx.all<HostRow>`${HOST_ROWS} WHERE h.id IN ${ids}`).map((host) => [host.id, host]));
}

/** As `loadHosts`, and locks their rows. */
export async function loadHostsForUpdate(tx: Tx, ids: number[]): Promise<Map<number, HostRow>> {
  const rows = await tx.all<HostRow>`${HOST_ROWS} WHERE h.id IN ${ids} ORDER BY h.id ${locking`FOR UPDATE OF h`}`;
  return new Map(rows.map((host) => [host.id, host]));
}

export function findHost(tx: Tx, name: string): Promise<HostRow | undefined> {
  return tx.get`${HOST_ROWS} WHERE h.name = ${name}`;
}

export async function leaseHosts(tx: Tx, ids: number[], workerId: number, minPauseMs: number): Promise<void> {
  await tx.run`
    UPDATE hosts SET worker_id = ${workerId}, epoch = epoch + 1,
      pause_ms = CASE WHEN pause_ms > 0 THEN pause_ms ELSE ${minPauseMs} END
    WHERE id IN ${ids}`;
}

/**
 * Gives the settings for a turn on one of these hosts that belongs to no site, such as a feed's. If the host is also a
 * site, its pace applies.
 */
export async function siteSettingsForHosts(
  tx: Tx,
  hosts: string[],
): Promise<(host: string) => Pick<Site, "root" | "seeds" | "settings">> {
  const rootsOf = (host: string) => [`https://${host}/`, `http://${host}/`] as const;
  const sites = await lookUpSites(tx, hosts.flatMap(rootsOf));
  return (host) => {
    const [root, plain] = rootsOf(host);
    return sites.ownerOf(root) ?? sites.ownerOf(plain) ?? { root, seeds: [], settings: {} };
  };
}

/**
 * Call it first in a transaction that changes how these hosts' results are recorded. Recording results writes the
 * host's row too, so one of the two transactions starts again and sees the other. All other hosts carry on.
 */
export async function lockHosts(tx: Tx, names: string[]): Promise<void> {
  if (!tx.isAlone && names.length > 0) await tx.run`UPDATE hosts SET epoch = epoch WHERE name IN ${names}`;
}

/** Whether the lease is still valid. */
export function isHeldBy(host: HostRow | undefined, lease: Lease): host is HostRow {
  return host !== undefined && host.workerId !== null && host.epoch === lease.epoch;
}

/** When the pauses of the host and of its domain are all over. */
export function availableAt(host: HostRow): number {
  return Math.max(nextRequestAt(host), host.domainBlockedUntil);
}

/** Whether the host or its domain has asked for a pause that is not yet over. */
export function isPausedByRequest(host: HostRow, now: number): boolean {
  return Math.max(host.blockedUntil, host.domainBlockedUntil) > now;
}

export function healthOf(host: HostHealth): HostHealth {
  const { responseMs, crawlDelayMs, readyAt, blockedUntil, throttledAt, failures, failingSince, lastError, timedAt } =
    host;
  return { responseMs, crawlDelayMs, readyAt, blockedUntil, throttledAt, failures, failingSince, lastError, timedAt };
}

/**
 * Saves the hosts' health. If one has throttled the crawler and that pauses its domain, returns the domain's leased
 * hosts.
 */
export async function saveHealth(tx: Tx, held: { host: HostRow; report: LeaseReport }[]): Promise<number[]> {
  // The process may not yet have seen that the clock was set back.
  await recordLaterTime(tx, Math.max(...held.map(({ report }) => report.health.timedAt)));
  const halted: number[] = [];
  const rows = [];
  for (const { host, report } of held) {
    const { throttledAt, blockedUntil } = report.health;
    const isNewlyThrottled = throttledAt !== null && throttledAt !== host.throttledAt;
    Object.assign(host, report.health, { blockedUntil: Math.max(host.blockedUntil, blockedUntil) });
    rows.push({ id: host.id, ...healthOf(host), pauseMs: report.pauseMs, goodAt: host.goodAt });
    if (!isNewlyThrottled || host.domain === null) continue;
    await tx.update("hosts", "id", rows.splice(0));
    halted.push(...(await pauseDomainIfThrottled(tx, host.domain, blockedUntil)));
  }
  await tx.update("hosts", "id", rows);
  return halted;
}

/** Pauses a domain if enough of its hosts have throttled the crawler, and then returns its leased hosts. */
async function pauseDomainIfThrottled(tx: Tx, domain: string, blockedUntil: number): Promise<number[]> {
  const { count } = required(
    await tx.get<{ count: number }>`
      SELECT count(*) AS count FROM hosts WHERE domain = ${domain} AND throttled_at > ${tx.now - THROTTLE_MEMORY_MS}`,
  );
  if (count < HOSTS_THAT_PAUSE_A_DOMAIN) return [];
  await tx.run`
    INSERT INTO domains (name, blocked_until) VALUES (${domain}, ${domainPausedUntil(count, blockedUntil, tx.now)})
    ON CONFLICT (name) DO UPDATE SET blocked_until = excluded.blocked_until
    WHERE excluded.blocked_until > domains.blocked_until`;
  const leased = await tx.all<{
    id: number;
  }>`SELECT id FROM hosts WHERE worker_id IS NOT NULL AND domain = ${domain}`;
  return leased.map(({ id }) => id);
}

/**
 * Wakes the next queues that wait for these hosts or for their IP addresses. Call it when leases end, and when a queue
 * that was woken cannot use its host after all.
 */
export async function wakeQueuesWaitingFor(tx: Tx, hosts: HostRow[]): Promise<void> {
  const freed = new Map<string, number>();
  for (const { id, address, slots, workerId } of hosts) {
    freed.set(hostResource(id), 1);
    if (address !== null && (slots > 0 || workerId === null))
      freed.set(address, (freed.get(address) ?? 0) + Math.max(1, slots));
  }
  await wakeLongestWaiting(tx, freed);
}

/**
 * Resets Freshet's own back-off for the hosts of these queues, since the operator may have fixed the server before
 * starting a new run. A pause that a host asked for stays.
 */
export async function resetBackOff(tx: Tx, { siteIds, others }: ServedQueues): Promise<void> {
  const queues = [await tx.all<{ id: number }>`SELECT id FROM queues WHERE site_id IN ${siteIds}`];
  for (const { kind, payload } of others)
    queues.push(await tx.all`SELECT id FROM queues WHERE site_id IS NULL AND kind = ${kind} AND payload = ${payload}`);
  const queueIds = queues.flat().map(({ id }) => id);
  await tx.run`
    UPDATE hosts SET failures = 0, failing_since = NULL,
      ready_at = CASE WHEN ready_at < ${tx.now} + pause_ms THEN ready_at ELSE ${tx.now} + pause_ms END
    WHERE failures > 0 AND worker_id IS NULL AND id IN (SELECT host_id FROM queues WHERE id IN ${queueIds})`;
  await tx.run`UPDATE queues SET ready_at = ${tx.now} WHERE id IN ${queueIds} AND ready_at > ${tx.now}`;
}
