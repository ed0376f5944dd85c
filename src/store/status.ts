import { sum } from "../core/collections.ts";
import { isoTime } from "../core/duration.ts";
import type { Budget, Status } from "../core/records.ts";
import type { Plan } from "../policy/plan.ts";
import { budgetForDeepCrawl } from "../policy/revisit/budget.ts";
import { readCounter } from "./counters.ts";
import { loadPlan } from "./plan.ts";
import { measurePools } from "./schedule/pools.ts";
import { siteStatuses } from "./site-status.ts";
import type { Tx } from "./sql.ts";
import { type TallyRow, toTally } from "./tallies.ts";
import type { WorkerRow } from "./workers.ts";

export async function status(tx: Tx): Promise<Status> {
  const tallies =
    await tx.all<TallyRow>`SELECT * FROM tallies WHERE site_id IN (SELECT id FROM sites WHERE state <> 'removed')`;
  const plan = await loadPlan(tx);
  const { overall, bySite } = await budgets(tx, plan);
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
    sites: await siteStatuses(tx, plan, tallies, bySite),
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
    budget: overall,
    minIntervalMs: plan.minMs,
    deepIntervalMs: plan.deepMs,
    cursor: await readCounter(tx, "last_change"),
  };
}

async function budgets(tx: Tx, plan: Plan): Promise<{ overall: Budget; bySite: Map<number, Budget> }> {
  const pools = await measurePools(tx);
  const bySite = new Map(
    pools.map(({ id, perDay, pages }) => [
      id,
      { perDay: Math.floor(perDay), neededPerDay: budgetForDeepCrawl(pages, plan) },
    ]),
  );
  // What sites ask for themselves is set aside first, whether it is too much for them or too little.
  const neededPerDay = sum(pools.map(({ asked, pages }) => asked ?? budgetForDeepCrawl(pages, plan)));
  return {
    overall: { perDay: Math.round(sum(pools.map(({ perDay }) => perDay))), neededPerDay: Math.ceil(neededPerDay) },
    bySite,
  };
}
