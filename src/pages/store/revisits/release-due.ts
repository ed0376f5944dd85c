// Moves due pages from the schedule to the frontier, as fast as each pool's token bucket allows.

import { DAY } from "../../../core/duration.ts";
import type { Plan } from "../../../core/plan.ts";
import { loadPlan } from "../../../db/plan.ts";
import { sql, type Tx } from "../../../db/sql.ts";
import { together } from "../../../db/together.ts";
import { StoredSites } from "../../../sites/index.ts";
import { boostOf } from "../../policy/importance/weights.ts";
import { type Lane, scaledDayMs } from "../../policy/revisits/lanes.ts";
import { DUE_TOLERANCE } from "../../policy/revisits/next-visit.ts";
import {
  borrow,
  borrowingLimit,
  isNearlyDue,
  refill,
  spareVisits,
  spend,
  spendEarly,
  workerBurstMs,
} from "../../policy/revisits/token-bucket.ts";
import { candidatesPerEnd, type DuePage, deadlineOf, mostUrgent } from "../../policy/revisits/urgency.ts";
import { refusalOf } from "../../policy/urls/admission.ts";
import { priorityOf } from "../../policy/urls/priority.ts";
import { UrlBatch } from "../urls/url-batch.ts";
import { READY_BY_PRIORITY, type UrlRow } from "../urls/url-rows.ts";
import type { PoolRow } from "./budget-pools.ts";

/** A one-off run, as opposed to a worker. It may spend up to a day's saved budget. */
interface OneOffRun {
  siteIds: number[];
  dueBy: number;
}

interface Due extends DuePage {
  urlId: number;
  lane: Lane;
  stalingPerDay?: number;
}

const RELEASE_BATCH_SIZE = 2000;
const DUE = sql`SELECT url_id, lane, due_at, due_why, staling_per_day, due_at - tried_at AS wait_ms FROM pages`;

/** Returns how many pages were taken off the schedule. */
export async function releaseDue(tx: Tx, run: OneOffRun | null): Promise<number> {
  const dueBy = run?.dueBy ?? tx.now;
  const pools = await tx.all<PoolRow>`
    SELECT * FROM pools WHERE EXISTS (
      SELECT 1 FROM pages WHERE pool = pools.id AND lane IN ('fresh', 'deep') AND due_at <= ${dueBy})`;
  if (pools.length === 0) return 0;

  const plan = await loadPlan(tx);
  const burstMs = run ? DAY : workerBurstMs(plan);
  // Pages that a run leaves must wait for the next run, perhaps a day away, so judge urgency as of half a day ahead.
  const urgencyAt = run ? tx.now + scaledDayMs(plan) / 2 : tx.now;
  let released = 0;
  for (const { id, perDay, pacer: saved } of pools) {
    const allowed = refill(saved ? JSON.parse(saved) : null, { budgetPerDay: perDay, burstMs, now: tx.now });
    // Visits for signals go first. A worker borrows tokens for them. A run cannot borrow, and gives
    // them up to half of its tokens.
    const forSignals = run
      ? Math.ceil(allowed.visits / 2)
      : borrowingLimit(allowed.bucket, { budgetPerDay: perDay, burstMs, dayMs: scaledDayMs(plan) });
    const signalled = await dueBySignal(
      tx,
      id,
      dueBy,
      run?.siteIds ?? null,
      Math.min(forSignals, RELEASE_BATCH_SIZE - released),
    );
    const queued = signalled.length > 0 ? await enqueue(tx, signalled, plan, { isInOrder: true }) : 0;
    const bucket = run ? { ...allowed.bucket, tokens: allowed.bucket.tokens - queued } : borrow(allowed.bucket, queued);
    released += signalled.length;
    const visits = Math.min(Math.floor(bucket.tokens), RELEASE_BATCH_SIZE - released);
    if (visits === 0 && signalled.length === 0) continue;
    // Reading one more than can be visited shows whether the lane has a backlog.
    const [deep, fresh] = await together([
      dueIn(tx, id, "deep", run, visits + 1),
      freshCandidates(tx, id, run, candidatesPerEnd(visits)),
    ]);
    const spent = spend(bucket, { deep: deep.length, fresh: fresh.length }, visits);
    const chosen = [...deep.slice(0, spent.deep), ...mostUrgent(fresh, spent.fresh, urgencyAt, plan)];
    const unspent = chosen.length - (await enqueue(tx, chosen, plan));
    await tx.run`UPDATE pools SET pacer = ${JSON.stringify({ ...spent.bucket, tokens: spent.bucket.tokens + unspent })} WHERE id = ${id}`;
    released += chosen.length;
  }
  return released;
}

