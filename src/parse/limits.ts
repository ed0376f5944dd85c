// Limits that stop a small document from taking a great deal of time or memory. core/limits.ts has the numbers.
import { UnreadableError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";

/**
 * Counts the text that parsing repeats, and throws past a limit. For example, every relative link gets a copy of the
 * base URL, so a few megabytes of short links under a long base would become gigabytes.
 */
export class ExpansionLimit {
  readonly #what: string;
  #remaining: number = LIMITS.expandedCharacters;

  /** `what` names the repeated text in the error message, such as "addresses". */
  constructor(what: string) {
    this.#what = what;
  }

  /** Counts the text, and returns it unchanged. */
  add<Text extends string | null>(text: Text): Text {
    this.#remaining -= text?.length ?? 0;
    if (this.#remaining >= 0) return text;
    const limit = LIMITS.expandedCharacters.toLocaleString("en");
    throw new UnreadableError("too-large", `Written out in full, its ${this.#what} take more than ${limit} characters`);
  }
}

export function tooDeep(): UnreadableError {
  return new UnreadableError("too-deep", `more than ${LIMITS.nesting} elements are open at once`);
}

export function tooMany(limit: number, things: string): UnreadableError {
  return new UnreadableError("too-large", `The document has more than ${limit.toLocaleString("en")} ${things}`);
}
