import { DAY } from "../../../core/duration.ts";
import { hash32 } from "../../../core/hash.ts";
import type { Plan } from "../../../core/plan.ts";
import { loadPlan } from "../../../db/plan.ts";
import type { Tx } from "../../../db/sql.ts";
import { together } from "../../../db/together.ts";
import type { SiteLookup, StoredSites } from "../../../sites/index.ts";
import { isCeiling, poolOf } from "../../policy/revisits/budget.ts";
import { addObservation, chanceOfChange, rateDistributionOf } from "../../policy/revisits/change-rate.ts";
import { scaledDayMs } from "../../policy/revisits/lanes.ts";
import { addVisitToGroups, estimatePage } from "../../policy/revisits/neighbourhoods.ts";
import { nextVisit, type PageEstimate } from "../../policy/revisits/next-visit.ts";
import type { RateDistribution } from "../../policy/revisits/rate-distribution.ts";
import { isTimedBySignal, overrideNextVisit, type SignalColumns } from "../../policy/signals/visit-overrides.ts";
import type { PageRow } from "../content/page-rows.ts";
import type { UrlRow } from "../urls/url-rows.ts";
import type { PoolRow } from "./budget-pools.ts";
import { loadRateGroups, markOriginsOutdated, type StoredRateGroups, saveRateGroups } from "./neighbourhood-rows.ts";

type ThresholdRow = Pick<PoolRow, "id" | "price" | "isCeiling">;
export type UrlStatus = Pick<UrlRow, "url" | "state" | "reason">;
/** The columns that a page's next visit depends on. */
export type TimingInputs = Pick<
  PageRow,
  "siteId" | "neighbourhoodId" | "evidence" | "changesSeen" | "importance" | "triedAt" | "tries" | keyof SignalColumns
>;
export type VisitTiming = Pick<PageRow, "pool" | "lane" | "stalingPerDay"> & { dueAt: number };

/** A sitemap is weighted like an important page, since one request reports on many pages. */
const SITEMAP_IMPORTANCE = 10;

/** Applies the revisit policy to a set of pages, for which it loads the plan, the thresholds and the neighbourhoods. */
export class RevisitScheduler {
  readonly plan: Plan;
  readonly #tx: Tx;
  readonly #sites: SiteLookup;
  readonly #pools: Map<number, ThresholdRow>;
  readonly #rateGroups: Map<number, StoredRateGroups>;
  readonly #visited = new Set<StoredRateGroups>();
  readonly #outdatedOrigins = new Set<string>();

  private constructor(
    tx: Tx,
    sites: SiteLookup,
    plan: Plan,
    pools: ThresholdRow[],
    rateGroups: Map<number, StoredRateGroups>,
  ) {
    this.#tx = tx;
    this.#sites = sites;
    this.plan = plan;
    this.#pools = new Map(pools.map((pool) => [pool.id, pool]));
    this.#rateGroups = rateGroups;
  }

  static async load(
    tx: Tx,
    sites: StoredSites,
    pages: Pick<PageRow, "siteId" | "neighbourhoodId">[],
    knownPlan?: Plan,
  ): Promise<RevisitScheduler> {
    await sites.load(pages.map(({ siteId }) => siteId));
    const poolIds = new Set(pages.map(({ siteId }) => poolOf(sites.get(siteId))));
    const neighbourhoodIds = pages.map(({ neighbourhoodId }) => neighbourhoodId);
    const [plan, pools, rateGroups] = await together([
      knownPlan ?? loadPlan(tx),
      tx.all<ThresholdRow>`SELECT id, price, is_ceiling FROM pools WHERE id IN ${[...poolIds]}`,
      loadRateGroups(tx, neighbourhoodIds),
    ]);
    return new RevisitScheduler(tx, sites, plan, pools, rateGroups);
  }

