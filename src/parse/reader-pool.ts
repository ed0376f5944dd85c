import { availableParallelism } from "node:os";
import { descriptorShares, isDescriptorError, waitingForDescriptors } from "../core/descriptors.ts";
import { MINUTE, SECOND } from "../core/duration.ts";
import { messageOf } from "../core/errors.ts";
import { withTimeout } from "../core/waiting.ts";
import { isAddressSpaceError } from "../core/wasm.ts";
import { PdfReaderPool } from "./pdf/reader-pool.ts";
import type { Reading, ReadRequest } from "./read.ts";
import type { PageRequest } from "./read-page.ts";
import { type ReaderThread, startReader } from "./reader-thread.ts";

interface Job {
  request: ReadRequest;
  resolve(reading: Reading<ReadRequest> | Promise<Reading<ReadRequest>>): void;
}

// The network and the store each keep a thread busy too.
const MAX_THREADS = Math.min(16, Math.max(1, availableParallelism() - 2));
/** One batch to work on, and one ready for when that is done. */
const BATCHES_PER_THREAD = 2;
const MAX_BATCH = { documents: 16, bytes: 512 * 1024 };

/**
 * Parses on other threads, so that a large page never delays a response or stretches a pause. Documents that arrive
 * while the threads are busy go in batches, since waking a thread costs a tenth as much as reading a page.
 */
export class ReaderPool {
  /** Documents waiting or being read. */
  load = 0;
  #threads: ReaderThread[] = [];
  readonly #pdfs = new PdfReaderPool();
  readonly #waiting: Job[] = [];
  #retries: Promise<unknown> = Promise.resolve();
  readonly #timeoutMs: number;

  constructor({ timeoutMs = MINUTE } = {}) {
    this.#timeoutMs = timeoutMs;
  }

  /** Starts a thread early, so that it loads its code while the first request is on its way. */
  warmUp(): void {
    if (this.#threads.length === 0) this.#threads.push(startReader());
  }

  async read<Request extends ReadRequest>(request: Request): Promise<Reading<Request>> {
    this.load++;
    try {
      const isPdf = request.as === "page" && request.format === "application/pdf";
      return (await (isPdf ? this.#readPdf(request) : this.#enqueue(request))) as Reading<Request>;
    } finally {
      this.load--;
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.#pdfs.close(), ...this.#threads.splice(0).map((thread) => thread.release())]);
  }

  async #readPdf(request: PageRequest): Promise<Reading<ReadRequest>> {
    const read = await waitingForDescriptors(() => this.#pdfs.read(request.bytes, request.url));
    return read.ok ? this.#enqueue({ ...request, document: read.value }) : read;
  }

  #enqueue(request: ReadRequest): Promise<Reading<ReadRequest>> {
    return new Promise((resolve) => {
      this.#waiting.push({ request, resolve });
      this.#dispatch();
    });
  }

  #dispatch(): void {
    while (this.#waiting.length > 0) {
      const thread = this.#freeThread();
      if (!thread) return;
      void this.#readBatch(thread, this.#nextBatch());
    }
  }

  #freeThread(): ReaderThread | null {
    this.#threads = this.#threads.filter(({ alive }) => alive).sort((a, b) => a.load - b.load);
    const [best] = this.#threads;
    if (best && best.load < BATCHES_PER_THREAD) return best;
    const maxThreads = Math.min(MAX_THREADS, descriptorShares().readerThreads);
    if (best && (this.#waiting.length < MAX_BATCH.documents / 2 || this.#threads.length >= maxThreads)) return null;
    const thread = startReader();
    this.#threads.push(thread);
    return thread;
  }

  #nextBatch(): Job[] {
    let size = 0;
    for (let bytes = 0; size < Math.min(this.#waiting.length, MAX_BATCH.documents) && bytes < MAX_BATCH.bytes; size++)
      bytes += this.#waiting[size]?.request.bytes.length ?? 0;
    return this.#waiting.splice(0, size);
  }

  async #readBatch(thread: ReaderThread, jobs: Job[]): Promise<void> {
    const readings = await withTimeout(this.#timeoutMs, thread.call(jobs.map(({ request }) => request))).catch(
      () => null,
    );
    if (!readings) await thread.close();
    this.#dispatch();
    for (const [index, { request, resolve }] of jobs.entries()) resolve(readings?.[index] ?? this.#retry(request));
  }

  /** A thread that dies or hangs loses all its batches. Parsing each document again alone finds the one at fault. */
  #retry(request: ReadRequest): Promise<Reading<ReadRequest>> {
    return waitingForDescriptors(() => {
      const attempt = this.#retries.then(() => this.#readAlone(request));
      this.#retries = attempt.catch(() => {});
      return attempt;
    });
  }

  async #readAlone(request: ReadRequest): Promise<Reading<ReadRequest>> {
    const thread = startReader();
    try {
      const [reading] = (await withTimeout(this.#timeoutMs, thread.call([request]))) ?? [];
      const detail = `reading it takes more than ${this.#timeoutMs / SECOND} s`;
      return reading ?? { ok: false, reason: "too-large", detail };
    } catch (error) {
      if (isDescriptorError(error) || isAddressSpaceError(error)) throw error;
      return { ok: false, reason: "unreadable", detail: messageOf(error) };
    } finally {
      await thread.close();
    }
  }
}
