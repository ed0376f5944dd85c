// A pass is one crawl of a whole site. It stays open until it is complete, so that the next `crawl` resumes it.

import type { Reason } from "../../../core/reasons.ts";
import { hostOf, originOf } from "../../../core/url.ts";
import type { Tx } from "../../../db/sql.ts";
import { type HostRow, lockHosts, resetBackOff, waitingHosts } from "../../../frontier/index.ts";
import { rootsOf, type SiteLookup, sitesBelow, sitesWithIds } from "../../../sites/index.ts";
import { boostOf } from "../../policy/importance/weights.ts";
import { MIN_FAILURES_FOR_DOWN } from "../../policy/outcomes/site-problem.ts";
import { refusalOf } from "../../policy/urls/admission.ts";
import { DUPLICATE_PRIORITY, priorityOf } from "../../policy/urls/priority.ts";
import { isGuessForOtherSite } from "../../policy/urls/sitemap-addresses.ts";
import { isAuxiliary } from "../../task-records.ts";
import { unpackCoveredUrls } from "../outside/unpack.ts";
import { saveSettlement } from "../settle/save.ts";
import { Settlement } from "../settle/settlement.ts";
import { UrlBatch } from "../urls/url-batch.ts";
import { READY_BY_PRIORITY, URL_COLUMNS, type UrlRow } from "../urls/url-rows.ts";
import { editUrls } from "../urls/url-scan.ts";
import { mergeWidenedSites } from "./place-seeds.ts";
import { hostsOfSites } from "./scope-changes.ts";

/** A new pass does not retry these refusals. Only another link to the URL, or a larger quota, can lift them. */
const LASTING_REFUSALS: readonly (Reason | null)[] = [
  "nofollow",
  "error-page-link",
  "trap-path",
  "unsafe-link",
  "session-id",
  "quota",
  "rejected",
];
/** Refusals that were made without a request. */
const UNFETCHED_REFUSALS: readonly (Reason | null)[] = ["trap-pattern", "wasteful-pattern", "page-limit"];

/** Gives a `crawl` that has just opened a pass time to register as its worker. */
const DRAINED_AFTER_MS = 5000;

/** Opens a pass for each site that has none open. `resumed` is true if an earlier crawl left any open. */
export async function beginPass(tx: Tx, siteIds: number[]): Promise<{ resumed: boolean; startedAt: number }> {
  await lockHosts(tx, await hostsOfSites(tx, siteIds));
  const passes = await tx.all<{ id: number; passStartedAt: number | null; passFinishedAt: number | null }>`
    SELECT id, pass_started_at, pass_finished_at FROM sites WHERE id IN ${siteIds}`;
  const fresh = passes.filter((pass) => pass.passStartedAt === null || pass.passFinishedAt !== null);
  const freshIds = fresh.map(({ id }) => id);
  await tx.run`UPDATE sites SET pass_started_at = ${tx.now}, pass_finished_at = NULL WHERE id IN ${freshIds}`;

  await takeOverSitemaps(tx, freshIds);
  const isFresh = new Set(freshIds);
  const hosts = await hostsOfSites(tx, freshIds);
  // A site grows without a change of its settings when its seed moves.
  await unpackCoveredUrls(tx, hosts, ({ list }) => isFresh.has(list.siteId));
  await editUrls(tx, hosts, (row, sites) => (isFresh.has(row.siteId) ? requeued(row, sites) : null));
  await tx.run`UPDATE robots SET expires_at = 0 WHERE host_id IN (SELECT host_id FROM queues WHERE site_id IN ${freshIds})`;
  await tx.run`DELETE FROM probes WHERE host_id IN (SELECT host_id FROM queues WHERE site_id IN ${freshIds})`;

  await resetBackOff(tx, { siteIds, others: [] });
  const starts = passes.map(
    ({ passStartedAt, passFinishedAt }) => (passFinishedAt === null && passStartedAt) || tx.now,
  );
  return { resumed: fresh.length < passes.length, startedAt: starts.reduce((a, b) => Math.min(a, b), tx.now) };
}

/**
 * Opens a pass at the operator's request. An open one goes on if it can still get somewhere. Otherwise it is replaced,
 * or one dead host would keep the rest of the site from being crawled again.
 */
export async function requestPass(tx: Tx, siteId: number): Promise<void> {
  if ((await busyHostsOf(tx, siteId)).every(({ isDown }) => isDown)) {
    await tx.run`
      UPDATE sites SET pass_finished_at = ${tx.now} WHERE id = ${siteId} AND pass_finished_at IS NULL
        AND NOT EXISTS (SELECT 1 FROM worker_sites WHERE site_id = sites.id)`;
  }
  await beginPass(tx, [siteId]);
}

