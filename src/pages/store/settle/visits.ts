// The entry point for recording crawl results. Each kind of outcome has its own file in this folder.

import { required } from "../../../db/sql.ts";
import { together } from "../../../db/together.ts";
import type { HeldReport, LeaseReport } from "../../../frontier/index.ts";
import { type CrawlResults, isAuxiliary, type Visit } from "../../task-records.ts";
import { saveProbes } from "../junk/probes.ts";
import { blockPagePausedUntil } from "../removals/block-pages.ts";
import { settleRobots } from "../robots/robots-changes.ts";
import { settleKey } from "../signals/indexnow.ts";
import { applySiteRules, urlsForSiteRules, withCorrectedTarget } from "../sites/site-rules.ts";
import { READY_FIRST, truncateUrl, type UrlRow } from "../urls/url-rows.ts";
import { settleFailure, settleSkip } from "./failure.ts";
import { settleNotModified, settlePage } from "./page.ts";
import { retryWithNewCookie, settleRedirect } from "./redirect.ts";
import type { Settlement } from "./settlement.ts";
import { discoverSitemaps, settleSitemap } from "./sitemap.ts";

type CrawlReport = LeaseReport & CrawlResults;

/** Records the visits, robots.txt files and probes in these reports. Reports for a removed site are dropped. */
export async function settleCrawls(settlement: Settlement, reports: CrawlReport[]): Promise<void> {
  await settlement.sites.load(reports.map(({ lease }) => lease.siteId));
  const wanted = reports.filter(({ lease: { siteId } }) => siteId === null || settlement.sites.get(siteId));
  await settleVisits(
    settlement,
    wanted.flatMap(({ visits }) => visits),
  );
  for (const report of wanted) await settleHostResults(settlement, report);
}

/** Call after `saveSettlement`. Updates each `host` in memory, which the caller then saves. */
export async function finishCrawls(settlement: Settlement, held: HeldReport<CrawlReport>[]): Promise<void> {
  const { tx } = settlement;
  const done = held.flatMap(({ report }) => report.visits.filter(({ outcome }) => outcome.type === "done"));
  if (done.length > 0) await tx.run`DELETE FROM urls WHERE id IN ${done.map(({ taskId }) => taskId)}`;
  for (const { report, host } of held) {
    if (servedKnownPage(settlement, report)) host.goodAt = tx.now;
    host.blockedUntil = Math.max(host.blockedUntil, await blockPagePausedUntil(settlement, report, host));
  }
}

export async function settleVisits(settlement: Settlement, given: Visit[]): Promise<void> {
  const { urls, index } = settlement;
  if (given.length === 0) return;
  const rows = await settlement.load(given.map(({ taskId }) => taskId));
  const answers = given.flatMap(({ taskId, outcome }) => {
    const row = urls.withId(taskId);
    return row ? { row, outcome } : [];
  });
  const readings = answers.flatMap(({ row, outcome }) => (outcome.type === "page" ? { row, page: outcome.page } : []));
  await together([
    settlement.guards.load(rows, readings),
    settlement.sites.lookUp(answers.flatMap(({ row, outcome }) => urlsForSiteRules(row, outcome))),
    index.loadDuplicateCandidates(readings),
  ]);
  const visits = given.flatMap((visit) => {
    const row = urls.withId(visit.taskId);
    return row ? { row, visit: { ...visit, outcome: withCorrectedTarget(settlement.sites, row, visit.outcome) } } : [];
  });
  await urls.lookUp(
    visits.flatMap(({ visit: { outcome } }) => (outcome.type === "redirect" ? truncateUrl(outcome.target) : [])),
  );
  for (const { row, visit } of visits) {
    const wasFrontPage = row.depth === 0 && row.state === "indexed";
    const wasNoindex = row.state === "skipped" && row.reason === "noindex";
    const was = row.state;
    const isRequestedSince = row.readyAt === READY_FIRST && visit.isRequested === false;
    await settleVisit(settlement, row, visit);
    await settlement.guards.noteVisit(row, was, {
      gavePage: visit.outcome.type === "page",
      duplicates: settlement.comparedWith.keys(),
    });
    if (visit.response?.gainedCookie) await retryWithNewCookie(settlement, row);
    // This answer may be older than the change that the request was made for.
    if (isRequestedSince) {
      urls.edit(row, { readyAt: READY_FIRST, attempts: 0 });
      settlement.forgetValidators(row.id);
    }
    if (wasFrontPage && row.state === "skipped" && row.reason === "noindex") await recheckSite(settlement, row.siteId);
    if (wasNoindex && row.depth === 0 && row.state === "indexed") await recheckNoindexPages(settlement, row.siteId);
  }
}

