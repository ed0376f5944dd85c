import { createHmac, hash } from "node:crypto";
import { groupBy } from "../core/collections.ts";
import type { Update } from "../core/sink-records.ts";
import type { Destination, Settle, SinkDefinition, Surroundings } from "./destination.ts";
import { describeReply, Endpoint, type Reply, TIMEOUT_MS, troubleOf } from "./endpoint.ts";

type Definition = SinkDefinition & { type: "webhook" };

/** These blame the message. Any other failure is the receiver's, which will have it again. */
const REFUSALS = [400, 413, 422];
/** A message that gets a 500 this often, while others get through, is what the receiver chokes on. */
const MOST_CRASHES = 3;

/** One signed request for each update, as Standard Webhooks specifies. */
export class Webhook implements Destination {
  readonly #sink: Definition;
  readonly #endpoint: Endpoint;
  readonly #surroundings: Surroundings;
  readonly #crashes = new Map<string, number>();

  constructor(sink: Definition, surroundings: Surroundings) {
    this.#sink = sink;
    this.#endpoint = new Endpoint(sink, TIMEOUT_MS.webhook, surroundings);
    this.#surroundings = surroundings;
  }

  async deliver(updates: Update[], settle: Settle): Promise<void> {
    // After a crash there is one lane, so that every other update can bear witness.
    const width = this.#crashes.size > 0 ? 1 : this.#sink.concurrency;
    // All the updates of one page or entry share a lane, and so keep their order.
    const lanes = groupBy(updates, ({ id }) => Number.parseInt(id.slice(0, 8), 16) % width);
    const failures: unknown[] = [];
    const run = async (lane: Update[]) => {
      while (lane.length > 0 && failures.length === 0) await this.#deliverFirst(lane, settle);
    };
    await Promise.all([...lanes.values()].map((lane) => run(lane).catch((error) => failures.push(error))));
    if (failures.length > 0) throw failures[0];
    this.#crashes.clear();
  }

  close(): Promise<void> {
    return this.#endpoint.close();
  }

  async #deliverFirst(lane: Update[], settle: Settle): Promise<void> {
    const update = lane.shift() as Update;
    let reply = await this.#post(update);
    if (this.#keepsCrashingOn(update, reply) && (await this.#takesAnother(update, lane, settle))) {
      // It may only just have come back.
      reply = await this.#post(update);
      if (reply.status === 500) return settle(update, describeReply(reply));
    }
    if (!reply.ok && !REFUSALS.includes(reply.status)) throw troubleOf(reply);
    settle(update, reply.ok ? undefined : describeReply(reply));
  }

  #keepsCrashingOn(update: Update, { status }: Reply): boolean {
    if (status !== 500) return false;
    const crashes = (this.#crashes.get(update.id) ?? 0) + 1;
    this.#crashes.set(update.id, crashes);
    return crashes >= MOST_CRASHES;
  }

  /** Sends a few later updates ahead of their turn, until one is accepted. None overtakes another of its own subject. */
  async #takesAnother(suspect: Update, lane: Update[], settle: Settle): Promise<boolean> {
    const firsts = [...groupBy(lane, ({ id }) => id).values()].map(([first]) => first as Update);
    const others = firsts.filter(({ id }) => id !== suspect.id);
    // Neighbours tend to be alike, and to fail alike.
    for (const witness of new Set([others[0], others[others.length >> 1], others.at(-1)])) {
      if (!witness || !(await this.#post(witness)).ok) continue;
      lane.splice(lane.indexOf(witness), 1);
      settle(witness);
      return true;
    }
    return false;
  }

  #post(update: Update): Promise<Reply> {
    const { type, at, ...fields } = update;
    const data = this.#sink.content ? fields : { ...fields, page: undefined, entry: undefined };
    const body = JSON.stringify({ type, timestamp: at, data });
    const id = `msg_${hash("sha256", `${type} ${update.id} ${update.cursor} ${at}`).slice(0, 32)}`;
    const timestamp = String(Math.floor(this.#surroundings.clock.now() / 1000));
    const signatures = this.#sink.secrets.map((secret) => sign(secret, `${id}.${timestamp}.${body}`));
    const headers = { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signatures.join(" ") };
    return this.#endpoint.call({ body, headers });
  }
}

function sign(secret: string, content: string): string {
  const key = Buffer.from(secret.replace(/^whsec_/, ""), "base64");
  return `v1,${createHmac("sha256", key).update(content).digest("base64")}`;
}
