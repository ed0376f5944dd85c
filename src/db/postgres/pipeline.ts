// Gathers a transaction's statements into as few round trips as possible, since a round trip costs both sides more CPU
// time than a small statement does.
//
// - The server runs the statements in the order in which they were given.
// - A statement whose result nobody needs waits, and goes with the next one that has a result. That one gets its error.
// - After an error, nothing more is sent.
import type { EncodedValue } from "./parameters.ts";
import type { Call, Statement } from "./round-trip.ts";

interface Connection {
  /** Runs these in one round trip. */
  execute(calls: Call[]): Promise<void>;
}

/** Bounds the memory of a transaction that only writes, such as a copy of a whole store. */
const MAX_WAITING = { calls: 500, bytes: 1024 * 1024 };

export class Pipeline {
  readonly #connection: Connection;
  #waiting: Call[] = [];
  #waitingBytes = 0;
  /** The next round trip, once one has been scheduled. It takes whatever is waiting when it starts. */
  #next: Promise<void> | null = null;
  #latest: Promise<void> = Promise.resolve();
  #isClosed = false;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Adds a statement to the next round trip, and returns the place for its result. */
  add<Row>(statement: Statement, values: EncodedValue[] = []): Call<Row> {
    const call = { statement, values, rows: [], count: 0 };
    this.#waiting.push(call);
    for (const value of values) this.#waitingBytes += value?.length ?? 0;
    return call;
  }

  /** Runs a statement whose result is needed. */
  async query<Row>(statement: Statement, values?: EncodedValue[]): Promise<Call<Row>> {
    const call = this.add<Row>(statement, values);
    await this.flush();
    return call;
  }

  /** Runs a statement whose result is not needed, now or later. */
  async defer(statement: Statement, values?: EncodedValue[]): Promise<void> {
    this.add(statement, values);
    if (this.#waiting.length >= MAX_WAITING.calls || this.#waitingBytes >= MAX_WAITING.bytes) await this.flush();
  }

  /** Resolves when all the statements so far have run. */
  flush(): Promise<void> {
    // The tick comes after all pending promise callbacks, so the queries of one `together` go together.
    this.#next ??= this.#latest.then(() => new Promise(process.nextTick)).then(() => this.#send());
    this.#latest = this.#next;
    return this.#next;
  }

  /** A branch of a failed operation may still be running. It must not reach the connection's next transaction. */
  close(): void {
    this.#isClosed = true;
  }

  async #send(): Promise<void> {
    if (this.#isClosed) throw new Error("A statement came after its transaction had ended.");
    const calls = this.#waiting;
    this.#waiting = [];
    this.#waitingBytes = 0;
    this.#next = null;
    if (calls.length > 0) await this.#connection.execute(calls);
  }
}
