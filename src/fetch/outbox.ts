import type { Clock } from "../core/clock.ts";
import { getOrAdd } from "../core/collections.ts";
import type { Report, Settled } from "../core/work.ts";

export type Findings = Pick<Report, "visits" | "robots" | "probes" | "sitemaps" | "polls">;

export interface Reporter {
  /** How its lease stands at this moment. */
  standing(): Omit<Report, keyof Findings>;
}

interface OutboxOptions {
  clock: Clock;
  settle(reports: Report[]): Promise<Settled>;
  onSettled(settled: Settled): void;
  onError(error: unknown): void;
  /** Responses that are still being read, and so on their way here. */
  beingRead(): number;
}

/** What a crash can cost. A commit for each page would halve the rate. */
const MOST_UNCOMMITTED = 100;
const COMMIT_AT_VISITS = 45;
const COMMIT_AFTER_MS = 250;

/** Gathers the results of all turns into few transactions, one at a time, and holds up requests when it falls behind. */
export class Outbox {
  readonly #options: OutboxOptions;
  #gathered = new Map<Reporter, Findings>();
  #gatheredVisits = 0;
  #committingVisits = 0;
  /** The commit that will take what is gathered now, once one has been asked for. */
  #next: Promise<void> | null = null;
  #latest: Promise<void> = Promise.resolve();
  #timer: AbortController | null = null;
  #waitingForRoom: (() => void)[] = [];
  #failed = false;

  constructor(options: OutboxOptions) {
    this.#options = options;
  }

  add(
    reporter: Reporter,
    { visits = [], robots = [], probes = [], sitemaps = [], polls = [] }: Partial<Findings>,
  ): void {
    const findings = getOrAdd(this.#gathered, reporter, () => ({
      visits: [],
      robots: [],
      probes: [],
      sitemaps: [],
      polls: [],
    }));
    findings.visits.push(...visits);
    findings.robots.push(...robots);
    findings.probes.push(...probes);
    findings.sitemaps.push(...sitemaps);
    findings.polls.push(...polls);
    this.#gatheredVisits += visits.length + polls.length;
    if (this.#gatheredVisits >= COMMIT_AT_VISITS) this.#commitSoon();
    else if (!this.#timer && !this.#next) this.#startTimer();
  }

  /** Resolves once everything that this reporter has added is in the store, or has failed to get there. */
  flush(reporter: Reporter): Promise<void> {
    return this.#gathered.has(reporter) ? this.#commitSoon() : this.#latest;
  }

  get hasRoom(): boolean {
    return this.#failed || this.#gatheredVisits + this.#committingVisits + this.#options.beingRead() < MOST_UNCOMMITTED;
  }

  async room(): Promise<void> {
    while (!this.hasRoom) await new Promise<void>((resolve) => this.#waitingForRoom.push(resolve));
  }

  #startTimer(): void {
    const timer = new AbortController();
    this.#timer = timer;
    void this.#options.clock
      .sleep(COMMIT_AFTER_MS, timer.signal)
      .then(() => (timer.signal.aborted ? undefined : this.#commitSoon()));
  }

  #commitSoon(): Promise<void> {
    this.#next ??= this.#latest.then(() => {
      this.#latest = this.#commit();
      return this.#latest;
    });
    return this.#next;
  }

  async #commit(): Promise<void> {
    const reports = [...this.#gathered].map(([reporter, findings]) => ({ ...reporter.standing(), ...findings }));
    this.#committingVisits = this.#gatheredVisits;
    this.#gathered = new Map();
    this.#gatheredVisits = 0;
    this.#next = null;
    this.#timer?.abort(null);
    this.#timer = null;
    try {
      this.#options.onSettled(await this.#options.settle(reports));
    } catch (error) {
      this.#failed = true;
      this.#options.onError(error);
    }
    this.#committingVisits = 0;
    for (const resume of this.#waitingForRoom.splice(0)) resume();
  }
}
