// Pages: visits URLs, obeys robots.txt, filters out junk and duplicates, records changes and removals,
// schedules revisits, and computes importance.

export { awaitFetch } from "./await-fetch.ts";
export { catchUpLog, removeExpired } from "./catch-up-log.ts";
export { notRendered } from "./crawl/classify-page.ts";
export type { CrawlResponse } from "./crawl/crawl-client.ts";
export { crawlWork } from "./crawl/crawl-work.ts";
export { HostCrawler } from "./crawl/host-crawler.ts";
export { Sessions } from "./crawl/login/sessions.ts";
export { contentTypeOf, mayBeHtml } from "./crawl/media-types.ts";
export { forwardByHeader } from "./crawl/redirects.ts";
export type { StartCrossHostTurn } from "./crawl/rendering/cross-host-access.ts";
export { RenderService } from "./crawl/rendering/render-service.ts";
export { ROBOTS_TTL_WHILE_BUSY_MS } from "./crawl/robots-cache.ts";
export { classifyResponse, fetchTask, responseFactsOf } from "./crawl/visit.ts";
export type { VisitContext } from "./crawl/visit-context.ts";
export { explainSeeds } from "./explain-seeds.ts";
export { type GetSite, PageGetter } from "./get/page-getter.ts";
export { pageJobs, planningIntervalMs, recheckScopes, reviewDueRemovals, updateSchedule } from "./jobs.ts";
export {
  FETCH_RESULTS,
  type FetchTicket,
  type PassReport,
  type SiteAction,
  type SiteEffect,
} from "./outcome-records.ts";
export { validatorsAfterUnchangedBody } from "./policy/conditional-requests.ts";
export { isNearDuplicate } from "./policy/duplicates.ts";
export { redirectOf, reloadsItself } from "./policy/forwards.ts";
export { searchWeight } from "./policy/importance/weights.ts";
export { urlShapeOf } from "./policy/junk/url-shape.ts";
export { budgetForDeepCrawl } from "./policy/revisits/budget.ts";
export { addObservation, rateDistributionOf } from "./policy/revisits/change-rate.ts";
export { scaledDayMs } from "./policy/revisits/lanes.ts";
export { packLikelihoods, unpackLikelihoods } from "./policy/revisits/likelihoods.ts";
export { CHANGE_PERIODS_MS, expectedValue, RATE_STEP } from "./policy/revisits/rate-distribution.ts";
export { BACKING } from "./policy/urls/priority.ts";
export {
  type Budget,
  type DoubtKind,
  type EditsSeen,
  FOUND_VIA,
  type GetResult,
  type Inspection,
  type LearntRule,
  type Page,
  type PageDiff,
  type ReasonCounts,
  type RefusedUrl,
  type RereadChange,
  type RereadSummary,
  RULE_KINDS,
  type RuleKind,
  SEEN_BY,
  type SitePage,
  type SiteProblem,
  type SiteStatus,
  type SitesOverview,
  type Tally,
} from "./records.ts";
export { rankIfDue } from "./refresh-importance.ts";
export { keptBodyClientOf, readKeptBody } from "./reread/read-kept-body.ts";
export { rereadSite } from "./reread/reread-site.ts";
export { type Score, scoreVisits, type Visits, WARM_UP_SHARE } from "./simulation/score.ts";
export { policyVisits, type SimulatedRun, uniformVisits } from "./simulation/simulate.ts";
export { readTrace, type TracedPage } from "./simulation/trace.ts";
export { confirmPage, confirmSite, effectOfRemoving, effectOfSettings, pruneSite } from "./site-actions.ts";
export { changesOfSite, pageBatches } from "./slices.ts";
export { type ContentRow, type PageRow, simhashOf } from "./store/content/page-rows.ts";
export type { PageSummary } from "./store/content/page-summaries.ts";
export { pageOfReading, pagesByIds, type StoredPage } from "./store/content/read-pages.ts";
export { type RuleColumns, usageRulesOf } from "./store/content/rule-columns.ts";
export { decodeIds, encodeIds } from "./store/importance/link-graph.ts";
export { upgradeGuards } from "./store/junk/upgrade.ts";
export { PAGE_OPERATIONS, type PageStore } from "./store/operations.ts";
export { budgetStatuses } from "./store/reports/budget-status.ts";
export { patchBetween } from "./store/reports/page-history.ts";
export type { RefusedUrls } from "./store/reports/refused-urls.ts";
export { SITE_FILTERS } from "./store/reports/site-list.ts";
export { sitesOverview } from "./store/reports/sites-overview.ts";
export { measurePools } from "./store/revisits/budget-pools.ts";
export { rewindPages } from "./store/rewind.ts";
export { expireRobots } from "./store/robots/robots-files.ts";
export { saveSettlement } from "./store/settle/save.ts";
export { Settlement } from "./store/settle/settlement.ts";
export { discoverSitemaps } from "./store/settle/sitemap.ts";
export { finishCrawls, settleCrawls, settleVisits } from "./store/settle/visits.ts";
export { registerSites, type SiteRequest, setSitePaused } from "./store/sites/register-sites.ts";
export { forgetSite, heirsAfter, purgeUrlsOf, removedSiteIds, removeSite } from "./store/sites/remove-site.ts";
export { outsideLinks, type SiteLink } from "./store/sites/site-links.ts";
export type { SlicePosition } from "./store/sites/slices.ts";
export { toTask } from "./store/tasks/build-tasks.ts";
export { firstUrlReadyAt, nextQueuedUrls, PAGE_QUEUE_KIND, taskBatchOf } from "./store/tasks/take-tasks.ts";
export { requeueStrandedPages, upgradePageRules } from "./store/upgrade.ts";
export { fetchSoon } from "./store/urls/fetch-soon.ts";
export { queueWithinQuota } from "./store/urls/quotas.ts";
export { indexedPages, indexedPagesOf, toTally, totalsOfAllSites } from "./store/urls/tallies.ts";
export { UrlBatch } from "./store/urls/url-batch.ts";
export { lookUpIds } from "./store/urls/url-ids.ts";
export { findUrls, READY_BY_PRIORITY } from "./store/urls/url-rows.ts";
export {
  type CrawlResults,
  type Outcome,
  PAGE_QUEUES,
  type RobotsFile,
  type Task,
  type TaskBatch,
} from "./task-records.ts";
