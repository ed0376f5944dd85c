import type { Clock } from "../core/clock.ts";
import { FreshetError } from "../core/errors.ts";
import { dispatchTo, type Store } from "../store/store.ts";

const RETRY_MS = 500;

interface Terms {
  clock: Clock;
  /** Ends the waiting, with the store's error. */
  signal: AbortSignal;
  /** Null waits for ever. */
  patienceMs: number | null;
  onNotice(message: string): void;
}

/** Stands in front of a store, and holds each call for as long as the database is away. */
export class OutageGuard {
  readonly store: Store;
  /** Outages so far. A call that was cut off may have been carried out, and so have been carried out twice. */
  count = 0;
  readonly #terms: Terms;
  #awaySince: number | null = null;
  #held = 0;

  constructor(store: Store, terms: Terms) {
    this.#terms = terms;
    this.store = dispatchTo((name, input) =>
      this.#call(() => (store[name] as (...input: unknown[]) => Promise<unknown>)(...input)),
    );
  }

  get isAway(): boolean {
    return this.#awaySince !== null;
  }

  async #call(send: () => Promise<unknown>): Promise<unknown> {
    try {
      return await send();
    } catch (error) {
      if (!isOutage(error)) throw error;
      return this.#outlast(send, error);
    }
  }

  async #outlast(send: () => Promise<unknown>, firstError: FreshetError): Promise<unknown> {
    const { clock, signal, patienceMs, onNotice } = this.#terms;
    if (this.#held++ === 0) {
      this.count++;
      this.#awaySince = clock.now();
      onNotice(`${firstError.message} Waiting for it to come back.`);
    }
    let hasAnswered = false;
    try {
      for (let error = firstError; ; ) {
        await clock.sleep(RETRY_MS, signal);
        if (signal.aborted || clock.now() - (this.#awaySince ?? 0) > (patienceMs ?? Infinity)) throw error;
        try {
          const result = await send();
          hasAnswered = true;
          return result;
        } catch (next) {
          if (!isOutage(next)) throw next;
          error = next;
        }
      }
    } finally {
      if (--this.#held === 0) {
        this.#awaySince = null;
        if (hasAnswered) onNotice("The store is back.");
      }
    }
  }
}

function isOutage(error: unknown): error is FreshetError {
  return error instanceof FreshetError && error.code === "store-unavailable";
}
