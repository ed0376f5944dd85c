import { SECOND } from "../core/duration.ts";
import { asItemFailure } from "../core/item-failure.ts";
import { type Plan, tickMsOf } from "../core/plan.ts";
import type { Refusal } from "../core/reasons.ts";
import { runSkippingFailures } from "../db/skip-failures.ts";
import type { Loop, PeriodicJob } from "../frontier/index.ts";
import { catchUpLog, removeExpired } from "../pages/index.ts";
import type { DraftState } from "./store/index/draft.ts";
import type { SearchStore } from "./store/operations.ts";

/** After an upgrade, each call rebuilds this many batches of the index, so that a query or a crawl waits little. */
const UPGRADE_BATCHES_PER_CALL = 8;

/** Fewer changes than this are indexed by one write, with no draft. */
const MIN_DRAFTED_CHANGES = 10;

/**
 * Indexes all changes logged so far, in transactions short enough not to hold up a crawl. With `mayLag`, the last of
 * them may stay in a draft for a few seconds, for a later call to add to and save.
 */
export async function catchUpSearch(
  store: SearchStore,
  onNotice?: (message: string) => void,
  { mayLag = false } = {},
): Promise<void> {
  await removeExpired(store);
  const { changes, hasWaiting, isUpgrading, needsUpkeep } = await store.searchBacklog();
  const onSkipped = ({ detail }: Refusal) => onNotice?.(`A page or an entry is left out of search: ${detail}`);
  let hasUpkeepFailed = false;
  const keepUp = async () => {
    try {
      while (!hasUpkeepFailed && (await store.keepUpIndex()));
    } catch (error) {
      // An index that is not merged still answers, so a merge that always throws must not stop indexing or searching.
      const { detail } = asItemFailure(error);
      hasUpkeepFailed = true;
      onNotice?.(`The search index could not be compacted: ${detail}`);
    }
  };
  if (changes > 0) await catchUpLog(store);
  for (let lag = changes; lag > 0; await keepUp()) {
    const state = mayLag || lag >= MIN_DRAFTED_CHANGES ? await draftChanges(store) : "due";
    if (mayLag && state === "current") break;
    const applied = await runSkippingFailures<number>((limit) => store.updateSearch(limit), onSkipped);
    lag = applied > 0 ? lag - applied : 0;
  }
  for (let left = isUpgrading ? UPGRADE_BATCHES_PER_CALL : hasWaiting ? Infinity : 0; left > 0; await keepUp()) {
    const lastId = await runSkippingFailures<number | null>((limit) => store.indexWaiting(limit), onSkipped);
    left = lastId === null ? 0 : left - 1;
  }
  if (needsUpkeep) await keepUp();
}

async function draftChanges(store: SearchStore): Promise<DraftState> {
  try {
    let state = await store.draftSearch();
    while (state === "behind") state = await store.draftSearch();
    return state;
  } catch (error) {
    // Rethrows an error that is not a page's fault. Otherwise `updateSearch` finds the page, and leaves it out.
    asItemFailure(error);
    return "due";
  }
}

export function searchJobs(loop: Loop<SearchStore>, plan: Plan): PeriodicJob[] {
  const run = () => catchUpSearch(loop.store, (message) => loop.notify(message));
  return [{ everyMs: Math.min(tickMsOf(plan), SECOND), run }];
}
