// How often a page changes: its own visits are the evidence, and its directory's experience is the prior.

import { clamp } from "../../core/clamp.ts";
import { DAY } from "../../core/duration.ts";
import { directoryOf, pathOf } from "../../core/url.ts";
import { packEvidence, packExperience, unpackEvidence, unpackExperience } from "./encoding.ts";
import type { Intervals } from "./limits.ts";
import { type Belief, blend, changeChances, expected, normalized, PERIODS_MS, uninformedBelief } from "./paces.ts";

/** The chance that a page takes up a new pace: at any visit, and in the course of a deep interval. */
const SHIFT_PER_VISIT = 0.002;
const SHIFT_PER_DEEP_INTERVAL = 0.02;

/** The chance that it has done so since its last visit, which no evidence can rule out. */
const UNSEEN_SHIFT = 0.002;

/** A directory's experience fades over this many deep intervals. */
const DIRECTORY_MEMORY = 1;

/** Every directory is taken to hold this many pages of unknown pace, so that none is sure of a newcomer. */
const UNKNOWN_PAGES = 2;

/** The directory whose experience a page shares. `/blog/hello/` is a page of `/blog/`, as `/blog/hello` is. */
export function paceDirectoryOf(url: string): string {
  const directory = directoryOf(url);
  return directory === url && pathOf(url) !== "/" ? directoryOf(url.slice(0, -1)) : directory;
}

/** Adds a visit, `elapsedMs` after the one before, to a page's evidence. */
export function observe(
  evidence: Uint8Array | null,
  elapsedMs: number,
  changed: boolean,
  intervals: Intervals,
): Uint8Array {
  // A change in no time at all, as after the clock was set back, would rule out every pace.
  const waitedMs = Math.max(elapsedMs, 1);
  const past = unpackEvidence(evidence);
  // After a shift the past says nothing. That keeps every pace within reach of a few visits.
  const shift = -Math.expm1(-SHIFT_PER_VISIT - (SHIFT_PER_DEEP_INTERVAL * waitedMs) / intervals.deepMs);
  const afterShift = shift * expected(uninformedBelief(intervals), past);
  return packEvidence(
    changeChances(waitedMs).map((chance, rung) => {
      const fit = Math.max(changed ? chance : 1 - chance, Number.EPSILON);
      return ((1 - shift) * (past[rung] ?? 0) + afterShift) * fit;
    }),
  );
}

export function beliefOf(evidence: Uint8Array | null, experience: Uint8Array | null, intervals: Intervals): Belief {
  const uninformed = uninformedBelief(intervals);
  const directory = unpackExperience(experience);
  const weights = unpackEvidence(evidence).slice();
  for (let rung = 0; rung < weights.length; rung++) {
    const pages = directory ? (directory.pageMs[rung] ?? 0) / directory.watchedMs : 0;
    weights[rung] = (weights[rung] ?? 0) * (pages + UNKNOWN_PAGES * (uninformed[rung] ?? 0));
  }
  return blend(normalized(weights), uninformed, UNSEEN_SHIFT);
}

/**
 * Adds a visit to its directory's experience; `evidence` already includes it.
 * The visit counts for the time it covers, so a page weighs the same however often it is visited.
 */
export function learn(
  experience: Uint8Array | null,
  evidence: Uint8Array,
  elapsedMs: number,
  now: number,
  intervals: Intervals,
): Uint8Array {
  const memoryMs = DIRECTORY_MEMORY * intervals.deepMs;
  const coveredMs = clamp(elapsedMs, 1, memoryMs);
  const past = unpackExperience(experience) ?? { updatedAt: now, watchedMs: 0, pageMs: [] };
  const kept = Math.exp(-Math.max(now - past.updatedAt, 0) / memoryMs);
  return packExperience({
    updatedAt: now,
    watchedMs: Math.max(kept * past.watchedMs + (1 - kept) * memoryMs, coveredMs),
    pageMs: beliefOf(evidence, experience, intervals).map(
      (chance, rung) => kept * (past.pageMs[rung] ?? 0) + coveredMs * chance,
    ),
  });
}

const LOG_DAILY_RATES = PERIODS_MS.map((periodMs) => Math.log(DAY / periodMs));

/** The likely rate, for people to read: a geometric mean, since a faint chance of a fast pace would swamp a plain one. */
export function changesPerDay(belief: Belief): number {
  return Math.exp(expected(belief, LOG_DAILY_RATES));
}

/** That the page has changed within `elapsedMs` of its last visit. */
export function chanceOfChange(belief: Belief, elapsedMs: number): number {
  return expected(belief, changeChances(elapsedMs));
}
