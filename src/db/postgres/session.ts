import type pg from "pg";
import { SECOND } from "../../core/duration.ts";
import { clamp } from "../../core/numbers.ts";
import type { PostgresAddress } from "./address.ts";
import { openConnection } from "./connect.ts";
import { asDriverError } from "./errors.ts";
import { Pipeline } from "./pipeline.ts";
import { type Call, type Columns, RoundTrip } from "./round-trip.ts";

export const FROZEN_AFTER_SECONDS = 10;

const SETTINGS = [
  // A frozen worker must not keep its locks for long.
  `idle_in_transaction_session_timeout = '${FROZEN_AFTER_SECONDS}s'`,
  "statement_timeout = 0",
  // Every statement is written to use an index. Otherwise a scan that was planned for a small table would stay in use
  // as it grew.
  "enable_seqscan = off",
  "enable_bitmapscan = off",
  "enable_hashjoin = off",
  "enable_mergejoin = off",
  "jit = off",
];

/**
 * A plan that was made for a small table may be slow on a large one, and the server's statistics lag by a minute or more.
 * So plans are made afresh, at first often, since a new store grows fastest.
 */
const KEEP_PLANS_MS = { min: SECOND, max: 30 * SECOND };

// LZ4 is much quicker than the default compression.
const SERVER_FACTS = `
  SELECT pg_backend_pid() AS pid,
    EXISTS (SELECT FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)) AS "hasLz4"`;

/** Fields of the driver's client that its types leave out. */
interface DriverFacts {
  processID: number;
  connectionParameters: { application_name?: string };
}

/**
 * One connection, set up for the store's schema.
 *
 * A pooler such as PgBouncer may run each transaction on a different server connection, which other clients use in
 * between. So behind a pooler, each transaction applies its own settings, and no statement stays prepared.
 */
export class PostgresSession {
  readonly #client: pg.Client;
  /** The settings that each transaction applies behind a pooler. On a direct connection they are set once. */
  #localSettings: string[] = [];
  /** Null behind a pooler. */
  #prepared: Map<string, Columns> | null = null;
  readonly #openedAt = performance.now();
  #replanAt = this.#openedAt + KEEP_PLANS_MS.min;

  private constructor(client: pg.Client) {
    this.#client = client;
  }

  static async open(address: PostgresAddress): Promise<PostgresSession> {
    return new PostgresSession(await openConnection(address));
  }

  /** Must come before the first transaction. */
  async setUp(schema: string): Promise<void> {
    const { processID, connectionParameters } = this.#client as pg.Client & DriverFacts;
    const settings = [`search_path = "${schema}"`, ...SETTINGS];
    // Not sent when connecting, since PgBouncer would leave the name in place for a later client that has none.
    if (!connectionParameters.application_name) settings.push("application_name = 'freshet'");
    const [server] = await this.query<{ pid: number; hasLz4: boolean }>(SERVER_FACTS);
    if (server?.hasLz4) settings.push("default_toast_compression = lz4");
    // Detects a pooler. A server sends its real process id when a client connects, but a pooler makes a number up.
    if (server?.pid !== processID) {
      this.#localSettings = settings.map((setting) => `SET LOCAL ${setting};`);
      return;
    }
    this.#prepared = new Map();
    await this.query(settings.map((setting) => `SET ${setting};`).join(""));
  }

  /**
   * Returns the pipeline of a new transaction. Nothing has been sent yet. `lock` is a LOCK statement, which runs before
   * the transaction takes its snapshot.
   */
  begin(mode: string, lock?: string): Pipeline {
    const pipeline = new Pipeline(this);
    const now = performance.now();
    pipeline.add({ text: `BEGIN ISOLATION LEVEL ${mode}` });
    for (const text of this.#localSettings) pipeline.add({ text });
    if (lock) pipeline.add({ text: lock });
    if (this.#prepared && now > this.#replanAt) {
      // Unlike SET and LOCK, this takes the snapshot, so it must come last.
      pipeline.add({ text: "DISCARD PLANS" });
      this.#replanAt = now + clamp(now - this.#openedAt, KEEP_PLANS_MS.min, KEEP_PLANS_MS.max);
    }
    return pipeline;
  }

  /** Runs `statements` as a transaction of their own, in one round trip. */
  transact<Row>(statements: string): Promise<Row[]> {
    return this.query(`${this.#localSettings.join("")} ${statements}`);
  }

  /**
   * Several statements in one round trip. Returns the rows of the last. The settings hold only within a transaction.
   */
  async query<Row>(text: string): Promise<Row[]> {
    const results = await this.#client.query(text).catch((error) => Promise.reject(asDriverError(error)));
    return [results].flat().at(-1)?.rows ?? [];
  }

  /** Runs statements that have values, in one round trip, and fills in their results. */
  execute(calls: Call[]): Promise<void> {
    return new Promise((resolve, reject) => {
      const onEnd = (error: unknown) => (error ? reject(asDriverError(error)) : resolve());
      this.#client.query(new RoundTrip(this.#client, this.#prepared, calls, onEnd));
    });
  }

  /** Calls `listener` when the connection is lost or closed. */
  onEnd(listener: () => void): void {
    this.#client.once("error", listener).once("end", listener);
  }

  /** Destroys the connection, failing any query that is waiting on it. */
  destroy(why: string): void {
    this.#client.connection.stream.destroy(new Error(why));
  }

  close(): Promise<void> {
    return this.#client.end();
  }
}
