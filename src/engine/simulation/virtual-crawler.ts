// The worker's part in revisits, with memory for a store. It decides nothing: every choice is the policy's.
import { getOrAdd, sum } from "../../core/collections.ts";
import { hash32 } from "../../core/hash.ts";
import { normalizeUrl } from "../../core/url.ts";
import { PRICE_SAMPLE_SIZE, repriceEveryMs, shouldRetime, solvePrice } from "../../policy/revisit/budget.ts";
import { nextVisit } from "../../policy/revisit/due.ts";
import { beliefOf, learn, observe, paceDirectoryOf } from "../../policy/revisit/estimate.ts";
import type { Intervals } from "../../policy/revisit/limits.ts";
import { allowance, emptyPacer, spend, workerBurstMs } from "../../policy/revisit/pacer.ts";
import type { Belief } from "../../policy/revisit/paces.ts";
import { candidatesPerEnd, mostUrgent } from "../../policy/revisit/urgency.ts";
import { DueQueue } from "./due-queue.ts";

/** Fetches the page at this place in the list, and tells whether it has changed since its last fetch. */
export type Fetch = (index: number, now: number) => boolean;

interface Page {
  readonly index: number;
  readonly importance: number;
  readonly spread: number;
  readonly directory: { experience: Uint8Array | null };
  evidence: Uint8Array | null;
  visitedAt: number;
  dueAt: number;
  waitMs: number;
}

export class VirtualCrawler {
  readonly #budgetPerDay: number;
  readonly #intervals: Intervals;
  readonly #pages: Page[];
  readonly #sample: Page[];
  readonly #lanes = { deep: new DueQueue<Page>(), fresh: new DueQueue<Page>() };
  #pacer = emptyPacer(0);
  #price: number | null = null;
  #repriceAt = 0;
  #retimed: { price: number | null; at: number } = { price: null, at: 0 };

  /** Every page counts as fetched at time 0. */
  constructor(pages: readonly { url: string; importance: number }[], budgetPerDay: number, intervals: Intervals) {
    const meanImportance = sum(pages.map(({ importance }) => importance / pages.length));
    const directories = new Map<string, Page["directory"]>();
    this.#budgetPerDay = budgetPerDay;
    this.#intervals = intervals;
    this.#pages = pages.map(({ url, importance }, index) => ({
      index,
      importance: importance / meanImportance,
      spread: (hash32(url) >>> 0) / 2 ** 32,
      directory: getOrAdd(directories, paceDirectoryOf(normalizeUrl(url) ?? url), () => ({ experience: null })),
      evidence: null,
      visitedAt: 0,
      dueAt: 0,
      waitMs: 0,
    }));
    // The same pages every time, or the luck of the draw would move the price.
    this.#sample = this.#pages.toSorted((a, b) => a.spread - b.spread).slice(0, PRICE_SAMPLE_SIZE);
  }

  tick(now: number, fetch: Fetch): void {
    const burstMs = workerBurstMs(this.#intervals);
    const { pacer, visits } = allowance(this.#pacer, { budgetPerDay: this.#budgetPerDay, burstMs, now });
    this.#pacer = pacer;
    if (now >= this.#repriceAt) this.#reprice(now);

    const { deep, fresh } = this.#lanes;
    const spent = spend(pacer, { deep: deep.countDue(now), fresh: fresh.countDue(now) }, visits);
    this.#pacer = spent.pacer;
    const candidates = spent.fresh > 0 ? fresh.ends(candidatesPerEnd(visits)) : [];
    const urgent = mostUrgent(candidates, spent.fresh, now, this.#intervals);
    fresh.remove(urgent);
    for (const page of [...deep.take(spent.deep), ...urgent]) {
      this.#record(page, fetch(page.index, now), now);
      this.#schedule(page);
    }
  }

  #record(page: Page, changed: boolean, now: number): void {
    const { directory } = page;
    const elapsedMs = now - page.visitedAt;
    page.evidence = observe(page.evidence, elapsedMs, changed, this.#intervals);
    page.visitedAt = now;
    directory.experience = learn(directory.experience, page.evidence, elapsedMs, now, this.#intervals);
  }

  #schedule(page: Page): void {
    const { importance, visitedAt, spread, evidence } = page;
    const visited = { belief: this.#beliefOf(page), importance, visitedAt, spread, isFirstVisit: evidence === null };
    const { dueAt, lane } = nextVisit(visited, this.#price, this.#intervals);
    page.dueAt = dueAt;
    page.waitMs = dueAt - visitedAt;
    this.#lanes[lane].add(page);
  }

  #reprice(now: number): void {
    const { deep, fresh } = this.#lanes;
    const sample = this.#sample.map((page) => ({ belief: this.#beliefOf(page), importance: page.importance }));
    const state = {
      knownPages: this.#pages.length,
      budgetPerDay: this.#budgetPerDay,
      overdue: deep.countDue(now) + fresh.countDue(now),
      pacer: this.#pacer,
    };
    const price = solvePrice(sample, state, this.#intervals);
    this.#price = price;
    this.#repriceAt = now + repriceEveryMs(this.#intervals);
    if (!shouldRetime(this.#retimed.price, price, now - this.#retimed.at, this.#intervals)) return;

    this.#retimed = { price, at: now };
    deep.clear();
    fresh.clear();
    for (const page of this.#pages) this.#schedule(page);
  }

  #beliefOf({ evidence, directory }: Page): Belief {
    return beliefOf(evidence, directory.experience, this.#intervals);
  }
}
