import { expect, test } from "vitest";
import { shortUrl } from "../../web/lib/format.ts";
import { niceCeiling, ratesOf, runsOf } from "../../web/lib/series.ts";

test("running totals become rates, however unevenly they were sampled", () => {
  const samples = [0, 5, 10, 310].map((seconds) => ({
    at: new Date(seconds * 1000).toISOString(),
    fetches: 900 + 2 * seconds,
  }));
  expect(ratesOf(samples, "fetches", 60_000)).toEqual([null, 120, 120, 120]);
});

test("a scale ends on a round number", () => {
  expect([0.01, 2, 4.1, 81, 1000].map(niceCeiling)).toEqual([0.01, 2, 6, 100, 1000]);
});

test("a missing value breaks a line", () => {
  expect(runsOf([null, 0, 1, null, 2]).map((run) => run.map(({ index }) => index))).toEqual([[1, 2], [4]]);
});

test.each([
  ["https://a.test/%E6%B2%B3", "a.test/河"],
  ["https://a.test/%E2%80%AEfdp.exe%20", "a.test/%E2%80%AEfdp.exe%20"],
  ["http://a.test/100%", "a.test/100%"],
])("%s is shown as %s", (url, shown) => {
  expect(shortUrl(url)).toBe(shown);
});
