import type { Refusal } from "../../core/work.ts";
import type { SiteDirectory } from "../../policy/scope.ts";
import { discover, type Sighting } from "../discovery.ts";
import { type HostMemory, loadMemory, saveMemories } from "../host-knowledge.ts";
import { encodeIds } from "../links.ts";
import type { Tx } from "../sql.ts";
import { UrlBook } from "../url-book.ts";
import { IN_TURN, storable, URL_COLUMNS, type UrlRow } from "../url-rows.ts";
import { IndexBook } from "./index-book.ts";

/** The working state of one transaction that records results. It reads in bulk, decides in memory, then writes in bulk. */
export class Settlement {
  readonly tx: Tx;
  readonly urls: UrlBook;
  readonly index: IndexBook;
  readonly notices: string[] = [];
  sites: SiteDirectory;
  readonly #sightings: Sighting[] = [];
  readonly #links = new Map<number, string[]>();
  readonly #memories = new Map<number, HostMemory>();
  readonly #followUps: ((discovered: Set<string>) => void | Promise<void>)[] = [];

  constructor(tx: Tx, sites: SiteDirectory) {
    this.tx = tx;
    this.sites = sites;
    this.urls = new UrlBook(tx);
    this.index = new IndexBook(tx);
  }

  see(sighting: Sighting): void {
    this.#sightings.push(sighting);
  }

  /** Replaces a URL's edges in the link graph. Each target must also be passed to `see`. */
  link(from: UrlRow, targets: string[]): void {
    this.#links.set(from.id, targets);
  }

  /** For work that needs the rows of what was seen. It is told which URLs were new. */
  afterDiscovery(followUp: (discovered: Set<string>) => void | Promise<void>): void {
    this.#followUps.push(followUp);
  }

  async memoryOf(hostId: number): Promise<HostMemory> {
    const memory = this.#memories.get(hostId) ?? (await loadMemory(this.tx, hostId));
    this.#memories.set(hostId, memory);
    return memory;
  }

  /** Takes a URL off the queue with this verdict. */
  conclude(row: UrlRow, state: UrlRow["state"], refusal: Refusal | null = null): void {
    const { reason = null, detail = null } = refusal ?? {};
    this.urls.edit(row, { state, reason, detail, targetId: null, readyAt: null, attempts: 0 });
  }

  /** Concludes that a URL has no place in the index, and removes it if it had one. */
  exclude(row: UrlRow, state: "skipped" | "failed", refusal: Refusal): void {
    this.index.remove(row, refusal.reason);
    this.conclude(row, state, refusal);
  }

  /** So that its next answer is a whole one, and not a 304 that vouches for nothing we hold. */
  forgetValidators(urlId: number): void {
    this.index.edit(urlId, { etag: null, lastModified: null });
  }

  /** Returns whether a queue was woken. */
  async save(busyQueueIds?: ReadonlySet<number>): Promise<boolean> {
    const discovered = await discover(this.tx, this.urls, this.sites, this.#sightings);
    for (const followUp of this.#followUps) await followUp(discovered);
    await this.#requeueOrphanedCopies();

    const links = [...this.#links].map(([urlId, targets]) => ({
      urlId,
      targets: encodeIds(targets.flatMap((url) => this.urls.withUrl(storable(url))?.id ?? [])),
    }));
    await this.tx.upsert("links", "urlId", links);
    await saveMemories(this.tx, this.#memories);
    const woke = await this.urls.save(busyQueueIds);
    await this.index.save();
    return woke;
  }

  /** A duplicate's content is not kept. When its original changes or goes, only a fetch can say what it is now. */
  async #requeueOrphanedCopies(): Promise<void> {
    const outdated = this.index.outdatedIds();
    if (outdated.length === 0) return;
    const stored = await this.tx.all<UrlRow>`
      SELECT ${URL_COLUMNS} FROM urls WHERE reason = 'duplicate' AND target_id IN ${outdated}`;
    const copies = stored.map((row) => this.urls.adopt(row));
    await this.index.load(copies.map(({ id }) => id));
    for (const copy of copies) {
      const page = this.index.get(copy.id);
      const wasJustCompared = page?.fetchedAt === this.tx.now && page.status !== 304;
      if (copy.reason !== "duplicate" || !outdated.includes(copy.targetId ?? 0) || wasJustCompared) continue;
      this.forgetValidators(copy.id);
      this.urls.edit(copy, { readyAt: copy.readyAt ?? IN_TURN });
    }
  }
}
