// How the case for a visit grows with the wait. It is tabulated, so that trying many prices on a page is cheap.
import { type Belief, changeChances, expected, PACE_STEP, PERIODS_MS } from "./paces.ts";

/** A rising quantity, after each wait in `WAITS_MS`. */
type Curve = readonly number[];

export interface Outlook {
  /** What a visit is worth to the age of the index, in ms², for a page of importance 1. */
  worth: Curve;
  /** That the visit finds a change. */
  chance: Curve;
}

const WAITS_MS = PERIODS_MS;
const WORTHS = WAITS_MS.map((waitMs) => PERIODS_MS.map((periodMs) => worthOfVisit(waitMs, periodMs)));
const CHANCES = WAITS_MS.map(changeChances);

export function outlookOf(belief: Belief): Outlook {
  return {
    worth: WORTHS.map((byPace) => expected(belief, byPace)),
    chance: CHANCES.map((byPace) => expected(belief, byPace)),
  };
}

/** The wait after which a curve reaches `level`: 0 if it starts there, infinite if it never does. */
export function waitUntil(curve: Curve, level: number): number {
  const reached = curve.findIndex((value) => value >= level);
  if (reached <= 0) return reached === 0 ? 0 : Number.POSITIVE_INFINITY;
  // Between two entries both curves are close to a power of the wait.
  const below = curve[reached - 1] ?? 0;
  const part = Math.log(level / below) / Math.log((curve[reached] ?? 0) / below);
  return (WAITS_MS[reached - 1] ?? 0) * PACE_STEP ** part;
}

/**
 * The age, summed over time, that a page saves by one more visit when it is visited every `waitMs`.
 * The index is youngest when this, times importance, is the same for all pages.
 */
function worthOfVisit(waitMs: number, periodMs: number): number {
  const changes = waitMs / periodMs;
  // The exact form loses all its digits to cancellation when a change is unlikely.
  const share = changes < 0.01 ? changes / 3 : 1 / 2 - (1 - Math.exp(-changes) * (1 + changes)) / changes ** 2;
  return share * waitMs ** 2;
}
