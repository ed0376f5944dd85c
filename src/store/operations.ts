import { changesAfter, dropOldChanges } from "./changes.ts";
import { confirmDoubts, heldPages } from "./doubts/accept.ts";
import { dropOldDoubts, reopenDoubts, reviewDoubts } from "./doubts/review.ts";
import { claim } from "./frontier/claim.ts";
import { take } from "./frontier/take.ts";
import { graphDrift, linksAfter, noteRanked, pageIdsAfter, saveRanks, seedIds } from "./importance.ts";
import { inspect } from "./inspect.ts";
import { lastChange } from "./last-change.ts";
import { pagesAfter } from "./pages.ts";
import { beginPass, finishPass, forgiveHosts, passOutlook } from "./passes.ts";
import { loadPlan, savePlan } from "./plan.ts";
import { releaseDue } from "./schedule/release.ts";
import { isRetiming, poolsToReprice, reprice, retimeSome } from "./schedule/reprice.ts";
import { search, searchLag, updateSearch } from "./search.ts";
import { settle } from "./settle/settle.ts";
import { registerSites, setSitePaused } from "./site-registry.ts";
import { purgeRemovedSite, removeSite } from "./site-removal.ts";
import { findSite, listSites } from "./sites.ts";
import type { Tx } from "./sql.ts";
import { status } from "./status.ts";
import { workerTally } from "./tallies.ts";
import { isSteward, joinAsWorker, listWorkers, renewWorker, retireWorkers } from "./workers.ts";

const READS = {
  changesAfter,
  findSite,
  graphDrift,
  heldPages,
  inspect,
  isRetiming,
  isSteward,
  lastChange,
  linksAfter,
  listSites,
  listWorkers,
  loadPlan,
  pageIdsAfter,
  pagesAfter,
  passOutlook,
  poolsToReprice,
  search,
  searchLag,
  seedIds,
  status,
  workerTally,
};
const WRITES = {
  beginPass,
  claim,
  confirmDoubts,
  dropOldChanges,
  dropOldDoubts,
  finishPass,
  forgiveHosts,
  joinAsWorker,
  noteRanked,
  purgeRemovedSite,
  registerSites,
  releaseDue,
  removeSite,
  renewWorker,
  reopenDoubts,
  reprice,
  retimeSome,
  retireWorkers,
  reviewDoubts,
  savePlan,
  saveRanks,
  setSitePaused,
  settle,
  take,
  updateSearch,
};
const OPERATIONS = { ...READS, ...WRITES };

export type Operations = typeof OPERATIONS;
export type OperationName = keyof Operations;

export function writes(name: OperationName): boolean {
  return name in WRITES;
}

export function perform(name: OperationName, tx: Tx, input: unknown[]): Promise<unknown> {
  return (OPERATIONS[name] as (tx: Tx, ...input: unknown[]) => Promise<unknown>)(tx, ...input);
}