/**
 * Makes all the site's pages due. A `noindex` on the front page is probably in the site's template, and the other pages
 * might not be visited for weeks.
 */
async function recheckSite({ tx }: Settlement, siteId: number): Promise<void> {
  await tx.run`
    UPDATE pages SET due_at = ${tx.now}, lane = 'fresh', due_why = 'recheck'
    WHERE site_id = ${siteId} AND hash IS NOT NULL AND due_at > ${tx.now}`;
}

/** Likewise, when the front page loses its `noindex`, the other pages have probably lost theirs. */
async function recheckNoindexPages({ tx }: Settlement, siteId: number): Promise<void> {
  await tx.run`
    UPDATE pages SET due_at = ${tx.now}, lane = 'fresh', due_why = 'recheck'
    WHERE site_id = ${siteId} AND due_at > ${tx.now}
      AND EXISTS (SELECT 1 FROM urls WHERE id = pages.url_id AND reason = 'noindex')`;
}

async function settleVisit(settlement: Settlement, row: UrlRow, { outcome, response }: Visit): Promise<void> {
  const wasTried =
    response !== null ||
    outcome.type === "failed" ||
    (outcome.type === "skipped" && (row.state === "indexed" || row.depth === 0));
  if (wasTried && !isAuxiliary(row)) settlement.noteVisit(row, response);
  switch (outcome.type) {
    case "page": {
      if (settlement.sites.get(row.siteId)?.settings.keepBodies) settlement.bodies.set(row, outcome.body);
      const ruled = await applySiteRules(settlement, row, outcome);
      if (!ruled) return settlement.forgetValidators(row.id);
      return settlePage(settlement, row, ruled, required(response ?? undefined));
    }
    case "not-modified":
      return settleNotModified(settlement, row, outcome, required(response ?? undefined));
    case "sitemap":
      return settleSitemap(settlement, row, outcome.sitemap, required(response ?? undefined));
    case "redirect":
      return settleRedirect(settlement, row, outcome);
    case "skipped":
      return settleSkip(settlement, row, outcome);
    case "failed":
      return settleFailure(settlement, row, outcome);
    case "postponed":
      return settlement.urls.edit(row, { readyAt: outcome.until });
    case "done":
      if (row.kind === "key") await settleKey(settlement, row, outcome.text ?? "");
      return settlement.conclude(row, "read");
  }
}

async function settleHostResults(
  settlement: Settlement,
  { lease, robots, probes, sitemaps }: CrawlReport,
): Promise<void> {
  await saveProbes(settlement.tx, lease.hostId, probes);
  if (lease.siteId !== null) await discoverSitemaps(settlement, lease.siteId, sitemaps);
  for (const update of robots) await settleRobots(settlement, lease, update);
}

function servedKnownPage({ urls, observations }: Settlement, { visits }: CrawlReport): boolean {
  return visits.some(({ taskId }) => {
    const row = urls.withId(taskId);
    // Only a known page shows that the site works. A new one could be the maintenance notice itself.
    return row?.state === "indexed" && typeof observations.get(row)?.changed === "boolean";
  });
}
