import pg from "pg";
import { FreshetError, messageOf } from "../../core/errors.ts";

// The codes are those of PostgreSQL's manual, appendix A.
/** A stale snapshot, a deadlock, a row locked too long, or a key that another transaction has just inserted. */
const CONFLICT = /^(40001|40P01|55P03|23505)$/;
/** A lost or refused connection, a shutdown, a full disk or too many clients, or a primary that has become a standby. */
const AWAY = /^(08|57|53|25006|25P03)/;
/** A wrong password, no such database, or too few rights. */
const REFUSED = /^(28|3D000|42501)/;

/** A failure of the connection, as opposed to one of our own code that ran between two statements. */
export class ConnectionError extends Error {}

export function asDriverError(error: unknown): unknown {
  if (error instanceof pg.DatabaseError) return error;
  // A name with several addresses fails with one error for each, and no message of its own.
  return new ConnectionError(messageOf(error instanceof AggregateError ? error.errors[0] : error));
}

export function isConflict(error: unknown): boolean {
  return error instanceof pg.DatabaseError && CONFLICT.test(error.code ?? "");
}

export function isAway(error: unknown): boolean {
  return error instanceof ConnectionError || (error instanceof pg.DatabaseError && AWAY.test(error.code ?? ""));
}

/** Says in the operator's terms what went wrong. Bugs pass through. */
export function explain(error: unknown, name: string): unknown {
  if (isAway(error))
    return new FreshetError("store-unavailable", `Cannot reach the store ${name}: ${messageOf(error)}.`);
  const isRefused = error instanceof pg.DatabaseError && REFUSED.test(error.code ?? "");
  return isRefused ? new FreshetError("store", `Cannot use the store ${name}: ${messageOf(error)}.`) : error;
}
