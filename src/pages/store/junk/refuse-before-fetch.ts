import type { Tx } from "../../../db/sql.ts";
import { together } from "../../../db/together.ts";
import type { Site, StoredSites } from "../../../sites/index.ts";
import type { Decision, Guards } from "../../policy/junk/guards.ts";
import { isRuleReason } from "../../policy/junk/rules.ts";
import { isWastedAnswer } from "../../policy/junk/waste.ts";
import { pageLimitRefusal } from "../../policy/urls/admission.ts";
import { BACKING, isPostponed, PRIORITY_PER_RANK } from "../../policy/urls/priority.ts";
import { type DiscoveredUrl, discover } from "../urls/discovery.ts";
import { indexedPagesOf } from "../urls/tallies.ts";
import { UrlBatch } from "../urls/url-batch.ts";
import { READY_BY_PRIORITY, type UrlRow } from "../urls/url-rows.ts";
import { loadGuards, saveGuards } from "./guard-memory.ts";
import { reviewIdleQueues } from "./review-rules.ts";
import {
  enterRefusals,
  markUndone,
  membershipsOf,
  type RefusedByRule,
  refusalBy,
  rulesOfQueues,
} from "./rule-ledger.ts";

/** Small enough that a trap is detected before many more of its URLs have been handed out. */
const MAX_SUSPECTS_PER_BATCH = 12;
/** Each sitemap may list 50,000 URLs, which stay in memory until they are settled. */
const MAX_SITEMAPS_PER_BATCH = 2;

interface LeasedQueue {
  queueId: number;
  site: Site;
  sites: StoredSites;
}

/**
 * Applies the checks that depend on what the crawl has learnt since these URLs were queued: the learnt rules and
 * `maxPages`. Takes the refused URLs off the queue, and returns those to fetch now.
 */
export async function refuseBeforeFetch(tx: Tx, queue: LeasedQueue, rows: UrlRow[]): Promise<UrlRow[]> {
  const { queueId, site, sites } = queue;
  const { maxPages = Infinity } = site.settings;
  const room = maxPages === Infinity ? Infinity : maxPages - (await indexedPagesOf(tx, site.id));
  const decisions = await decide(tx, queue, rows.filter(mayBeRefused), room > 0 ? MAX_SUSPECTS_PER_BATCH : Infinity);
  const batch = new UrlBatch(tx);
  const accepted: UrlRow[] = [];
  const refused: RefusedByRule[] = [];
  const replacements: DiscoveredUrl[] = [];
  let hasPostponed = false;
  let suspects = 0;
  let sitemaps = 0;
  let additions = 0;

  for (const row of rows.map((row) => batch.adopt(row))) {
    const decision = decisions.get(row.id);
    const isAddition = row.kind === "page" && row.state !== "indexed";
    if (decision?.rule) {
      const { rule, instead } = decision;
      refused.push({ urlId: row.id, rule, isKnown: isKnown(row) });
      // A known URL keeps the answer that it last gave.
      batch.edit(
        row,
        isKnown(row) ? { readyAt: null } : { state: "skipped", ...refusalBy(rule, instead), readyAt: null },
      );
      if (instead) replacements.push({ ...row, url: instead, kind: "page", nofollow: false });
      continue;
    }
    if (isAddition && room <= 0) {
      batch.edit(row, { state: "skipped", ...pageLimitRefusal(maxPages), readyAt: null });
      continue;
    }
    const { rank = 0 } = decision ?? {};
    if (mustBePostponed(row, rank)) {
      batch.edit(row, { priority: row.priority + rank * PRIORITY_PER_RANK });
      hasPostponed = true;
      continue;
    }
    // The URLs that go first may lead to more of their kind, which must not wait for a whole batch of these.
    if (rank > 0 && !accepted.every(isPostponed)) break;
    if (decision?.isSuspect && ++suspects > MAX_SUSPECTS_PER_BATCH) break;
    if (row.kind === "sitemap" && ++sitemaps > MAX_SITEMAPS_PER_BATCH) break;
    if (isAddition && ++additions > room) break;
    accepted.push(row);
  }
  await enterRefusals(tx, queueId, refused);
  // From now on, only the rule's samples bring a visit to these URLs. A listed one stays open to its sitemap's dates.
  const unscheduled = refused.flatMap(({ urlId }) =>
    batch.withId(urlId)?.backing === BACKING.seedOrSitemap ? [] : urlId,
  );
  if (unscheduled.length > 0) await tx.run`UPDATE pages SET due_at = NULL WHERE url_id IN ${unscheduled}`;
  await discover(tx, batch, sites, replacements);
  await batch.save(new Set([queueId]));
  // The settling of results reviews the rules too, but it cannot see a queue that only this function has emptied.
  if (accepted.length === 0 || hasPostponed)
    await reviewIdleQueues(tx, await rulesOfQueues(tx, [queueId]), new Set([queueId]));
  return accepted;
}

