import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../src/core/duration.ts";
import { nextVisit, type VisitedPage } from "../../../src/policy/revisit/due.ts";
import { DEFAULT_INTERVALS } from "../../../src/policy/revisit/limits.ts";
import { beliefAfter, repeated } from "./history.ts";

const TICKER = beliefAfter(repeated(50, [5 * MINUTE, true]));
const NEWS = beliefAfter(repeated(20, [12 * HOUR, true], [12 * HOUR, false]));
const ARCHIVE = beliefAfter(repeated(12, [25 * DAY, false]));

/** The price at which an ever-changing page of mean importance waits this long. */
const priceFor = (waitMs: number) => waitMs ** 2 / 2;

function visit(page: Partial<VisitedPage>, price: number | null) {
  const usual = { belief: NEWS, importance: 1, visitedAt: 0, spread: 0.5, isFirstVisit: false };
  return nextVisit({ ...usual, ...page }, price, DEFAULT_INTERVALS);
}

test.each([
  ["a popular ticker", TICKER, 5000, "fresh", 5 * MINUTE, 30 * MINUTE],
  ["a news front page", NEWS, 10, "fresh", HOUR, DAY],
  ["an archive", ARCHIVE, 0.05, "deep", 24 * DAY, 27 * DAY],
  ["a page of no importance", TICKER, 0, "deep", 24 * DAY, 27 * DAY],
])("%s", (_, belief, importance, lane, soonest, latest) => {
  const next = visit({ belief, importance }, priceFor(DAY));
  expect(next.lane).toBe(lane);
  expect(next.dueAt).toBeGreaterThanOrEqual(soonest);
  expect(next.dueAt).toBeLessThanOrEqual(latest);
});

test("four times the importance halves an ever-changing page's wait", () => {
  const hoursFor = (importance: number) => visit({ belief: TICKER, importance }, priceFor(8 * HOUR)).dueAt / HOUR;
  expect(hoursFor(1)).toBeCloseTo(8, 1);
  expect(hoursFor(4)).toBeCloseTo(4, 1);
});

test("budget to spare is not spent on a page that never changes", () => {
  expect(visit({ belief: ARCHIVE, importance: 100 }, 1).lane).toBe("deep");
  expect(visit({ belief: TICKER }, 1).dueAt).toBe(5 * MINUTE);
});

test("first deep visits are spread over the deep interval", () => {
  const days = [0, 0.5, 1].map((spread) => visit({ importance: 0, isFirstVisit: true, spread }, null).dueAt / DAY);
  expect(days.map(Math.floor)).toEqual([1, 14, 27]);
});

test("a visit falls between the two intervals, and no later for more importance", () => {
  const page = fc.record({
    belief: fc.array(fc.tuple(fc.nat(60 * DAY), fc.boolean())).map((visits) => beliefAfter(visits)),
    importance: fc.double({ min: 0, max: 1e6, noNaN: true }),
    spread: fc.double({ min: 0, max: 1, noNaN: true }),
    isFirstVisit: fc.boolean(),
  });
  const price = fc.option(fc.integer({ min: 0, max: 25 }).map((power) => 10 ** power));
  const property = fc.property(page, price, (page, price) => {
    const { dueAt } = visit(page, price);
    expect(Number.isInteger(dueAt)).toBe(true);
    expect(dueAt).toBeGreaterThanOrEqual(DEFAULT_INTERVALS.minMs);
    expect(dueAt).toBeLessThan(DEFAULT_INTERVALS.deepMs);
    expect(visit({ ...page, importance: 3 * page.importance }, price).dueAt).toBeLessThanOrEqual(dueAt);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
