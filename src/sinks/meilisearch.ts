import * as z from "zod";
import type { Update } from "../core/sink-records.ts";
import { type Destination, type Remote, type Settle, SinkTrouble, type Surroundings } from "./destination.ts";
import { documentOf, sendOrSplit, type Write, writesOf } from "./documents.ts";
import { type Call, describeReply, Endpoint, type Reply, readReply, TIMEOUT_MS } from "./endpoint.ts";

const SETTINGS = {
  searchableAttributes: ["title", "description", "text"],
  filterableAttributes: ["host", "language", "contentType", "aiUse"],
  sortableAttributes: ["importance", "changedAt", "publishedAt"],
};
const POLL_MS = { first: 10, longest: 1000 };

const enqueued = z.object({ taskUid: z.number() });
const task = z.object({ status: z.string(), error: z.object({ code: z.string(), message: z.string() }).nullish() });
/** Any other failure is the server's or the index's. */
const OF_A_DOCUMENT = /^(invalid_document_|missing_document_|invalid_geo|invalid_vector|(document|max)_fields_limit)/;

/** Meilisearch queues each write as a task, which may yet fail. Nothing counts as delivered until its task has succeeded. */
export class Meilisearch implements Destination {
  readonly #endpoint: Endpoint;
  readonly #path: string;
  readonly #surroundings: Surroundings;

  constructor(sink: Remote & { index: string }, surroundings: Surroundings) {
    this.#endpoint = new Endpoint(sink, TIMEOUT_MS.engine, surroundings);
    this.#path = `/indexes/${sink.index}`;
    this.#surroundings = surroundings;
  }

  async deliver(updates: Update[], settle: Settle): Promise<void> {
    await this.#ensureIndex();
    const writes = writesOf(updates, settle);
    await sendOrSplit(
      writes.filter(({ page }) => page),
      (some) =>
        this.#send(
          some,
          "?primaryKey=id",
          some.map(({ id, page }) => page && documentOf(id, page)),
        ),
    );
    await sendOrSplit(
      writes.filter(({ page }) => !page),
      (some) =>
        this.#send(
          some,
          "/delete-batch",
          some.map(({ id }) => id),
        ),
    );
  }

  close(): Promise<void> {
    return this.#endpoint.close();
  }

  /** An index that is there is left as it is. Settings for one that is not make it, in the same task. */
  async #ensureIndex(): Promise<void> {
    if ((await this.#endpoint.call({ path: this.#path })).status !== 404) return;
    const call: Call = { method: "PATCH", path: `${this.#path}/settings`, body: JSON.stringify(SETTINGS) };
    await this.#awaitTask(await this.#endpoint.call(call));
  }

  async #send(writes: Write[], action: string, body: unknown[]): Promise<string | null> {
    const reply = await this.#endpoint.call({ path: `${this.#path}/documents${action}`, body: JSON.stringify(body) });
    const refusal = reply.status === 413 ? describeReply(reply) : await this.#awaitTask(reply);
    if (refusal === null) for (const write of writes) write.settle();
    return refusal;
  }

  /** Returns why a document was refused, or null. */
  async #awaitTask(reply: Reply): Promise<string | null> {
    const { clock, signal } = this.#surroundings;
    const path = `/tasks/${readReply(reply, enqueued).taskUid}`;
    for (let waitMs = POLL_MS.first; ; waitMs = Math.min(waitMs * 1.5, POLL_MS.longest)) {
      await clock.sleep(waitMs, signal);
      const { status, error } = readReply(await this.#endpoint.call({ path }), task);
      if (status === "succeeded") return null;
      if (status === "enqueued" || status === "processing") continue;
      const why = error ? `${error.code}: ${error.message}` : `its task was ${status}`;
      if (error && OF_A_DOCUMENT.test(error.code)) return why;
      throw new SinkTrouble(why);
    }
  }
}
