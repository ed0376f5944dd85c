import * as z from "zod";
import type { Update } from "../core/sink-records.ts";
import { type Destination, type Remote, type Settle, SinkTrouble, type Surroundings } from "./destination.ts";
import { documentOf, sendOrSplit, type Write, writesOf } from "./documents.ts";
import { describeReply, Endpoint, readReply, TIMEOUT_MS, troubleOf } from "./endpoint.ts";

const [keyword, text, date] = [{ type: "keyword" }, { type: "text" }, { type: "date" }];
const stored = { type: "text", index: false };
/** Left to guess, the server would take a first title such as "2024-01-01" for a date, and refuse all the others. */
const MAPPINGS = {
  date_detection: false,
  properties: {
    ...{ id: keyword, url: keyword, host: keyword, hash: keyword, language: keyword, contentType: keyword },
    ...{ title: text, description: text, author: text, text, markdown: stored },
    ...{ changedAt: date, publishedAt: date, modifiedAt: date, importance: { type: "float" } },
    chunks: { type: "nested", properties: { id: keyword, hash: keyword, headings: text, markdown: text } },
  },
};

const problem = z.object({ type: z.string(), reason: z.string().nullish() });
const item = z.object({ status: z.number(), error: problem.extend({ caused_by: problem.optional() }).optional() });
const bulkReply = z.object({ items: z.array(z.record(z.string(), item)) });
/** These come with a 400, but are the index's fault and not the document's. */
const OF_THE_INDEX = /^(index_|invalid_index|cluster_block|validation_exception)/;

/** OpenSearch and Elasticsearch, through the bulk API. */
export class OpenSearch implements Destination {
  readonly #endpoint: Endpoint;
  readonly #path: string;

  constructor(sink: Remote & { index: string }, surroundings: Surroundings) {
    this.#endpoint = new Endpoint(sink, TIMEOUT_MS.engine, surroundings);
    this.#path = `/${sink.index}`;
  }

  async deliver(updates: Update[], settle: Settle): Promise<void> {
    await this.#ensureIndex();
    await sendOrSplit(writesOf(updates, settle), (writes) => this.#send(writes));
  }

  close(): Promise<void> {
    return this.#endpoint.close();
  }

  /** An index that is there is left as it is. So is one that these credentials may write to, but not look at. */
  async #ensureIndex(): Promise<void> {
    const path = this.#path;
    if ((await this.#endpoint.call({ path: `${path}/_settings/index.uuid` })).status !== 404) return;
    const reply = await this.#endpoint.call({ method: "PUT", path, body: JSON.stringify({ mappings: MAPPINGS }) });
    if (!reply.ok && !reply.text.includes("resource_already_exists")) throw troubleOf(reply);
  }

  async #send(writes: Write[]): Promise<string | null> {
    const lines = writes.flatMap(({ id, page }) =>
      page ? [{ index: { _id: id } }, documentOf(id, page)] : { delete: { _id: id } },
    );
    const reply = await this.#endpoint.call({
      path: `${this.#path}/_bulk?filter_path=items.*.status,items.*.error`,
      headers: { "content-type": "application/x-ndjson" },
      body: lines.map((line) => `${JSON.stringify(line)}\n`).join(""),
    });
    if (reply.status === 413) return describeReply(reply);
    const { items } = readReply(reply, bulkReply);

    let trouble: string | null = null;
    for (const [index, write] of writes.entries()) {
      const [result] = Object.values(items[index] ?? {});
      const { status, error } = result ?? { status: 0, error: { type: "the answer leaves out some documents" } };
      const why = [error?.type, error?.reason, error?.caused_by?.reason].filter(Boolean).join(": ");
      // To delete what is not there is a 404 with no error.
      if (!error) write.settle();
      else if (status === 400 && write.page && !OF_THE_INDEX.test(error.type)) write.settle(why);
      else trouble ??= why;
    }
    if (trouble !== null) throw new SinkTrouble(trouble);
    return null;
  }
}