function mayBeRefused(row: UrlRow): boolean {
  if (row.kind !== "page" || row.state === "indexed" || row.attempts > 0) return false;
  // Somebody has asked for this visit, or a sitemap has announced a change.
  if (row.backing === BACKING.seedOrSitemap && (row.readyAt !== READY_BY_PRIORITY || !isKnown(row))) return false;
  return row.state === "new" || isRuleReason(row.reason) || isKnown(row);
}

function isKnown({ state, reason }: UrlRow): boolean {
  return state !== "new" && isWastedAnswer(reason);
}

function mustBePostponed(row: UrlRow, rank = 0): boolean {
  return rank > 0 && !isPostponed(row);
}

/**
 * What the rules say of each URL, up to the first suspect over `maxSuspects`, where the batch will end. There is no entry
 * for one that must be fetched whatever they say.
 */
async function decide(
  tx: Tx,
  { queueId, site }: LeasedQueue,
  rows: UrlRow[],
  maxSuspects: number,
): Promise<Map<number, Decision>> {
  if (rows.length === 0) return new Map();
  const [guards, pass] = await together([
    loadGuards(tx, queueId),
    tx.get<{ passStartedAt: number | null }>`SELECT pass_started_at FROM sites WHERE id = ${site.id}`,
  ]);
  await renewAllowances(tx, queueId, pass?.passStartedAt ?? 0, guards);
  const decisions = new Map<number, Decision>();
  let suspects = 0;
  for (const row of rows) {
    const { url, depth, backing } = row;
    const candidate = { url, depth, backing, isKnown: isKnown(row), isRedirectTarget: row.via === "redirect" };
    const decision = guards.decide(candidate, site.settings);
    decisions.set(row.id, decision);
    if (!decision.rule && decision.isSuspect && !mustBePostponed(row, decision.rank) && ++suspects > maxSuspects) break;
  }

  const refusedIds = [...decisions].flatMap(([id, { rule }]) => (rule ? id : []));
  if (refusedIds.length === 0) return decisions;
  for (const [id, { isSample }] of await membershipsOf(tx, refusedIds)) if (isSample) decisions.delete(id);
  // A duplicate whose original has gone, or seems to have, may be the only copy left. See also retest-guesses.ts.
  const inDoubt = await tx.all<{ id: number }>`
    SELECT u.id FROM urls u JOIN pages p ON p.url_id = u.id LEFT JOIN urls original ON original.id = u.target_id
    WHERE u.id IN ${refusedIds}
      AND (p.due_why = 'sample' OR (u.reason = 'duplicate' AND (original.id IS NULL OR original.reason IS NOT NULL)))`;
  for (const { id } of inDoubt) decisions.delete(id);
  return decisions;
}

async function renewAllowances(tx: Tx, queueId: number, passStartedAt: number, guards: Guards): Promise<void> {
  if (!guards.renew(passStartedAt, tx.now)) return;
  const undone = guards.takeUndone();
  await markUndone(tx, await rulesOfQueues(tx, [queueId]), () => undone);
  await saveGuards(tx, new Map([[queueId, guards]]));
}
