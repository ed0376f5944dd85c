import { expect, test } from "vitest";
import { CueFinder } from "../../../src/parse/html/write/cue-finder.ts";

test("it finds what a plain search finds, where cues overlap or lie within each other", () => {
  const phrases = ["abab", "bab", "aab", "ba", "abba", "bbb", "abc"];
  const finder = new CueFinder(phrases.map((phrase, bit) => [1 << bit, [phrase]]));
  for (let number = 4 ** 6; number < 2 * 4 ** 6; number++) {
    const line = number.toString(4).replace(/\d/g, (digit) => "abcx".charAt(Number(digit)));
    const expected = phrases.reduce((kinds, phrase, bit) => kinds | (Number(line.includes(phrase)) << bit), 0);
    expect(finder.kindsIn(line), line).toBe(expected);
  }
});

test.each([
  ["VOR7 Tagen", 1],
  ["v o r ٣", 1],
  ["vor Tagen", 0],
  ["ΏΡΕΣ", 2],
  ["Назад, 3 天前", 6],
])("case, spaces and the value of a digit make no difference in %s", (line, kinds) => {
  const finder = new CueFinder([
    [1, ["vor 1"]],
    [2, ["ώρες", "назад"]],
    [4, ["天前"]],
  ]);
  expect(finder.kindsIn(line)).toBe(kinds);
});
