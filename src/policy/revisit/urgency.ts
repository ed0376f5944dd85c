// When more pages are due than the budget allows, an hour's delay is nothing to a weekly page and ruins a ticker.
import { type Intervals, scaledDayMs } from "./limits.ts";

export interface Waiting {
  dueAt: number;
  /** From its last visit to `dueAt`. */
  waitMs: number;
}

/**
 * How many pages `mostUrgent` needs from each end of a backlog, to choose `count`. Fast pages overtake soon after they
 * fall due and slow ones when they have waited longest, so the middle need not be read.
 */
export function candidatesPerEnd(count: number): number {
  return count + 200;
}

/** The `count` pages that are latest in proportion to their own waits. */
export function mostUrgent<Page extends Waiting>(
  due: readonly Page[],
  count: number,
  now: number,
  intervals: Intervals,
): Page[] {
  if (count >= due.length) return [...due];
  // Pages slower than daily keep their order, so that neither a hint nor the deep interval is put off for long.
  const longestMs = scaledDayMs(intervals);
  const urgencyOf = ({ dueAt, waitMs }: Page) => (now - dueAt) / Math.max(Math.min(waitMs, longestMs), intervals.minMs);
  // Any `count` pages set a bar that the best must reach, which leaves few to sort.
  const bar = due.slice(0, count).reduce((least, page) => Math.min(least, urgencyOf(page)), Infinity);
  return due
    .filter((page) => urgencyOf(page) >= bar)
    .sort((a, b) => urgencyOf(b) - urgencyOf(a))
    .slice(0, count);
}
