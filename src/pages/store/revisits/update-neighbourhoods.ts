// Assigns new pages to neighbourhoods, and reschedules neighbourhoods whose statistics have moved. A visit only marks
// its neighbourhood as outdated, so this work never delays the crawl.

import { groupBy } from "../../../core/collections.ts";
import { originOf } from "../../../core/url.ts";
import { loadPlan } from "../../../db/plan.ts";
import { required, type Tx } from "../../../db/sql.ts";
import {
  aggregateNeighbourhood,
  aggregateSite,
  isAggregateStale,
  MAX_NEIGHBOURHOOD_PAGES,
  neighbourhoodDirectoryOf,
  splitIntoNeighbourhoods,
  UNKNOWN_NEIGHBOURHOOD,
} from "../../policy/revisits/neighbourhoods.ts";
import { loadRateGroups, type NeighbourhoodRow, saveRateGroups } from "./neighbourhood-rows.ts";
import { reschedule, SCHEDULED, type Scheduled } from "./reschedule.ts";

/** Large, since pages that join a neighbourhood later may split it, and its earlier pages are then written again. */
const PAGE_BATCH_SIZE = 10_000;
const NEIGHBOURHOOD_BATCH_SIZE = 50;
/** More would add nothing to the estimate of a site's typical rate. */
const MAX_NEIGHBOURHOODS_AGGREGATED = 500;

type Member = Pick<Scheduled, "urlId" | "url" | "neighbourhoodId">;

export async function needsNeighbourhoodUpdate(tx: Tx): Promise<boolean> {
  const work = await tx.get`
    SELECT 1 FROM neighbourhoods WHERE is_outdated = 1
    UNION ALL SELECT 1 FROM pages WHERE neighbourhood_id = 0 AND hash IS NOT NULL LIMIT 1`;
  return work !== undefined;
}

/** Updates a batch of outdated neighbourhoods, and assigns a batch of new pages. Returns true if there may be more. */
export async function updateSomeNeighbourhoods(tx: Tx): Promise<boolean> {
  const outdated = await tx.all<{
    id: number;
  }>`SELECT id FROM neighbourhoods WHERE is_outdated = 1 LIMIT ${NEIGHBOURHOOD_BATCH_SIZE}`;
  // Outdated neighbourhoods go first, so that one is split before it grows very large.
  if (outdated.length > 0)
    await aggregateAgain(
      tx,
      outdated.map(({ id }) => id),
    );
  if (outdated.length === NEIGHBOURHOOD_BATCH_SIZE) return true;
  const newPages = await tx.all<Member>`
    SELECT p.url_id, p.neighbourhood_id, u.url FROM pages p JOIN urls u ON u.id = p.url_id
    WHERE p.neighbourhood_id = 0 AND p.hash IS NOT NULL LIMIT ${PAGE_BATCH_SIZE}`;
  if (newPages.length === 0) return false;
  const outdatedIds = await assignNeighbourhoods(tx, newPages);
  const settledIds = newPages.flatMap(({ urlId, neighbourhoodId }) => (outdatedIds.has(neighbourhoodId) ? [] : urlId));
  if (settledIds.length > 0)
    await rescheduleMembers(tx, await tx.all<Scheduled>`${SCHEDULED} WHERE p.url_id IN ${settledIds}`);
  return outdatedIds.size > 0 || newPages.length === PAGE_BATCH_SIZE;
}

/** While no pool has a threshold in force, this is left out: the next threshold has every page rescheduled. */
async function rescheduleMembers(tx: Tx, pages: Scheduled[]): Promise<void> {
  if (await tx.get`SELECT 1 FROM pools WHERE retimed_price IS NOT NULL LIMIT 1`) await reschedule(tx, pages);
}