  rateDistributionOf({ evidence, neighbourhoodId }: Pick<PageRow, "evidence" | "neighbourhoodId">): RateDistribution {
    return rateDistributionOf(evidence, this.#rateGroups.get(neighbourhoodId)?.neighbourhood.prior ?? null, this.plan);
  }

  estimatePage(row: UrlStatus, page: TimingInputs): PageEstimate {
    const { evidence, changesSeen, neighbourhoodId } = page;
    const groups = this.#rateGroups.get(neighbourhoodId) ?? null;
    return estimatePage(
      { evidence, changesSeen, importance: revisitWeightOf(row, page) },
      groups,
      this.#tx.now,
      this.plan,
    );
  }

  /** Counts a visit in the page's neighbourhood and site, and returns the page's new evidence. */
  observe({ evidence, neighbourhoodId }: PageRow, elapsedMs: number, changed: boolean): Uint8Array {
    const groups = this.#rateGroups.get(neighbourhoodId);
    if (groups) {
      const outdated = addVisitToGroups(groups, { evidence, elapsedMs, changed }, this.#tx.now, this.plan);
      if (outdated === "site") this.#outdatedOrigins.add(groups.site.origin);
      if (outdated === "neighbourhood") groups.neighbourhood.isOutdated = 1;
      this.#visited.add(groups);
    }
    return addObservation(evidence, elapsedMs, changed, this.plan);
  }

  /** The page's next visit by its change rate, signal and `maxAge`. Hints and retries are applied by the caller. */
  timingOf(row: UrlStatus, page: TimingInputs, pool: number): VisitTiming {
    const estimate = this.estimatePage(row, page);
    const jitter = (hash32(row.url) >>> 0) / 2 ** 32;
    const solved = this.#pools.get(pool);
    const poolThreshold = solved
      ? { threshold: solved.price, isCeiling: solved.isCeiling === 1 }
      : { threshold: null, isCeiling: isCeiling(this.plan, { id: pool, pages: 0 }) };
    const lastVisit = { visitedAt: page.triedAt, jitter, isFirstVisit: page.tries <= 1 };
    const next = nextVisit(estimate, lastVisit, poolThreshold, this.plan);
    const dailyAt = page.triedAt + Math.ceil(Math.max(scaledDayMs(this.plan), this.plan.minMs));
    const isCapped = row.state === "read" && dailyAt < next.dueAt;
    const maxAgeMs = (row.state === "indexed" && this.#sites.get(page.siteId)?.settings.maxAgeMs) || null;
    const { triedAt, tries, signal, watchMs } = page;
    const overrides = { url: row.url, triedAt, tries, signal, watchMs, maxAgeMs };
    return {
      ...overrideNextVisit(isCapped ? { dueAt: dailyAt, lane: "fresh" } : next, overrides, this.plan),
      pool,
      stalingPerDay: stalingPerDay(estimate.rates, next.dueAt - page.triedAt),
    };
  }

  async save(): Promise<void> {
    await saveRateGroups(this.#tx, [...this.#visited]);
    await markOriginsOutdated(this.#tx, [...this.#outdatedOrigins]);
  }
}

/**
 * Errors, redirects and duplicates get weight 0, so only the deep crawl visits them. A noindex or follow-only page keeps
 * its weight, since it may link to others.
 */
function revisitWeightOf({ state, reason }: UrlStatus, page: Pick<PageRow, "importance"> & SignalColumns): number {
  if (isTimedBySignal(page)) return 0;
  if (state === "read") return SITEMAP_IMPORTANCE;
  return state === "indexed" || reason === "noindex" || reason === "follow-only" ? page.importance : 0;
}

/** The odds of a change per day, as a linear approximation that is exact halfway through the wait. */
function stalingPerDay(rates: RateDistribution, waitMs: number): number {
  const chance = Math.min(chanceOfChange(rates, waitMs / 2), 0.999);
  return chance / (1 - chance) / (waitMs / 2 / DAY);
}
