import { MINUTE } from "../core/duration.ts";
import { LIMITS } from "../core/limits.ts";
import type { CrawlSummary, HostTrouble, Inspection, Progress } from "../core/records.ts";
import type { WaitingHost } from "../store/passes.ts";
import type { Store } from "../store/store.ts";
import { LeaseLoop, type LoopParts, type StopCause } from "./lease-loop.ts";
import { catchUpSearch } from "./search-index.ts";

export interface Listeners {
  /** Stops it cleanly. Everything fetched is kept, and the next crawl goes on from there. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  /** Something that the operator should know, as a sentence. */
  onNotice?(message: string): void;
}

type Parts = Pick<LoopParts, "store" | "clock" | "network" | "configuration">;

const PROGRESS_MS = 250;
const SEARCH_UPDATE_MS = 500;
/** A crawl delay is not a failure, but a pass that would sit idle longer than this is better resumed later. */
const LONGEST_IDLE_MS = 5 * MINUTE;
const SEEDS_EXPLAINED = 20;

/** Crawls the seeds' sites until their queues are empty, or a limit is reached. */
export async function runPass(parts: Parts, seeds: string[], listeners: Listeners): Promise<CrawlSummary> {
  const { store, clock, configuration } = parts;
  const { signal, onProgress, onNotice = () => {} } = listeners;
  const { patience: patienceMs, maxTime } = configuration.general;
  const startedAt = clock.now();

  const siteIds = await store.registerSites(seeds.map((seed) => ({ seed, settings: configuration.reachOf(seed) })));
  if ((await store.beginPass(siteIds)).resumed) onNotice("Resuming a pass that an earlier crawl left unfinished.");

  const isOutOfReach = (host: WaitingHost) =>
    host.abandoned ||
    host.blockedUntil - clock.now() > patienceMs ||
    host.readyAt - clock.now() > Math.max(patienceMs, LONGEST_IDLE_MS);
  const isFinished = async (nextAt: number | null) =>
    nextAt === null ||
    (nextAt - clock.now() > patienceMs && (await store.passOutlook(loop.workerId)).every(isOutOfReach));
  const loop: LeaseLoop = new LeaseLoop({ ...parts, siteIds, patienceMs, isFinished, onNotice });
  const { allowance, stats } = loop.context;
  const progress = (queued: number): Progress => {
    return {
      fetched: allowance.used,
      ...loop.counts,
      errors: stats.errors,
      queued,
      elapsedMs: clock.now() - startedAt,
    };
  };

  const start = () => {
    loop.stopOn(signal);
    loop.every(SEARCH_UPDATE_MS, () => catchUpSearch(store));
    if (onProgress)
      loop.every(PROGRESS_MS, async () => onProgress(progress((await store.workerTally(loop.workerId)).queued)));
    if (maxTime !== undefined)
      loop.every(Math.max(1, startedAt + maxTime - clock.now()), async () => loop.stop("time-limit"));
  };

  return loop.run(start, async (cause: StopCause) => {
    await catchUpSearch(store);
    const waiting = await store.passOutlook(loop.workerId);
    // A limit that is reached with the last page has cut nothing short.
    const ended = waiting.length === 0 ? "finished" : cause;
    const gaveUpOn = waiting.filter(isOutOfReach).map(troubleOf);
    if (ended === "finished") {
      await explainSeeds(store, seeds.slice(0, SEEDS_EXPLAINED), onNotice);
      await store.finishPass(loop.workerId, siteIds);
    }
    const tally = await store.workerTally(loop.workerId);
    const answered = stats.answered || ended !== "finished" || (stats.errors === 0 && gaveUpOn.length === 0);
    return { ended, answered, ...progress(tally.queued), ...tally, gaveUpOn };
  });
}

function troubleOf({ host, error, pausedUntil }: WaitingHost): HostTrouble {
  return { host, error: error ?? "its Crawl-delay is too long to wait for", pausedUntil };
}

/** An empty crawl should say why. */
async function explainSeeds(store: Store, seeds: string[], onNotice: (message: string) => void): Promise<void> {
  for (const seed of seeds) {
    let end: Inspection = await store.inspect(seed);
    for (let hops = 0; end.reason === "redirect" && end.target !== null && hops <= LIMITS.redirects; hops++) {
      end = await store.inspect(end.target);
    }
    if (end.state !== "skipped" && end.state !== "failed") continue;
    if (end.reason === "duplicate" || end.reason === "out-of-scope") continue;
    const subject = end.url === seed ? seed : `${seed} leads to ${end.url}, which`;
    onNotice(`${subject} is not indexed: ${end.explanation}${end.detail ? ` (${end.detail})` : ""}.`);
  }
}
