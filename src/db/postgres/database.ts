import { setTimeout as sleep } from "node:timers/promises";
import type { Isolation } from "../operations.ts";
import { checkVersion } from "../schema.ts";
import { required } from "../sql.ts";
import { type PostgresAddress, parseAddress } from "./address.ts";
import { isConflict, translatePostgresError } from "./errors.ts";
import { migrate, type OpenMode } from "./migrate.ts";
import { ConnectionPool } from "./pool.ts";
import { FROZEN_AFTER_SECONDS } from "./session.ts";
import type { StatementCache } from "./statements.ts";
import { PostgresTransaction } from "./transaction.ts";

const CONNECTIONS = 6;
/** After this many conflicts, a transaction takes the write lock exclusively, so that it is sure to succeed. */
const OPTIMISTIC_TRIES = 6;
const TIME = "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

// Ends the sessions of frozen workers that hold the write lock. The server's own idle timeout does not cover a client
// that froze halfway through a round trip.
const END_FROZEN_SESSIONS = `
  SELECT pg_terminate_backend(pid) FROM pg_stat_activity a
  WHERE (wait_event = 'ClientWrite' OR (wait_event = 'ClientRead' AND state = 'active'))
    AND usename = current_user AND application_name = current_setting('application_name')
    AND query_start < now() - interval '${FROZEN_AFTER_SECONDS} seconds'
    AND EXISTS (SELECT FROM pg_locks WHERE pid = a.pid AND database = a.datid AND relation = 'turnstile'::regclass)`;

const FACTS = `SELECT ${TIME} AS time, pg_backend_pid() AS pid, version`;
const READ_FACTS = `${FACTS} FROM freshet_version`;
// The short lock timeout ends a deadlock long before the server would detect it. An ordinary write's statements are
// small, and to plan one for each set of values would often take longer than to run it.
const READ_FACTS_FOR_WRITE = `${FACTS}, set_config('lock_timeout', '500ms', true) AS timeout,
  set_config('plan_cache_mode', 'force_generic_plan', true) AS plans FROM freshet_version`;

// The write lock is a lock on the empty table `turnstile`. Ordinary writes share it, and `alone` operations take it
// exclusively.
const BEGIN: Record<Isolation, { level: string; lock?: string; facts: string }> = {
  read: { level: "REPEATABLE READ READ ONLY", facts: READ_FACTS },
  snapshot: { level: "REPEATABLE READ", lock: "ROW SHARE", facts: READ_FACTS_FOR_WRITE },
  locking: { level: "READ COMMITTED", lock: "ROW SHARE", facts: READ_FACTS_FOR_WRITE },
  urgent: { level: "READ COMMITTED", facts: READ_FACTS },
  alone: { level: "READ COMMITTED", lock: "EXCLUSIVE", facts: READ_FACTS },
};

/** One process's access to a PostgreSQL store. Driver errors are translated into `FreshetError`s here. */
export class PostgresDatabase {
  readonly #address: PostgresAddress;
  readonly #connections: ConnectionPool;
  /** A separate connection for heartbeats, which must not queue behind other work. */
  readonly #urgentConnection: ConnectionPool;
  readonly #statements: StatementCache;

  private constructor(address: PostgresAddress, connections: ConnectionPool, statements: StatementCache) {
    this.#address = address;
    this.#connections = connections;
    this.#urgentConnection = new ConnectionPool(address, 1);
    this.#statements = statements;
  }

  static async open(location: string, mode: OpenMode): Promise<PostgresDatabase> {
    const address = parseAddress(location);
    const connections = new ConnectionPool(address, CONNECTIONS);
    try {
      const statements = await connections.with((session) => migrate(session, address, mode));
      return new PostgresDatabase(address, connections, statements);
    } catch (error) {
      await connections.close();
      throw translatePostgresError(error, address.name);
    }
  }

  get name(): string {
    return this.#address.name;
  }

  /**
   * Runs `work` as a transaction, and retries it after a conflict. With a null `now`, `tx.now` is the database's time.
   */
  async perform<Result>(
    isolation: Isolation,
    now: number | null,
    work: (tx: PostgresTransaction) => Promise<Result>,
  ): Promise<Result> {
    for (let tries = 1; ; tries++) {
      const mode = tries > OPTIMISTIC_TRIES ? "alone" : isolation;
      try {
        return await this.#attempt(mode, now, work);
      } catch (error) {
        if (!isConflict(error) || tries > 2 * OPTIMISTIC_TRIES) throw translatePostgresError(error, this.name);
      }
      await sleep(Math.random() * 2 ** Math.min(tries, OPTIMISTIC_TRIES));
    }
  }

  /**
   * Reads the database's time. This runs every few seconds, so it also detects a silent server and ends frozen workers.
   */
  async time(timeoutMs: number): Promise<number> {
    const deadline = setTimeout(() => {
      for (const connections of [this.#connections, this.#urgentConnection])
        connections.destroy("it has stopped answering");
    }, timeoutMs);
    try {
      const rows = await this.#urgentConnection.with((session) =>
        session.transact<{ time: number }>(`${END_FROZEN_SESSIONS}; SELECT ${TIME} AS time`),
      );
      return required(rows[0]).time;
    } catch (error) {
      throw translatePostgresError(error, this.name);
    } finally {
      clearTimeout(deadline);
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.#connections.close(), this.#urgentConnection.close()]);
  }

  #attempt<Result>(
    mode: Isolation,
    now: number | null,
    work: (tx: PostgresTransaction) => Promise<Result>,
  ): Promise<Result> {
    return (mode === "urgent" ? this.#urgentConnection : this.#connections).with(async (session) => {
      const statements = this.#statements;
      const { level, lock, facts } = BEGIN[mode];
      // BEGIN, LOCK and COMMIT have no plan to keep, and once prepared they would go uncounted by pg_stat_statements.
      const pipeline = session.begin(level, lock && `LOCK TABLE turnstile IN ${lock} MODE`);
      try {
        const { rows } = await pipeline.query<{ time: number; pid: number; version: number }>(statements.named(facts));
        const { time, pid, version } = required(rows[0]);
        checkVersion(version, this.name);
        const result = await work(
          new PostgresTransaction(pipeline, statements, { now: now ?? time, isAlone: mode === "alone", session: pid }),
        );
        await pipeline.query({ text: "COMMIT" });
        return result;
      } finally {
        pipeline.close();
      }
    });
  }
}