/** The hosts on which a site has URLs queued. */
export async function busyHostsOf(tx: Tx, siteId: number) {
  const hosts = await tx.all<Pick<HostRow, "name" | "failures" | "lastError">>`
    SELECT h.name, h.failures, h.last_error FROM queues q CROSS JOIN hosts h
    WHERE q.site_id = ${siteId} AND h.id = q.host_id
      AND EXISTS (SELECT 1 FROM urls WHERE queue_id = q.id AND ready_at IS NOT NULL)`;
  return hosts.map((host) => ({ ...host, isDown: host.failures >= MIN_FAILURES_FOR_DOWN }));
}

/** Sites on one origin share its sitemaps, which are reassigned to whichever site is being crawled. */
async function takeOverSitemaps(tx: Tx, siteIds: number[]): Promise<void> {
  const crawled = new Set(siteIds);
  const crawledByOrigin = new Map((await sitesWithIds(tx, siteIds)).map((site) => [originOf(site.root), site]));
  const batch = new UrlBatch(tx);
  for (const [origin, heir] of crawledByOrigin) {
    const others = (await sitesBelow(tx, `${origin}/`)).flatMap(({ id }) => (crawled.has(id) ? [] : id));
    if (others.length === 0) continue;
    for (const row of await tx.all<UrlRow>`SELECT ${URL_COLUMNS} FROM urls WHERE kind = 'sitemap' AND site_id IN ${others}`) {
      if (!isGuessForOtherSite(row, heir.root)) batch.edit(batch.adopt(row), { siteId: heir.id });
    }
  }
  await batch.save();
}

function requeued(row: UrlRow, sites: SiteLookup): Partial<UrlRow> | null {
  if (row.readyAt === READY_BY_PRIORITY || isAuxiliary(row) || LASTING_REFUSALS.includes(row.reason)) return null;
  if (refusalOf(row, row.kind === "page" ? sites.ownerOf(row.url) : sites.get(row.siteId))) return null;
  if (row.kind === "sitemap" && sites.get(row.siteId)?.settings.maxDepth !== undefined) return null;
  const priority =
    row.reason === "duplicate"
      ? DUPLICATE_PRIORITY
      : priorityOf(row, boostOf(row.url, sites.get(row.siteId)?.settings));
  const queued = { readyAt: READY_BY_PRIORITY, attempts: 0, priority };
  return UNFETCHED_REFUSALS.includes(row.reason) ? { ...queued, state: "new", reason: null, detail: null } : queued;
}

/**
 * Closes the sites' passes together, so that a crawl killed near its end does not restart some of them. A pass stays
 * open if its seeds' host still has untried URLs. A dead subdomain or one bad page must not keep it open, or the rest
 * of the site would never be revisited.
 */
export async function finishPass(tx: Tx, workerId: number, siteIds: number[]): Promise<void> {
  const settlement = await Settlement.begin(tx);
  const { sites } = settlement;
  const unfinished = new Set<number>();
  for (const { host, siteId, queueId } of await waitingHosts(tx, workerId)) {
    const unfetched =
      await tx.get`SELECT 1 FROM urls WHERE queue_id = ${queueId} AND ready_at IS NOT NULL AND attempts = 0 LIMIT 1`;
    const site = (await sites.load([siteId])).get(siteId);
    if (unfetched && site && rootsOf(site).some((root) => hostOf(root) === host)) unfinished.add(site.id);
    if (unfetched || !site) continue;
    const left = await tx.all<{ id: number }>`SELECT id FROM urls WHERE queue_id = ${queueId} AND ready_at IS NOT NULL`;
    for (const row of await settlement.load(left.map(({ id }) => id))) {
      settlement.urls.edit(row, { state: row.state === "new" ? "failed" : row.state, readyAt: null, attempts: 0 });
      if (!isAuxiliary(row)) settlement.noteVisit(row, null);
    }
  }
  await saveSettlement(settlement);
  await tx.run`UPDATE sites SET pass_finished_at = ${tx.now} WHERE id IN ${siteIds.filter((id) => !unfinished.has(id))}`;
  await mergeWidenedSites(tx, siteIds);
}

/** Closes the passes whose queues workers have emptied. Otherwise the next `crawl` would treat them as interrupted. */
export async function closeDrainedPasses(tx: Tx): Promise<void> {
  await tx.run`
    UPDATE sites SET pass_finished_at = ${tx.now}
    WHERE pass_started_at < ${tx.now - DRAINED_AFTER_MS} AND pass_finished_at IS NULL
      AND NOT EXISTS (SELECT 1 FROM worker_sites WHERE site_id = sites.id)
      AND (SELECT coalesce(sum(count), 0) FROM tallies WHERE site_id = sites.id AND state = 'queued') = 0`;
}
