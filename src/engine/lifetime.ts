import { setMaxListeners } from "node:events";

/** The calls that are under way on one open store, so that closing can stop them and wait for them. */
export class Lifetime {
  readonly #stops = new Set<() => void>();
  readonly #runs = new Set<Promise<unknown>>();
  #isOver = false;

  /** `start` gets a signal that aborts with `given`, or at the end. */
  async run<Result>(given: AbortSignal | undefined, start: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const { signal, forget } = this.#link(given);
    const run = (async () => start(signal))();
    this.#runs.add(run);
    try {
      return await run;
    } finally {
      this.#runs.delete(run);
      forget();
    }
  }

  /** As `run`, but the end does not wait for a stream, whose reader may never come back. */
  async *stream<Item>(
    given: AbortSignal | undefined,
    start: (signal: AbortSignal) => AsyncIterable<Item>,
  ): AsyncGenerator<Item> {
    const { signal, forget } = this.#link(given);
    try {
      yield* start(signal);
    } finally {
      forget();
    }
  }

  async end(): Promise<void> {
    this.#isOver = true;
    for (const stop of this.#stops) stop();
    await Promise.allSettled(this.#runs);
  }

  /**
   * Each call has a signal of its own, which goes when the call does. On one that lasts, Node 20 keeps something of
   * every `AbortSignal.any`, and can fail to remove a listener, which then holds on to its whole run.
   */
  #link(given: AbortSignal | undefined): { signal: AbortSignal; forget(): void } {
    const controller = new AbortController();
    const stop = () => controller.abort();
    if (this.#isOver || given?.aborted) stop();
    this.#stops.add(stop);
    // A busy backend passes one signal to many calls at once.
    if (given) setMaxListeners(0, given);
    given?.addEventListener("abort", stop);
    const forget = () => {
      this.#stops.delete(stop);
      given?.removeEventListener("abort", stop);
    };
    return { signal: controller.signal, forget };
  }
}
