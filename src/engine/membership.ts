import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import type { Clock } from "../core/clock.ts";
import { SECOND } from "../core/duration.ts";
import type { Store } from "../store/store.ts";

/** The rest of a lease is a margin, in which this worker has stopped and no other has started. */
const USABLE_SHARE = 0.75;
const LONGEST_BEAT_MS = 5 * SECOND;

/** A worker's standing in the store. All its leases last as long as it keeps renewing this. */
export class Membership {
  readonly workerId: number;
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #leaseMs: number;
  #renewedAt: number;

  private constructor(workerId: number, { store, clock, leaseMs }: Terms, joinedAt: number) {
    this.workerId = workerId;
    this.#store = store;
    this.#clock = clock;
    this.#leaseMs = leaseMs;
    this.#renewedAt = joinedAt;
  }

  static async join(terms: Terms, siteIds: number[] | null): Promise<Membership> {
    await retireTheDead(terms.store, terms.clock);
    const joinedAt = terms.clock.now();
    const workerId = await terms.store.joinAsWorker({
      machine: MACHINE,
      pid: process.pid,
      leaseMs: terms.leaseMs,
      siteIds,
    });
    return new Membership(workerId, terms, joinedAt);
  }

  get beatMs(): number {
    return Math.min(this.#leaseMs / 4, LONGEST_BEAT_MS);
  }

  get holdsLeases(): boolean {
    return this.#clock.now() < this.#renewedAt + this.#leaseMs * USABLE_SHARE;
  }

  /** False if another worker has found this one expired, and taken its leases away. */
  async renew(): Promise<boolean> {
    const askedAt = this.#clock.now();
    if (!(await this.#store.renewWorker(this.workerId, this.#leaseMs))) return false;
    this.#renewedAt = askedAt;
    await retireTheDead(this.#store, this.#clock);
    return true;
  }

  leave(): Promise<void> {
    return this.#store.retireWorkers([this.workerId]);
  }
}

interface Terms {
  store: Store;
  clock: Clock;
  leaseMs: number;
}

/** Process ids mean the same only on one machine, and there only within one container. */
const MACHINE = [hostname(), attempt(() => readlinkSync("/proc/self/ns/pid").replace(/\D/g, ""))]
  .filter(Boolean)
  .join("/");
const STARTED_AT = Date.now() - process.uptime() * SECOND;

/** A restart on the same machine need not wait for the leases of the process that it replaces. */
async function retireTheDead(store: Store, clock: Clock): Promise<void> {
  const dead = (await store.listWorkers()).filter(({ machine, pid, startedAt, expiresAt }) => {
    if (expiresAt < clock.now()) return true;
    return machine === MACHINE && (pid === process.pid ? startedAt < STARTED_AT : !isRunning(pid));
  });
  if (dead.length > 0) await store.retireWorkers(dead.map(({ id }) => id));
}

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
  // A killed process answers until its parent collects it.
  return !/\) Z [^)]*$/.test(attempt(() => readFileSync(`/proc/${pid}/stat`, "utf8")) ?? "");
}

function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
