import { setImmediate } from "node:timers/promises";
import { messageOf } from "../core/errors.ts";
import type { Update } from "../core/sink-records.ts";
import type { Batch, DeliveryReport, SinkLease } from "../store/sinks/delivery.ts";
import type { Store } from "../store/store.ts";
import { type Destination, type SinkDefinition, SinkTrouble, type Surroundings } from "./destination.ts";
import { Folder } from "./folder.ts";
import { Meilisearch } from "./meilisearch.ts";
import { OpenSearch } from "./opensearch.ts";
import { Webhook } from "./webhook.ts";
import { withChunks } from "./with-chunks.ts";

export interface PumpParts extends Surroundings {
  store: Store;
  /** False once this worker's leases may have passed to another. */
  holdsLeases(): boolean;
  onNotice(message: string): void;
}

const LONGEST_REASON = 1000;

/** Moves updates from the store to one sink. It sends first and records after, so a crash can only repeat some. */
export class Pump {
  /** Part of the batch under way has arrived, which the store does not know yet. */
  isGettingThrough = false;
  readonly #sink: SinkDefinition;
  readonly #parts: PumpParts;
  readonly #destination: Destination;
  #isFailing = false;

  constructor(sink: SinkDefinition, parts: PumpParts) {
    this.#sink = sink;
    this.#parts = parts;
    this.#destination = destinationOf(sink, parts);
  }

  /** Until the sink has everything or is in trouble, or the lease is void. Only the store's failures are thrown. */
  async run(lease: SinkLease): Promise<void> {
    const { store, signal, holdsLeases } = this.#parts;
    try {
      for (let more = true; more && !signal.aborted; ) {
        const batch = await store.takeUpdates(lease, this.#sink.events);
        if (!batch || !holdsLeases()) break;
        const report = await this.#deliver(batch);
        // To be stopped is no fault of the sink's, and no proof of its health either.
        if (signal.aborted && report.outcomes.length === 0) break;
        if (signal.aborted) report.trouble = null;
        const isHeld = await store.settleUpdates(lease, report);
        this.isGettingThrough = false;
        this.#tell(report);
        more = isHeld && batch.steps.length > 0 && report.trouble === null;
      }
    } finally {
      await this.#destination.close?.();
    }
    await store.releaseSink(lease);
  }

  async #deliver({ start, steps, end }: Batch): Promise<DeliveryReport> {
    const updates = steps.flatMap(({ update }) => update ?? []);
    const refusals = new Map<Update, string | null>();
    let trouble: DeliveryReport["trouble"] = null;
    try {
      if (this.#sink.chunks) await addChunks(updates);
      const settle = (update: Update, refusal?: string) => {
        this.isGettingThrough = true;
        refusals.set(update, refusal === undefined ? null : tidy(refusal));
      };
      if (updates.length > 0) await this.#destination.deliver(updates, settle);
    } catch (error) {
      trouble = {
        message: tidy(messageOf(error)),
        retryAfterMs: error instanceof SinkTrouble ? error.retryAfterMs : null,
      };
    }
    const firstLeft = steps.findIndex(({ update }) => update && !refusals.has(update));
    const done = firstLeft < 0 ? steps : steps.slice(0, firstLeft);
    // A change that is not sent does not make up for an earlier one that was refused.
    const tried = done.filter(({ update, isRetry }) => update || isRetry);
    return {
      position: firstLeft < 0 ? end : (done.at(-1)?.after ?? start),
      outcomes: tried.map(({ occasion, update }) => ({
        occasion,
        isSent: update !== null,
        refusal: update && (refusals.get(update) ?? null),
      })),
      trouble,
    };
  }

  #tell({ trouble }: DeliveryReport): void {
    const { name } = this.#sink;
    if (trouble && !this.#isFailing)
      this.#parts.onNotice(`The sink ${name} is failing, and its updates are kept for it: ${trouble.message}`);
    if (!trouble && this.#isFailing) this.#parts.onNotice(`The sink ${name} is back.`);
    this.#isFailing = trouble !== null;
  }
}

/** A page at a time, since this thread also has responses to read. */
async function addChunks(updates: Update[]): Promise<void> {
  for (const update of updates) {
    if ("page" in update) update.page = withChunks(update.page);
    await setImmediate();
  }
}

function destinationOf(sink: SinkDefinition, surroundings: Surroundings): Destination {
  if (sink.type === "folder") return new Folder(sink);
  if (sink.type === "webhook") return new Webhook(sink, surroundings);
  return sink.type === "meilisearch" ? new Meilisearch(sink, surroundings) : new OpenSearch(sink, surroundings);
}

/** A server's words may quote a page's. */
function tidy(reason: string): string {
  return reason
    .slice(0, LONGEST_REASON)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .toWellFormed();
}