/**
 * For a one-off run: makes pages due that nearly are. A daily run starts slightly before the pages from the last run
 * are a day old, and would otherwise visit them only every other day.
 */
export async function advanceNearlyDue(tx: Tx, siteIds: number[]): Promise<void> {
  const dayMs = Math.ceil(scaledDayMs(await loadPlan(tx)));
  const soonAt = tx.now + Math.ceil(dayMs / 48);
  await tx.run`
    UPDATE pages SET due_at = ${tx.now}
    WHERE pool IN (SELECT id FROM pools) AND lane = 'fresh' AND due_at > ${tx.now}
      AND due_at <= ${soonAt + Math.ceil(DUE_TOLERANCE * dayMs)} AND tried_at <= ${soonAt - dayMs}
      AND due_why = 'pace' AND due_at - tried_at >= ${dayMs} AND site_id IN ${siteIds}`;
}

/** Spends tokens that a worker would otherwise lose on the pages that are due next. Returns how many it queued. */
export async function releaseEarly(tx: Tx): Promise<number> {
  const plan = await loadPlan(tx);
  let released = 0;
  for (const pool of await tx.all<PoolRow>`SELECT * FROM pools WHERE is_ceiling = 0`) {
    const options = { budgetPerDay: pool.perDay, burstMs: workerBurstMs(plan), now: tx.now };
    const { bucket } = refill(JSON.parse(pool.pacer ?? "null"), options);
    const spare = Math.min(spareVisits(bucket, pool.perDay, plan), RELEASE_BATCH_SIZE - released);
    if (spare === 0) continue;
    const next = await tx.all<Due & { watchMs: number | null }>`
      SELECT url_id, lane, due_at, due_why, staling_per_day, watch_ms, due_at - tried_at AS wait_ms FROM pages
      WHERE pool = ${pool.id} AND lane = 'fresh' AND due_at IS NOT NULL ORDER BY due_at LIMIT ${candidatesPerEnd(spare)}`;
    const early = next.filter(
      (page) => page.dueWhy === "pace" && page.watchMs === null && isNearlyDue(page, tx.now, plan),
    );
    if (early.length === 0) continue;
    const queued = await enqueue(tx, early.slice(0, spare), plan);
    await tx.run`UPDATE pools SET pacer = ${JSON.stringify(spendEarly(bucket, queued, pool.perDay))} WHERE id = ${pool.id}`;
    released += queued;
  }
  return released;
}

/** The oldest and the newest pages of the fresh lane's backlog. See `candidatesPerEnd`. */
async function freshCandidates(tx: Tx, pool: number, run: OneOffRun | null, perEnd: number): Promise<Due[]> {
  const oldest = await dueIn(tx, pool, "fresh", run, perEnd);
  if (oldest.length < perEnd) return oldest;
  const newest = await tx.all<Due>`
    ${DUE} WHERE pool = ${pool} AND lane = 'fresh' AND due_at <= ${run?.dueBy ?? tx.now}
      AND (${run ? 1 : 0} = 0 OR site_id IN ${run?.siteIds ?? []})
    ORDER BY due_at DESC LIMIT ${perEnd}`;
  return [...new Map([...oldest, ...newest].map((page) => [page.urlId, page])).values()];
}

