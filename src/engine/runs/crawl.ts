import { FreshetError } from "../../core/errors.ts";
import type { HostTrouble, Listeners, WaitingHost } from "../../frontier/index.ts";
import { explainSeeds, rankIfDue, recheckScopes, reviewDueRemovals, updateSchedule } from "../../pages/index.ts";
import { followOpenWeb, sitesOfOpenWeb } from "../../screening/index.ts";
import { catchUpSearch } from "../../search/index.ts";
import { DeliveryScheduler } from "../../sinks/index.ts";
import { missingCredentialsNotice } from "../../sites/index.ts";
import { recordSitesWithCredentials } from "../configuration.ts";
import { LeaseLoop } from "../loop/lease-loop.ts";
import { dropOldRecords, dropUnusedRows } from "../maintenance.ts";
import type { CrawlSummary } from "../records.ts";
import type { Store } from "../store/operations.ts";
import { patienceOf } from "./patience.ts";
import { type RunResources, sinkContextOf } from "./start.ts";

const PROGRESS_MS = 250;
const SEARCH_UPDATE_MS = 500;
const MAX_SEEDS_EXPLAINED = 20;
/**
 * Rounds of reviewing pending removals at the end of a pass. Each step of a removal may take one: checking that the
 * site still works, fetching the page again, removing it, and fetching the duplicates that may now replace it.
 */
const MAX_REVIEW_ROUNDS = 6;

interface PassRequest {
  seeds: string[];
  due: boolean;
  /** The seeds do not come from the operator. Their sites gain no trust by the pass, and keep their settings. */
  isRemote?: boolean;
}

/**
 * Crawls the seeds' sites until their queues are empty, or a limit is reached. With `due` it revisits only what the
 * schedule asks for, and no seeds means every site.
 */
export async function runPass(resources: RunResources, pass: PassRequest, listeners: Listeners): Promise<CrawlSummary> {
  const { seeds, due } = pass;
  const { store, clock, configuration } = resources;
  const { signal, onProgress, onNotice = () => {} } = listeners;
  const patienceMs = configuration.general.patience;

  await store.savePlan(configuration.plan);
  await recordSitesWithCredentials(store, configuration);
  const siteIds = await chooseSites(resources, pass, onNotice);
  const linkedIds = await sitesOfOpenWeb(store, siteIds);
  for (const id of linkedIds ?? []) siteIds.push(id);
  // `--due` may run every few minutes, which is too often to send a wrong password.
  if (!due) await store.retrySignIns(siteIds);
  const startedAt = clock.now();
  const passStartedAt = await (due ? beginDue(resources, siteIds, signal) : beginPass(store, siteIds, onNotice));

  const { isOutOfReach, isDrained } = patienceOf(resources, () => loop.workerId);
  const releaseDue = async () => due && (await store.releaseDue({ siteIds, dueBy: passStartedAt })) > 0;
  let reviewRounds = 0;
  const isFinished = async (nextAt: number | null) => {
    if (!(await isDrained(nextAt)) || (openWeb && !(await openWeb.isDone(isOutOfReach)))) return false;
    if (!(await recheckScopes(store)) && !(await releaseDue())) {
      if (reviewRounds === MAX_REVIEW_ROUNDS) return true;
      await store.reopenPendingRemovals(siteIds, passStartedAt);
      await reviewDueRemovals(loop, { siteIds, startedAt, mayCheckSite: reviewRounds++ === 0 });
      if ((await store.waitingHosts(loop.workerId)).every(isOutOfReach)) return true;
    }
    loop.wake();
    return false;
  };
  const limits = configuration.general;
  // With no site named, `--due` does a worker's job, and like a worker it may not speed a site up.
  const maySpeedUp = !pass.isRemote && (!due || seeds.length > 0);
  const served = { siteIds, others: [] };
  const loop: LeaseLoop = new LeaseLoop({ ...resources, served, limits, maySpeedUp, patienceMs, isFinished, onNotice });
  const openWeb = linkedIds && followOpenWeb(loop, served, startedAt);

  const start = () => {
    loop.stopOn(signal);
    openWeb?.start();
    // A process that searches meanwhile brings the index up to date itself.
    loop.every(SEARCH_UPDATE_MS, () => catchUpSearch(store, onNotice, { mayLag: true }));
    if (due) loop.every(SEARCH_UPDATE_MS, releaseDue);
    if (onProgress) loop.every(PROGRESS_MS, async () => onProgress(await loop.progress({ rough: true })));
  };

  return DeliveryScheduler.runWithLoop(sinkContextOf(resources), loop, start, async (cause, deliveries) => {
    await catchUpSearch(store, onNotice);
    const waiting = await store.waitingHosts(loop.workerId);
    // If a limit is reached on the last page, the pass has still finished. On the open web, links may
    // yet add more sites.
    const ended = waiting.length === 0 && !openWeb ? "finished" : cause;
    const gaveUpOn = waiting.filter(isOutOfReach).map(troubleOf);
    if (ended === "finished" && !due) {
      await explainSeeds(
        store,
        (seeds.length > 0 ? seeds : configuration.seeds).slice(0, MAX_SEEDS_EXPLAINED),
        onNotice,
      );
      await store.finishPass(loop.workerId, siteIds);
    }
    if (ended === "finished") await runMaintenance(resources, signal);
    const { stats } = loop.context;
    const answered = stats.answered || ended !== "finished" || (stats.errors === 0 && gaveUpOn.length === 0);
    const totals = { ...(await loop.progress()), ...(await store.workerTally(loop.workerId)) };
    const stopped = [...(await store.stoppedSites()).values()]
      .filter(({ id }) => siteIds.includes(id))
      .map(({ root, problem }) => ({ url: root, ...problem }));
    const sinks = await deliveries.drain(signal, { withinMs: cause === "time-limit" ? patienceMs : Infinity });
    const rules = await store.largeRulesOf(siteIds);
    return {
      ended: ended === "finished" && openWeb?.isAtLimit() ? "domain-limit" : ended,
      answered,
      ...totals,
      gaveUpOn,
      stopped,
      held: await store.countHeldRemovals(siteIds),
      rules,
      sinks,
    };
  });
}

