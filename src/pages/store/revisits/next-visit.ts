import { required } from "../../../db/sql.ts";
import { isTransient } from "../../../frontier/index.ts";
import { mayBeAccident } from "../../policy/removals/pending-removals.ts";
import { poolOf } from "../../policy/revisits/budget.ts";
import { chanceOfChange } from "../../policy/revisits/change-rate.ts";
import { scaledDayMs } from "../../policy/revisits/lanes.ts";
import { DEEP_WINDOW } from "../../policy/revisits/next-visit.ts";
import { confirmationWaitMs, retryWaitMs } from "../../policy/revisits/retries.ts";
import { currentRecord, scoreHint, withdrawHint } from "../../policy/signals/hints.ts";
import type { HintKind } from "../../records.ts";
import type { DueWhy, PageRow } from "../content/page-rows.ts";
import type { Settlement, VisitObservation } from "../settle/settlement.ts";
import { actOnHint } from "../signals/hints.ts";
import type { UrlRow } from "../urls/url-rows.ts";
import { RevisitScheduler } from "./revisit-scheduler.ts";

/** A page that has just been removed is retried this many times, which by default takes about two days. */
const MAX_RETRIES_AFTER_REMOVAL = 6;

/** Updates the change rate of each page whose visit is finished, and sets the time of its next visit. */
export async function scheduleNextVisits(settlement: Settlement): Promise<void> {
  const { tx, sites, index, observations } = settlement;
  const rows = [...observations.keys()].filter(({ readyAt }) => readyAt === null);
  if (rows.length === 0) return;
  const scheduler = await RevisitScheduler.load(
    tx,
    sites,
    rows.map(({ id }) => required(index.get(id))),
    settlement.plan,
  );

  for (const row of rows) {
    const page = required(index.get(row.id));
    const observation = required(observations.get(row));
    if (page.dueAt === null && page.tries > 0) settlement.revisits[page.lane]++;
    if (row.kind === "page" && isHint(page.dueWhy))
      await scoreHintByVisit(settlement, scheduler, row, page.dueWhy, observation);
    updateVisitStatistics(scheduler, page, observation, tx.now);
    index.edit(row.id, { ...scheduler.timingOf(row, page, poolOf(sites.get(row.siteId))), dueWhy: "pace" });

    if (deservesRetry(row, page)) index.edit(row.id, retryTiming(settlement, row, page));
    // Many sites send the same max-age for everything, so ignore it for a page that was just found unchanged.
    else if (observation.maxAgeMs !== null && observation.changed !== false && row.state === "indexed") {
      await actOnHint(settlement, row, "cacheControl", { at: tx.now + observation.maxAgeMs });
    }
  }
  await scheduler.save();
}

function updateVisitStatistics(
  scheduler: RevisitScheduler,
  page: PageRow,
  { gotPage, changed }: VisitObservation,
  now: number,
): void {
  if (changed !== null && page.checkedAt !== null) {
    // If the clock has been set back, the time that the page had to change is unknown.
    if (page.checkedAt <= now) page.evidence = scheduler.observe(page, now - page.checkedAt, changed);
    page.revisits++;
    page.changesSeen += Number(changed);
  }
  page.tries++;
  page.triedAt = now;
  page.misses = gotPage ? 0 : page.misses + 1;
  if (gotPage) page.checkedAt = now;
}

function isHint(why: DueWhy): why is HintKind {
  return why === "sitemap" || why === "cacheControl" || why === "link";
}

async function scoreHintByVisit(
  { tx, trust, index, plan }: Settlement,
  scheduler: RevisitScheduler,
  row: UrlRow,
  kind: HintKind,
  { changed }: VisitObservation,
): Promise<void> {
  const page = required(index.get(row.id));
  const ofHost = await trust.of(row.url);
  const record = currentRecord(ofHost[kind], plan.deepMs, tx.now);
  const isBeforeItsTime = kind === "cacheControl" && page.dueAt !== null && page.dueAt > tx.now;
  if (changed === null || page.checkedAt === null || isBeforeItsTime) {
    ofHost[kind] = withdrawHint(record);
    return;
  }
  const expected = chanceOfChange(scheduler.rateDistributionOf(page), tx.now - page.checkedAt);
  ofHost[kind] = scoreHint(record, changed, expected, tx.now);
}

/**
 * An ordinary dead link waits for the deep crawl. A URL that was recently a page is retried sooner, as it may return.
 */
function deservesRetry(row: UrlRow, { misses, checkedAt }: PageRow): boolean {
  if (misses === 0) return false;
  const hasJustGone = checkedAt !== null && misses <= MAX_RETRIES_AFTER_REMOVAL && row.reason !== "duplicate";
  const mayRecover = isTransient(row.reason) || row.reason === "render-failed" || row.reason === "internal-error";
  return row.state === "indexed" || mayRecover || isUnreachableSeed(row) || hasJustGone;
}

/** A failed seed is retried at least daily, since nothing else would lead back to its site. */
function isUnreachableSeed({ kind, depth, state, reason }: UrlRow): boolean {
  return kind === "page" && depth === 0 && (state === "failed" || reason === "robots-disallowed");
}

function retryTiming(
  { tx, plan, pendingRemovals }: Settlement,
  row: UrlRow,
  { urlId, misses }: PageRow,
): Partial<PageRow> {
  let waitMs = retryWaitMs(misses, plan);
  if (isUnreachableSeed(row)) waitMs = Math.min(waitMs, Math.ceil(Math.max(plan.minMs, scaledDayMs(plan))));
  const pending = pendingRemovals.open(urlId);
  if (pending) {
    const graceLeftMs = pending.since + plan.removalGraceMs - tx.now;
    if (mayBeAccident(pending.kind)) waitMs = Math.max(waitMs, confirmationWaitMs(plan));
    if (graceLeftMs > 0) waitMs = Math.max(plan.minMs, Math.min(waitMs, graceLeftMs));
  }
  return { dueAt: tx.now + waitMs, lane: waitMs < DEEP_WINDOW.from * plan.deepMs ? "fresh" : "deep", dueWhy: "retry" };
}
