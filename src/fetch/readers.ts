import { availableParallelism } from "node:os";
import { messageOf } from "../core/errors.ts";
import { Thread } from "../core/thread.ts";
import type { Reading, ReadRequest } from "../parse/read.ts";

type Reader = Thread<ReadRequest, Reading<ReadRequest>>;

// The network and the store each keep a thread busy too.
const MOST_THREADS = Math.min(16, Math.max(1, availableParallelism() - 2));
const LOAD_THAT_NEEDS_HELP = 8;
const MEMORY = { maxYoungGenerationSizeMb: 24, maxOldGenerationSizeMb: 1536 };

/** Parses on other threads, so that a large page never delays a response or stretches a pause. */
export class Readers {
  #threads: Reader[] = [];
  #retries: Promise<unknown> = Promise.resolve();

  /** Documents waiting or being read. */
  get load(): number {
    return this.#threads.reduce((total, thread) => total + thread.load, 0);
  }

  /** So that a thread loads its code while the first request is on its way. */
  warmUp(): void {
    if (this.#threads.length === 0) this.#threads.push(startReader());
  }

  async read<Request extends ReadRequest>(request: Request): Promise<Reading<Request>> {
    try {
      return (await this.#leastBusy().call(request)) as Reading<Request>;
    } catch {
      return this.#readAlone(request);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#threads.splice(0).map((thread) => thread.giveBack()));
  }

  #leastBusy(): Reader {
    this.#threads = this.#threads.filter(({ alive }) => alive).sort((a, b) => a.load - b.load);
    const [best] = this.#threads;
    if (best && (best.load < LOAD_THAT_NEEDS_HELP || this.#threads.length >= MOST_THREADS)) return best;
    const thread = startReader();
    this.#threads.push(thread);
    return thread;
  }

  /** A thread that dies takes its whole queue with it. Reading each again by itself finds the one to blame. */
  #readAlone<Request extends ReadRequest>(request: Request): Promise<Reading<Request>> {
    const reading = this.#retries.then(async (): Promise<Reading<Request>> => {
      const thread = startReader();
      try {
        return (await thread.call(request)) as Reading<Request>;
      } catch (error) {
        return { ok: false, reason: "unreadable", detail: messageOf(error) };
      } finally {
        await thread.close();
      }
    });
    this.#retries = reading;
    return reading;
  }
}

function startReader(): Reader {
  return Thread.borrow("parse/thread", { resourceLimits: MEMORY });
}
