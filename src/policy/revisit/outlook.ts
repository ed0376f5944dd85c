// How the case for a visit grows with the wait. It is tabulated, so that trying many prices on a page is cheap.
import { type Belief, changeChances, expected, PACE_STEP, PERIODS_MS } from "./paces.ts";

const WAITS_MS = PERIODS_MS;
const WORTHS = WAITS_MS.map((waitMs) => PERIODS_MS.map((periodMs) => worthOfVisit(waitMs, periodMs)));
const CHANCES = WAITS_MS.map(changeChances);
const NONE_WORKED_OUT = WAITS_MS.map(() => Number.NaN);
const LOG_PACE_STEP = Math.log(PACE_STEP);

/** A rising quantity, after each wait in `WAITS_MS`. A search looks at few entries, so each is worked out on demand. */
class Curve {
  readonly #belief: Belief;
  readonly #byWaitAndPace: readonly (readonly number[])[];
  readonly #logarithms = NONE_WORKED_OUT.slice();

  constructor(belief: Belief, byWaitAndPace: readonly (readonly number[])[]) {
    this.#belief = belief;
    this.#byWaitAndPace = byWaitAndPace;
  }

  logarithmAt(rung: number): number {
    if (Number.isNaN(this.#logarithms[rung])) {
      this.#logarithms[rung] = Math.log(expected(this.#belief, this.#byWaitAndPace[rung] ?? []));
    }
    return this.#logarithms[rung] as number;
  }
}

export interface Outlook {
  /** What a visit is worth to the age of the index, in ms², for a page of importance 1. */
  worth: Curve;
  /** That the visit finds a change. */
  chance: Curve;
}

export function outlookOf(belief: Belief): Outlook {
  return { worth: new Curve(belief, WORTHS), chance: new Curve(belief, CHANCES) };
}

/** The wait after which a curve reaches `level`: 0 if it starts there, infinite if it never does. */
export function waitUntil(curve: Curve, level: number): number {
  const logarithm = Math.log(level);
  let reached = 0;
  for (let end = WAITS_MS.length; reached < end; ) {
    const middle = (reached + end) >> 1;
    if (curve.logarithmAt(middle) >= logarithm) end = middle;
    else reached = middle + 1;
  }
  if (reached === 0) return 0;
  if (reached === WAITS_MS.length) return Number.POSITIVE_INFINITY;
  // Between two entries both curves are close to a power of the wait.
  const below = curve.logarithmAt(reached - 1);
  const part = (logarithm - below) / (curve.logarithmAt(reached) - below);
  return (WAITS_MS[reached - 1] ?? 0) * Math.exp(part * LOG_PACE_STEP);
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