/** Registers the seeds, and returns the sites to crawl: all but those that are paused or lack their credentials. */
async function chooseSites(
  { store, configuration }: RunResources,
  { seeds, due, isRemote }: PassRequest,
  onNotice: (message: string) => void,
): Promise<number[]> {
  const requests = (seeds.length > 0 ? seeds : configuration.seeds).map((seed) => ({
    ...configuration.requestFor(seed),
    keepsFlags: due || isRemote,
    ...(isRemote && { isRemote, source: "kept" as const }),
  }));
  const within = await store.sitesWithin(await store.registerSites(requests));
  const named = new Set(within.map(({ id }) => id));
  const sites = due && seeds.length === 0 ? await store.listSites() : within;
  if (sites.length === 0) {
    throw new FreshetError(
      "usage",
      "Name a site to crawl: as an argument, with --seeds, or in the configuration file.",
    );
  }
  for (const { root } of sites.filter(({ id, paused }) => paused && named.has(id))) {
    onNotice(`${root} is paused, and was left out. To crawl it: freshet sites resume ${root}`);
  }
  const siteIds = new Set(sites.filter(({ paused }) => !paused).map(({ id }) => id));
  for (const site of await store.sitesLackingCredentials(configuration.rootsByCredentials.signedIn)) {
    if (siteIds.delete(site.id)) onNotice(missingCredentialsNotice(site));
  }
  return [...siteIds];
}

/** Returns when the pass began, in this run or an earlier one. */
async function beginPass(store: Store, siteIds: number[], onNotice: (message: string) => void): Promise<number> {
  const { resumed, startedAt } = await store.beginPass(siteIds);
  if (resumed) onNotice("Resuming a pass that an earlier crawl left unfinished.");
  return startedAt;
}

async function beginDue(
  { store, clock }: RunResources,
  siteIds: number[],
  signal: AbortSignal | undefined,
): Promise<number> {
  await store.resetBackOff({ siteIds, others: [] });
  await store.queueRobotsReads(siteIds);
  await store.reviewDueRules(siteIds);
  await updateSchedule(store, signal);
  await store.advanceNearlyDue(siteIds);
  return clock.now();
}

/** Does a worker's periodic jobs once, since the store may never have a worker. */
async function runMaintenance({ store, clock }: RunResources, signal: AbortSignal | undefined): Promise<void> {
  await rankIfDue(store, clock, { signal, eagerly: true });
  await catchUpSearch(store);
  await updateSchedule(store, signal);
  await dropOldRecords(store, signal);
  await dropUnusedRows(store, signal);
}

function troubleOf({ host, error, pausedUntil }: WaitingHost): HostTrouble {
  return { host, error: error ?? (pausedUntil ? null : "its Crawl-delay is too long to wait for"), pausedUntil };
}
