/** Spreads out a burst of tasks. Each holds one of a few places until it settles, but a slow one no longer than `holdMs`. */
export class Pacer {
  readonly #holdMs: number;
  readonly #waiting: (() => void)[] = [];
  #freePlaces: number;

  constructor(places: number, holdMs: number) {
    this.#freePlaces = places;
    this.#holdMs = holdMs;
  }

  async run<T>(task: () => Promise<T>): Promise<T> {
    if (this.#freePlaces > 0) this.#freePlaces--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));

    let holding = true;
    const leave = () => {
      if (!holding) return;
      holding = false;
      clearTimeout(timer);
      const next = this.#waiting.shift();
      if (next) next();
      else this.#freePlaces++;
    };
    const timer = setTimeout(leave, this.#holdMs);
    try {
      return await task();
    } finally {
      leave();
    }
  }
}
