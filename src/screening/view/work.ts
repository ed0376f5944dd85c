/** A page or its style sheets went past a limit. The message says which, as a clause. */
export class TooComplexError extends Error {}

/** A step is about the cost of testing one element against one part of a selector. */
const STEPS_A_PAGE = 30_000_000;

/** Counts steps and not time, so that a verdict does not depend on how busy the machine is. */
export class Work {
  #left = STEPS_A_PAGE;

  spend(steps: number): void {
    this.#left -= steps;
    if (this.#left < 0) throw new TooComplexError("its text, styles and scripts take too much work");
  }
}