function dueIn(tx: Tx, pool: number, lane: Lane, run: OneOffRun | null, limit: number): Promise<Due[]> {
  return tx.all`
    ${DUE} WHERE pool = ${pool} AND lane = ${lane} AND due_at <= ${run?.dueBy ?? tx.now}
      AND (${run ? 1 : 0} = 0 OR site_id IN ${run?.siteIds ?? []})
    ORDER BY due_at LIMIT ${limit}`;
}

/** Returns how many pages it queued. The others were already queued, are now out of scope, or have a paused host. */
async function enqueue(tx: Tx, due: Due[], plan: Plan, { isInOrder = false } = {}): Promise<number> {
  const { minMs, deepMs } = plan;
  const ids = due.map(({ urlId }) => urlId);
  const batch = new UrlBatch(tx);
  const rows = await batch.load(ids);
  const [sites, pausedUntil] = await together([new StoredSites(tx).loadFor(rows), pausedQueues(tx, rows, minMs)]);
  const postponed: { urlId: number; dueAt: number }[] = [];
  let queued = 0;
  for (const page of due) {
    const { urlId, lane } = page;
    const row = batch.withId(urlId);
    const site = row && (row.kind === "page" ? sites.ownerOf(row.url) : sites.get(row.siteId));
    if (!row || row.readyAt !== null || refusalOf(row, site)) continue;
    const dueAt = pausedUntil.get(row.queueId ?? 0);
    if (dueAt !== undefined) {
      postponed.push({ urlId, dueAt });
      continue;
    }
    // A host may be too slow for all its due pages. A past `readyAt` orders the fresh ones by deadline, so that a news
    // ticker does not wait behind weekly pages. `nextQueuedUrls` alternates them with the deep crawl.
    const deadlineMs = isInOrder ? queued : deadlineOf(page, plan);
    const readyAt = lane === "deep" ? READY_BY_PRIORITY : Math.max(1, tx.now - Math.max(0, deepMs - deadlineMs));
    batch.edit(row, { readyAt, attempts: 0, priority: priorityOf(row, boostOf(row.url, site?.settings)) });
    queued++;
  }
  await tx.run`UPDATE pages SET due_at = NULL WHERE url_id IN ${ids}`;
  await tx.update("pages", "urlId", postponed);
  await batch.save();
  return queued;
}

/**
 * When each paused or failing queue resumes. Due pages must not pile up there, to be fetched all at once on recovery.
 */
async function pausedQueues(tx: Tx, rows: UrlRow[], minMs: number): Promise<Map<number, number>> {
  const queues = await tx.all<{ id: number; readyAt: number; blockedUntil: number }>`
    SELECT q.id, h.ready_at, h.blocked_until FROM queues q JOIN hosts h ON h.id = q.host_id
    WHERE q.id IN ${[...new Set(rows.flatMap(({ queueId }) => queueId ?? []))]}
      AND (h.blocked_until > ${tx.now + minMs} OR (h.failures > 0 AND h.ready_at > ${tx.now + minMs}))`;
  return new Map(queues.map(({ id, readyAt, blockedUntil }) => [id, Math.max(readyAt, blockedUntil)]));
}

/** Due polls of signals, and visits that a signal has triggered. A backlog must not delay these. */
function dueBySignal(tx: Tx, pool: number, dueBy: number, siteIds: number[] | null, limit: number): Promise<Due[]> {
  return tx.all`
    SELECT url_id, lane, due_at, due_at - tried_at AS wait_ms FROM pages
    WHERE pool = ${pool} AND due_at IS NOT NULL AND (due_why IN ('deploy', 'sitemap') OR watch_ms IS NOT NULL)
      AND due_at <= ${dueBy} AND (${siteIds ? 1 : 0} = 0 OR site_id IN ${siteIds ?? []})
    ORDER BY due_at LIMIT ${limit}`;
}
