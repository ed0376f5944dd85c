import { userInfo } from "node:os";
import pg from "pg";
import { SECOND } from "../../core/duration.ts";
import type { PostgresAddress } from "./address.ts";
import { asDriverError } from "./errors.ts";

const { INT8, NUMERIC } = pg.types.builtins;

export const FROZEN_AFTER_SECONDS = 10;

const SETTINGS = `
  -- A frozen worker must not keep its locks for long.
  SET idle_in_transaction_session_timeout = '${FROZEN_AFTER_SECONDS}s'; SET statement_timeout = 0;
  -- Every statement is written for an index. A plan made while a table was small would stay in use as it grew.
  SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
  SET jit = off`;

/** A few connections, each set up for the store's schema. */
export class Connections {
  readonly #pool: pg.Pool;
  readonly #schema: string;
  readonly #clients = new Set<pg.PoolClient>();
  readonly #ready = new WeakSet<pg.PoolClient>();

  constructor({ connectionString, schema }: PostgresAddress, size: number) {
    this.#schema = schema;
    // As psql does. The driver goes by $USER, which a service often lacks.
    pg.defaults.user ??= userInfo().username;
    this.#pool = new pg.Pool({
      connectionString,
      max: size,
      fallback_application_name: "freshet",
      idleTimeoutMillis: 60 * SECOND,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10 * SECOND,
      Client: PromptClient,
      types: {
        getTypeParser: (oid: number) => (oid === INT8 || oid === NUMERIC ? Number : pg.types.getTypeParser(oid)),
      },
    });
    // The next statement on that connection fails too, and says why.
    this.#pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
    this.#pool
      .on("connect", (client) => this.#clients.add(client))
      .on("remove", (client) => this.#clients.delete(client));
  }

  /** A connection on which `use` has failed is rolled back, or else closed. */
  async with<Result>(use: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
    const client = await this.#connect();
    let isBroken = false;
    try {
      if (!this.#ready.has(client)) await query(client, `SET search_path = "${this.#schema}"; ${SETTINGS}`);
      this.#ready.add(client);
      return await use(client);
    } catch (error) {
      isBroken = await client.query("ROLLBACK").then(
        () => false,
        () => true,
      );
      throw error;
    } finally {
      client.release(isBroken);
    }
  }

  /** Fails whatever is waiting on these connections. */
  sever(why: string): void {
    for (const client of this.#clients) (client as unknown as pg.Client).connection.stream.destroy(new Error(why));
  }

  close(): Promise<void> {
    return this.#pool.end();
  }

  async #connect(): Promise<pg.PoolClient> {
    try {
      return await this.#pool.connect();
    } catch (error) {
      throw asDriverError(error);
    }
  }
}

/** The pool's own timeout would also count the wait for a connection that is merely busy. */
class PromptClient extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super({ ...config, password: config?.password, connectionTimeoutMillis: 10 * SECOND });
  }
}

/** Several statements in one round trip. Returns the rows of the last. */
export async function query<Row>(client: pg.ClientBase, text: string): Promise<Row[]> {
  const results = await client.query(text).catch((error) => Promise.reject(asDriverError(error)));
  return [results].flat().at(-1)?.rows ?? [];
}
