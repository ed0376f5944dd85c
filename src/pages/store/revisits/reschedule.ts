import type { Intervals } from "../../../core/plan.ts";
import { readCounter, setCounter } from "../../../db/counters.ts";
import { sql, type Tx } from "../../../db/sql.ts";
import { StoredSites } from "../../../sites/index.ts";
import { poolOf } from "../../policy/revisits/budget.ts";
import { DEEP_WINDOW, isWorthRescheduling } from "../../policy/revisits/next-visit.ts";
import type { PageRow } from "../content/page-rows.ts";
import { RevisitScheduler, type TimingInputs, type UrlStatus, type VisitTiming } from "./revisit-scheduler.ts";
import { invalidateSchedule } from "./save-plan.ts";

export type Scheduled = TimingInputs &
  Pick<PageRow, "urlId" | "pool" | "lane" | "dueAt" | "dueWhy"> &
  UrlStatus & { readyAt: number | null };

export const SCHEDULED = sql`
  SELECT p.url_id, p.site_id, p.neighbourhood_id, p.evidence, p.changes_seen, p.importance, p.tried_at, p.tries, p.signal,
    p.watch_ms, p.pool, p.lane, p.due_at, p.due_why, u.url, u.state, u.reason, u.ready_at
  FROM pages p JOIN urls u ON u.id = p.url_id`;

const RESCHEDULE_BATCH_SIZE = 2000;
const NOT_RESCHEDULING = -1;

/** Recomputes these pages' due times from the current thresholds and neighbourhood statistics. */
export async function reschedule(tx: Tx, pages: Scheduled[]): Promise<void> {
  const sites = new StoredSites(tx);
  const scheduler = await RevisitScheduler.load(tx, sites, pages);
  const moved = pages.flatMap((page) => {
    // The page is in the frontier, and will be scheduled after its visit.
    if (page.dueAt === null && page.readyAt !== null) return [];
    const timing = mergeTiming(page, scheduler.timingOf(page, page, poolOf(sites.get(page.siteId))), scheduler.plan);
    const isSame =
      timing.lane === page.lane &&
      timing.pool === page.pool &&
      !isWorthRescheduling(page.dueAt ?? 0, timing.dueAt, page.triedAt);
    return isSame ? [] : { urlId: page.urlId, ...timing };
  });
  await tx.update("pages", "urlId", moved);
}

/**
 * Keeps a hint's due time if it is the earlier one. A retry keeps its back-off, unless the deep interval has shrunk.
 */
function mergeTiming(
  { dueAt, dueWhy, lane, triedAt }: Scheduled,
  byChangeRate: VisitTiming,
  { deepMs }: Intervals,
): VisitTiming & Pick<PageRow, "dueWhy"> {
  if (dueAt === null || dueWhy === "pace") return { ...byChangeRate, dueWhy: "pace" };
  if (dueWhy === "retry")
    return { ...byChangeRate, lane, dueWhy, dueAt: Math.min(dueAt, triedAt + Math.ceil(DEEP_WINDOW.from * deepMs)) };
  // A change announced by a sitemap keeps its priority over a backlog, even if the page was due anyway.
  if (dueWhy === "sitemap") return { ...byChangeRate, lane, dueWhy, dueAt: Math.min(dueAt, byChangeRate.dueAt) };
  return dueAt <= byChangeRate.dueAt ? { ...byChangeRate, lane, dueWhy, dueAt } : { ...byChangeRate, dueWhy: "pace" };
}

/**
 * Call it when these sites' settings have changed in a way that affects their due times. The other sites' pages are then
 * rescheduled only if a threshold moves, or if these sites have too many pages for one transaction.
 */
export async function rescheduleSites(tx: Tx, siteIds: number[]): Promise<void> {
  if (siteIds.length === 0) return;
  const pages = await tx.all<Scheduled>`${SCHEDULED} WHERE u.site_id IN ${siteIds} LIMIT ${RESCHEDULE_BATCH_SIZE + 1}`;
  if (pages.length > RESCHEDULE_BATCH_SIZE) return invalidateSchedule(tx);
  await reschedule(tx, pages);
  await tx.run`UPDATE pools SET priced_at = 0 WHERE priced_at > 0`;
}

export async function isRescheduling(tx: Tx): Promise<boolean> {
  return (await readCounter(tx, "retimed_through")) !== NOT_RESCHEDULING;
}

/** Reschedules the next batch of pages after a threshold has moved. Returns true if there are more. */
export async function rescheduleSome(tx: Tx): Promise<boolean> {
  const after = await readCounter(tx, "retimed_through");
  if (after === NOT_RESCHEDULING) return false;
  const pages =
    await tx.all<Scheduled>`${SCHEDULED} WHERE p.url_id > ${after} ORDER BY p.url_id LIMIT ${RESCHEDULE_BATCH_SIZE}`;
  await reschedule(tx, pages);
  const last = pages.length === RESCHEDULE_BATCH_SIZE ? pages.at(-1) : undefined;
  await setCounter(tx, "retimed_through", last?.urlId ?? NOT_RESCHEDULING);
  return last !== undefined;
}