/** Assigns pages to neighbourhoods. Returns the ids of those that are new, too large or otherwise outdated. */
async function assignNeighbourhoods(tx: Tx, newPages: Member[]): Promise<Set<number>> {
  type Assignable = Pick<NeighbourhoodRow, "id" | "directory" | "firstUrl" | "pages" | "isOutdated">;
  const byDirectory = groupBy(newPages, ({ url }) => neighbourhoodDirectoryOf(url));
  const known = await tx.all<Assignable>`
    SELECT id, directory, first_url, pages, is_outdated FROM neighbourhoods WHERE directory IN ${[...byDirectory.keys()]} ORDER BY first_url`;
  const knownDirectories = new Set(known.map(({ directory }) => directory));
  const drafts = [...byDirectory]
    .filter(([directory]) => !knownDirectories.has(directory))
    .flatMap(([directory, pages]) =>
      splitIntoNeighbourhoods(pages).map((part, index) => ({
        ...UNKNOWN_NEIGHBOURHOOD,
        origin: originOf(directory),
        directory,
        firstUrl: index === 0 ? "" : required(part[0]).url,
        isOutdated: 1,
      })),
    );
  const added = await tx.insert<Assignable>(
    "neighbourhoods",
    drafts,
    "RETURNING id, directory, first_url, pages, is_outdated",
  );
  added.sort((a, b) => (a.firstUrl < b.firstUrl ? -1 : 1));

  const grown = new Set<Assignable>();
  for (const [directory, candidates] of groupBy([...known, ...added], ({ directory }) => directory)) {
    for (const page of byDirectory.get(directory) ?? []) {
      const neighbourhood = candidates.findLast(({ firstUrl }) => firstUrl <= page.url) ?? required(candidates[0]);
      page.neighbourhoodId = neighbourhood.id;
      if (++neighbourhood.pages > MAX_NEIGHBOURHOOD_PAGES) neighbourhood.isOutdated = 1;
      grown.add(neighbourhood);
    }
  }
  await tx.update(
    "neighbourhoods",
    "id",
    [...grown].map(({ id, pages, isOutdated }) => ({ id, pages, isOutdated })),
  );
  await saveMembership(tx, newPages);
  return new Set([...grown].filter(({ isOutdated }) => isOutdated).map(({ id }) => id));
}

async function aggregateAgain(tx: Tx, outdatedIds: number[]): Promise<void> {
  const plan = await loadPlan(tx);
  const pages = await tx.all<Scheduled>`${SCHEDULED} WHERE p.neighbourhood_id IN ${outdatedIds} AND p.hash IS NOT NULL`;
  const ids = [...outdatedIds, ...(await splitLarge(tx, pages))];
  const members = groupBy(pages, ({ neighbourhoodId }) => neighbourhoodId);
  const rateGroups = [...(await loadRateGroups(tx, ids)).values()];
  for (const groups of rateGroups) {
    const { site, neighbourhood } = groups;
    const ofPages = members.get(neighbourhood.id)?.map(({ evidence }) => evidence) ?? [];
    // A first crawl creates many neighbourhoods, and has no evidence to aggregate.
    if (isAggregateStale(site, tx.now, plan) && ofPages.some(Boolean)) {
      const ofSite = await tx.all<Pick<NeighbourhoodRow, "evidence">>`
        SELECT evidence FROM neighbourhoods WHERE origin = ${site.origin} LIMIT ${MAX_NEIGHBOURHOODS_AGGREGATED}`;
      aggregateSite(
        site,
        ofSite.map(({ evidence }) => evidence),
        tx.now,
        plan,
      );
    }
    aggregateNeighbourhood(groups, ofPages, tx.now, plan);
    neighbourhood.isOutdated = 0;
  }
  await saveRateGroups(tx, rateGroups);
  await rescheduleMembers(tx, pages);
}

/** Splits neighbourhoods that are too large. Returns the ids of the new ones, which inherit the statistics. */
async function splitLarge(tx: Tx, pages: Scheduled[]): Promise<number[]> {
  const newIds: number[] = [];
  for (const [id, members] of groupBy(pages, ({ neighbourhoodId }) => neighbourhoodId)) {
    if (members.length <= MAX_NEIGHBOURHOOD_PAGES) continue;
    const { id: _, ...whole } = required(await tx.get<NeighbourhoodRow>`SELECT * FROM neighbourhoods WHERE id = ${id}`);
    const parts = splitIntoNeighbourhoods(members).slice(1);
    const drafts = parts.map((part) => ({ ...whole, firstUrl: required(part[0]).url }));
    const added = await tx.insert<Pick<NeighbourhoodRow, "id" | "firstUrl">>(
      "neighbourhoods",
      drafts,
      "RETURNING id, first_url",
    );
    const idOf = new Map(added.map(({ id, firstUrl }) => [firstUrl, id]));
    for (const part of parts) for (const page of part) page.neighbourhoodId = required(idOf.get(required(part[0]).url));
    await saveMembership(tx, parts.flat());
    newIds.push(...idOf.values());
  }
  return newIds;
}

function saveMembership(tx: Tx, pages: Member[]): Promise<void> {
  return tx.update(
    "pages",
    "urlId",
    pages.map(({ urlId, neighbourhoodId }) => ({ urlId, neighbourhoodId })),
  );
}
