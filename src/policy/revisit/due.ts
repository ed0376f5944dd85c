// A page falls due when a visit is worth the price, which is one number for all pages and follows the budget.
import { type Intervals, type Lane, scaledDayMs } from "./limits.ts";
import { type Outlook, outlookOf, waitUntil } from "./outlook.ts";
import type { Belief } from "./paces.ts";

/** Deep visits fall due in this part of the deep interval. What is left of it is for waiting in the queue. */
export const DEEP_WINDOW = { from: 0.8, to: 0.9 };

/** First deep visits start this early, so that a site fetched in one hour does not fall due in one hour. */
export const FIRST_DEEP_FROM = 0.05;

/** With budget to spare, a visit still needs this chance of finding a change. */
const FAIR_CHANCE = 0.1;

/** There is budget to spare when an ordinary busy page can be visited this many times a day. */
const AMPLE_VISITS_A_DAY = 12;

export interface VisitedPage {
  belief: Belief;
  /** 1 for the mean page. */
  importance: number;
  visitedAt: number;
  /** From 0 to 1, even over all pages and fixed for each. */
  spread: number;
  /** Whether the page has been fetched only once. */
  isFirstVisit: boolean;
}

export interface NextVisit {
  dueAt: number;
  lane: Lane;
}

/** `price` is null until one has been solved. */
export function nextVisit(page: VisitedPage, price: number | null, intervals: Intervals): NextVisit {
  const { from, to } = DEEP_WINDOW;
  const earliest = page.isFirstVisit ? FIRST_DEEP_FROM : from;
  const deepWaitMs = (earliest + page.spread * (to - earliest)) * intervals.deepMs;
  const freshWaitMs = worthwhileWaitMs(
    outlookOf(page.belief),
    page.importance,
    price ?? priceOf(1, intervals),
    intervals,
  );
  return {
    dueAt: page.visitedAt + Math.ceil(Math.max(Math.min(freshWaitMs, deepWaitMs), intervals.minMs)),
    lane: freshWaitMs < Math.min(deepWaitMs, from * intervals.deepMs) ? "fresh" : "deep",
  };
}

/** How long until a page is worth a visit for its own sake. It may be infinite. */
export function worthwhileWaitMs(outlook: Outlook, importance: number, price: number, intervals: Intervals): number {
  if (!(importance > 0)) return Number.POSITIVE_INFINITY;
  // As the price nears nothing, it stops holding back pages that never change, so the bar of chance takes over.
  // On a tight budget that bar would only keep visits from important pages, for which a long shot pays.
  const leastChance = FAIR_CHANCE / (1 + (price / priceOf(AMPLE_VISITS_A_DAY, intervals)) ** 2);
  return Math.max(
    waitUntil(outlook.worth, price / importance),
    waitUntil(outlook.chance, leastChance),
    intervals.minMs,
  );
}

/** The price at which a page of mean importance that is always changing gets this many visits a scaled day. */
function priceOf(visits: number, intervals: Intervals): number {
  return (scaledDayMs(intervals) / visits) ** 2 / 2;
}
