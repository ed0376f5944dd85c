// The frontier's part in settling results: it checks that their leases are still valid, and saves their hosts' health.
import type { Tx } from "../../db/sql.ts";
import type { SiteLookup } from "../../sites/index.ts";
import type { LeaseReport } from "../records.ts";
import { type HostRow, isHeldBy, isPausedByRequest, loadHosts, saveHealth } from "./hosts.ts";

export interface HeldReport<Report> {
  report: Report;
  host: HostRow;
}

/** Splits reports by whether their leases are still held. The results of a lapsed lease must be dropped. */
export async function checkLeases<Report extends LeaseReport>(
  tx: Tx,
  reports: Report[],
): Promise<{ held: HeldReport<Report>[]; lapsed: Report[] }> {
  const hosts = await loadHosts(
    tx,
    reports.map(({ lease }) => lease.hostId),
  );
  const held: HeldReport<Report>[] = [];
  const lapsed: Report[] = [];
  for (const report of reports) {
    const host = hosts.get(report.lease.hostId);
    if (isHeldBy(host, report.lease)) held.push({ report, host });
    else lapsed.push(report);
  }
  return { held, lapsed };
}

/** Saves the hosts' health, and returns the ids of those whose turns must stop. */
export async function saveHosts(
  tx: Tx,
  sites: SiteLookup,
  { held, lapsed }: { held: HeldReport<LeaseReport>[]; lapsed: LeaseReport[] },
): Promise<number[]> {
  const halted = lapsed.map(({ lease }) => lease.hostId);
  // A pause that the host asked for holds even if the lease has lapsed.
  for (const { lease, health } of lapsed.filter(({ health }) => health.blockedUntil > tx.now)) {
    await tx.run`UPDATE hosts SET blocked_until = ${health.blockedUntil} WHERE id = ${lease.hostId} AND blocked_until < ${health.blockedUntil}`;
  }
  halted.push(...(await saveHealth(tx, held)));
  for (const { report, host } of held) {
    const { siteId } = report.lease;
    const isServed = siteId === null || sites.get(siteId)?.paused === false;
    if (!isServed || isPausedByRequest(host, tx.now)) halted.push(host.id);
  }
  return halted;
}
