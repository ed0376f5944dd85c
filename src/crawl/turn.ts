import type { Batch, Claimed, Report, Visit } from "../core/work.ts";
import type { Connection } from "../net/network.ts";
import { readerId } from "../parse/reader-id.ts";
import type { CrawlContext } from "./context.ts";
import { Gate, TURN_MS } from "./gate.ts";
import type { Findings, Reporter } from "./outbox.ts";
import { Prober } from "./prober.ts";
import { RobotsKeeper } from "./robots-keeper.ts";
import { type Party, visit } from "./visit.ts";
import { Visitor } from "./visitor.ts";

const LARGEST_BATCH = 128;
const FIRST_BATCH = 16;
/** The first answer includes the handshake, and the second does not. */
const TRIAL_BATCH = 2;

/** One lease from claim to release: take a batch, visit it, settle it, and again while the turn lasts. */
export class Turn implements Reporter {
  readonly gate: Gate;
  readonly #context: CrawlContext;
  readonly #claimed: Claimed;
  readonly #visitor: Visitor;
  readonly #namedOrigins = new Set<string>();
  #connection: Connection | null = null;
  #address: string | null = null;
  #release: Report["release"] = null;

  constructor(context: CrawlContext, claimed: Claimed) {
    const profile = context.profileOf(claimed.root, claimed.settings);
    const report = (findings: Partial<Findings>) => context.outbox.add(this, findings);
    this.#context = context;
    this.#claimed = claimed;
    this.gate = new Gate(context, profile, claimed.health);
    this.#visitor = new Visitor({ context, profile, gate: this.gate, root: claimed.root, report });
  }

  standing(): Omit<Report, keyof Findings> {
    return { lease: this.#claimed.lease, health: this.gate.health, pauseMs: this.gate.pauseMs, release: this.#release };
  }

  async run(): Promise<void> {
    try {
      const addresses = await this.#resolve();
      if (addresses) await this.#work(addresses);
    } finally {
      this.gate.abort();
      await this.#connection?.close();
    }
    const { shouldGiveUp: givesUp, quickestMs: latencyMs } = this.gate;
    this.#release = { lease: this.#claimed.lease, address: this.#address, givesUp, latencyMs };
    this.#visitor.report({});
    await this.#context.outbox.flush(this);
  }

  async #resolve(): Promise<string[] | null> {
    const since = this.#context.clock.now();
    const resolution = await this.#context.network.resolve(new URL(`http://${this.#claimed.host}`).hostname);
    if (resolution.ok) {
      this.#context.onResolved(resolution.addresses);
      return resolution.addresses;
    }
    this.#context.stats.errors++;
    this.gate.noteTrouble(resolution.detail, { since });
    return null;
  }

  async #work(addresses: string[]): Promise<void> {
    const { store, outbox, perAddress, agent } = this.#context;
    const reader = readerId({ agent: agent.token });
    const { lease, host, isTrial } = this.#claimed;
    const address = addresses[0] ?? host;
    const perHost = this.gate.health.crawlDelayMs > 0 ? 1 : this.#visitor.profile.perHost;
    if (!this.gate.admitsMore) return;
    this.#address = address;
    const slots = await store.occupyAddress({ lease, address, perHost, perAddress });

    let party: Party | undefined;
    while (slots > 0 && this.gate.admitsMore) {
      const limit = isTrial ? TRIAL_BATCH : this.#batchSize(this.gate.health.crawlDelayMs > 0 ? 1 : slots);
      const batch = await store.take({ lease, address, reader, limit, yields: party !== undefined });
      if (!batch) return;
      for (const origin of batch.namedOrigins) this.#namedOrigins.add(origin);
      const ready = party ?? this.#setUp(addresses, slots, batch);
      party = ready;

      await Promise.all(batch.tasks.map(async (task) => this.#record(await visit(ready, task))));
      if (isTrial || !this.gate.admitsMore || this.#context.isCrowded()) return;
      await outbox.flush(this);
    }
  }

  #setUp(addresses: string[], slots: number, { robots: files, probes }: Batch): Party {
    const mayBePrivate = (origin: string) => this.#namedOrigins.has(origin);
    this.#connection = this.#context.network.connect({ addresses, connections: slots, mayBePrivate });
    this.gate.open(this.#connection, slots);
    const robots = new RobotsKeeper(this.#visitor, files);
    return { visitor: this.#visitor, robots, prober: new Prober(this.#visitor, robots, probes) };
  }

  /** About what half a turn can fetch, so that the order of the frontier is consulted often enough to matter. */
  #batchSize(slots: number): number {
    const { responseMs } = this.gate.health;
    if (responseMs === null) return FIRST_BATCH;
    return Math.min(LARGEST_BATCH, Math.max(2, Math.ceil((slots * TURN_MS) / 2 / (responseMs + this.gate.pauseMs))));
  }

  #record(visit: Visit | null): void {
    if (!visit) return;
    const { outcome, response } = visit;
    const isDisallowed = outcome.type === "skipped" && outcome.reason === "robots-disallowed";
    if (isDisallowed || (response && response.status < 500 && response.status !== 429))
      this.#context.stats.answered = true;
    this.#visitor.report({ visits: [visit] });
  }
}
