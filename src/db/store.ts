// The main thread's side of a store. Each method call is sent to the store's thread, and runs there as one transaction.
import { type Clock, systemClock } from "../core/clock.ts";
import { waitingForDescriptors } from "../core/descriptors.ts";
import { FreshetError } from "../core/errors.ts";
import { Thread } from "../core/thread.ts";
import type { SnapshotRequest } from "./backup/snapshot.ts";
import { isPostgres } from "./location.ts";
import { DatabaseClock } from "./postgres/clock.ts";

/** A message to a store's thread. With a null `now`, the operation uses the database's time. */
export type StoreMessage =
  | { name: "operation"; operation: string; now: number | null; input: unknown[] }
  | { name: "open"; location: string; create: boolean }
  | ({ name: "snapshot" } & SnapshotRequest)
  | { name: "time"; timeoutMs: number }
  | { name: "close" };

/** The programs in `dist` that serve each kind of store on a thread. */
export const STORE_THREADS = { sqlite: "engine/store/sqlite-thread", postgres: "engine/store/postgres-thread" };

/** With a limit under 2,048 MB, V8 collects when the heap has doubled. Above that, it lets the heap grow fourfold. */
const THREAD_MEMORY = { maxYoungGenerationSizeMb: 16, maxOldGenerationSizeMb: 2000 };

export interface StoreConnection<Store> {
  store: Store;
  /** The clock that all processes on this store share. */
  clock: Clock;
  close(): Promise<void>;
}

function startThread(kind: keyof typeof STORE_THREADS): Thread<StoreMessage, unknown> {
  return Thread.acquire(STORE_THREADS[kind], { resourceLimits: THREAD_MEMORY });
}

/** Leaves an idle thread loading its code, for the next SQLite store to take. */
export function preloadSqlite(): void {
  void startThread("sqlite").release();
}

/** Opens the store on its thread. If `clock` is given, it replaces the database's clock. */
export async function connect<Store extends object>(
  location: string,
  { create, clock }: { create: boolean; clock?: Clock },
): Promise<StoreConnection<Store>> {
  const isShared = isPostgres(location);
  const thread = startThread(isShared ? "postgres" : "sqlite");
  let databaseClock: DatabaseClock | undefined;
  try {
    await thread.call({ name: "open", location, create });
    if (isShared && !clock)
      databaseClock = await DatabaseClock.start(
        (timeoutMs) => thread.call({ name: "time", timeoutMs }) as Promise<number>,
      );
  } catch (error) {
    await thread.close();
    throw error;
  }
  // Once closed, the thread may be serving another store.
  let closing: Promise<void> | undefined;
  const close = async () => {
    databaseClock?.stop();
    if (thread.alive) await thread.call({ name: "close" });
    await thread.release();
  };
  return {
    store: dispatchTo(async (operation, input) => {
      if (closing) throw new FreshetError("usage", "This store has been closed.");
      return waitingForDescriptors(() =>
        thread.call({ name: "operation", operation, input, now: clock?.now() ?? null }),
      );
    }),
    clock: clock ?? databaseClock ?? systemClock,
    close: () => (closing ??= close()),
  };
}

/**
 * Returns an object whose every method calls `call`. It is a proxy, so this thread need not load the operations to
 * learn their names.
 */
export function dispatchTo<Store extends object>(call: (name: string, input: unknown[]) => Promise<unknown>): Store {
  const method =
    (name: string) =>
    (...input: unknown[]) =>
      call(name, input);
  // With a `then` it would be mistaken for a promise.
  return new Proxy({} as Store, { get: (_, name) => (name === "then" ? undefined : method(name as string)) });
}
