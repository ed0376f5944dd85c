import { readFileSync } from "node:fs";
import { join } from "node:path";

/** The cases of one set of the corpus. */
export function readCases(corpusDir, set) {
  return readFileSync(join(corpusDir, set, "cases.jsonl"), "utf8")
    .split("\n")
    .filter((line) => line.trim() !== "")
    .map((line) => JSON.parse(line));
}

/**
 * One row of the report. `target` is the share that must pass, or null for a group that is only reported.
 * `compare` gives a case's `[actual, expected]`; if it throws, the case fails.
 */
export function scoreGroup(name, target, cases, compare) {
  const failures = cases.flatMap((testCase) => {
    try {
      const [actual, expected] = compare(testCase).map((value) => JSON.stringify(value));
      return actual === expected ? [] : [`${testCase.id}: expected ${expected}, got ${actual}`];
    } catch (error) {
      return [`${testCase.id}: ${error}`];
    }
  });
  return { name, passed: cases.length - failures.length, total: cases.length, target, failures };
}
