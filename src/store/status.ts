import { groupBy } from "../core/collections.ts";
import { isoTime } from "../core/duration.ts";
import type { Status } from "../core/records.ts";
import { readCounter } from "./counters.ts";
import type { Tx } from "./sql.ts";
import { type TallyRow, toTally } from "./tallies.ts";
import type { WorkerRow } from "./workers.ts";

export async function status(tx: Tx): Promise<Status> {
  const tallies = await tx.all<TallyRow>`SELECT * FROM tallies`;
  const talliesBySite = groupBy(tallies, ({ siteId }) => siteId);
  const sites = await tx.all<{ id: number; root: string; passStartedAt: number | null; passFinishedAt: number | null }>`
    SELECT id, root, pass_started_at, pass_finished_at FROM sites ORDER BY root`;
  const hosts = await tx.all<{ name: string; lastError: string | null; blockedUntil: number }>`
    SELECT name, last_error, blocked_until FROM hosts WHERE failures > 0 OR blocked_until > ${tx.now}
    UNION ALL
    SELECT '*.' || name, 'several of its hosts asked for a pause', blocked_until FROM domains WHERE blocked_until > ${tx.now}
    ORDER BY 3 DESC, 1 LIMIT 100`;
  const workers = await tx.all<WorkerRow & { leases: number }>`
    SELECT w.*, (SELECT count(*) FROM hosts WHERE worker_id = w.id) AS leases
    FROM workers w WHERE expires_at > ${tx.now} ORDER BY id`;

  return {
    ...toTally(tallies),
    sites: sites.map(({ id, root, passStartedAt, passFinishedAt }) => ({
      url: root,
      ...toTally(talliesBySite.get(id) ?? []),
      pass: passStartedAt === null ? null : { startedAt: isoTime(passStartedAt), finishedAt: isoTime(passFinishedAt) },
    })),
    hosts: hosts.map(({ name, lastError, blockedUntil }) => ({
      host: name,
      error: lastError,
      pausedUntil: blockedUntil > tx.now ? isoTime(blockedUntil) : null,
    })),
    workers: workers.map(({ id, machine, pid, startedAt, leases }) => ({
      id,
      machine,
      pid,
      startedAt: isoTime(startedAt),
      leases,
    })),
    cursor: await readCounter(tx, "last_change"),
  };
}
