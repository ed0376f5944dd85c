import type { Clock } from "./clock.ts";

/** A sleep that others can cut short. A ring that comes before the sleep is not lost. */
export class Alarm {
  readonly #clock: Clock;
  #rung = false;
  #sleeping: AbortController | null = null;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  ring(): void {
    this.#rung = true;
    this.#sleeping?.abort(null);
  }

  async sleep(ms: number): Promise<void> {
    if (!this.#rung) {
      this.#sleeping = new AbortController();
      await this.#clock.sleep(ms, this.#sleeping.signal);
      this.#sleeping = null;
    }
    this.#rung = false;
  }
}
