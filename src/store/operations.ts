import { changesAfter, dropOldChanges, hasUnnumberedChanges, numberChanges } from "./changes.ts";
import { confirmDoubts, heldPages } from "./doubts/accept.ts";
import { dropOldDoubts, reopenDoubts, reviewDoubts } from "./doubts/review.ts";
import { entriesAfter, feedsAfter } from "./feeds/listing.ts";
import { subscribe, unsubscribe } from "./feeds/subscriptions.ts";
import { takeFeeds } from "./feeds/take.ts";
import { askForFeeds, dropOldEntries, feedsAskedFor, spreadOverdueFeeds, stopAskingForFeeds } from "./feeds/upkeep.ts";
import { claim } from "./frontier/claim.ts";
import { occupyAddress, release } from "./frontier/leases.ts";
import { take } from "./frontier/take.ts";
import { graphDrift, linksAfter, noteRanked, pageIdsAfter, saveRanks, seedIds } from "./importance.ts";
import { inspect } from "./inspect.ts";
import { lastChange } from "./last-change.ts";
import { pagesAfter } from "./pages.ts";
import { beginPass, finishPass, forgiveHosts, passOutlook } from "./passes.ts";
import { loadPlan, savePlan } from "./plan.ts";
import { releaseDue } from "./schedule/release.ts";
import { isRetiming, poolsToReprice, reprice, retimeSome } from "./schedule/reprice.ts";
import { search } from "./search/find.ts";
import { searchLag, updateSearch } from "./search/update.ts";
import { settle } from "./settle/settle.ts";
import { registerSites, setSitePaused } from "./site-registry.ts";
import { hasRemovedSite, purgeRemovedSite, removeSite } from "./site-removal.ts";
import { findSite, listSites } from "./sites.ts";
import { required, type Tx } from "./sql.ts";
import { status } from "./status.ts";
import { workerTally } from "./tallies.ts";
import { isSteward, joinAsWorker, listWorkers, renewWorker, retireWorkers } from "./workers.ts";

/**
 * Every operation is one transaction, listed here by what it needs from a database that runs several at once.
 * Any of them may be run again after a conflict or a lost connection, so none may have effects outside the store.
 */
const BY_ISOLATION = {
  /** One snapshot, and no writes. */
  read: {
    changesAfter,
    entriesAfter,
    feedsAfter,
    feedsAskedFor,
    findSite,
    graphDrift,
    hasRemovedSite,
    hasUnnumberedChanges,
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
    takeFeeds,
    workerTally,
  },
  /** One snapshot. It starts again if another transaction has changed a row that it writes. */
  snapshot: {
    askForFeeds,
    confirmDoubts,
    dropOldChanges,
    dropOldDoubts,
    dropOldEntries,
    noteRanked,
    numberChanges,
    releaseDue,
    reopenDoubts,
    reprice,
    retimeSome,
    reviewDoubts,
    savePlan,
    saveRanks,
    settle,
    stopAskingForFeeds,
    subscribe,
    take,
    unsubscribe,
    updateSearch,
  },
  /** Short, on rows that all workers want. It locks what it depends on, and sees each commit as it happens. */
  locking: { claim, occupyAddress, release, retireWorkers },
  /** As `locking`, but it waits for nothing else, or a busy store would cost workers their leases. */
  urgent: { joinAsWorker, renewWorker },
  /** It changes the rules that the others work by, so none runs beside it. */
  alone: {
    beginPass,
    finishPass,
    forgiveHosts,
    purgeRemovedSite,
    registerSites,
    removeSite,
    setSitePaused,
    spreadOverdueFeeds,
  },
};

export type Isolation = keyof typeof BY_ISOLATION;
type Groups = typeof BY_ISOLATION;
export type Operations = Groups["read"] & Groups["snapshot"] & Groups["locking"] & Groups["urgent"] & Groups["alone"];
export type OperationName = keyof Operations;

type Operation = (tx: Tx, ...input: unknown[]) => Promise<unknown>;

const OPERATIONS = new Map(
  Object.entries(BY_ISOLATION).flatMap(([isolation, group]) =>
    Object.entries(group).map(([name, run]) => [name, { isolation: isolation as Isolation, run: run as Operation }]),
  ),
);

export function operationNamed(name: OperationName): { isolation: Isolation; run: Operation } {
  return required(OPERATIONS.get(name));
}
