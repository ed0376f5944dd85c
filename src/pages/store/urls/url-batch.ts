import { batchesOf, getOrAdd } from "../../../core/collections.ts";
import { groupByHost, hostOf } from "../../../core/url.ts";
import type { Tx } from "../../../db/sql.ts";
import { ensureQueue, type QueueType, wakeQueues } from "../../../frontier/index.ts";
import { mayHaveBody } from "../../policy/kept-bodies.ts";
import { BACKING } from "../../policy/urls/priority.ts";
import { isAuxiliary, queueOfSite } from "../../task-records.ts";
import { deleteBodies } from "../bodies/bodies.ts";
import { OutsideBatch } from "../outside/outside-batch.ts";
import { findRememberedTargets, type IndexedTarget, rememberTargets } from "./menu-links.ts";
import { TallyChanges } from "./tallies.ts";
import { hostsWithUrls } from "./url-hosts.ts";
import { findUrls, hostKeyOf, READY_BY_PRIORITY, truncateUrl, URL_COLUMNS, type UrlRow, urlKeyOf } from "./url-rows.ts";

/**
 * Keeps the gaps between statements short. PostgreSQL treats a long idle transaction as a frozen worker, and ends it.
 */
const INSERT_BATCH_SIZE = 2000;
/** Fewer links are looked up without asking first which of their hosts are known. */
const MANY_LINKS = 100;

/** A URL that is unpacked from a list of outside URLs brings its own id and time. */
type Draft = Omit<UrlRow, "id"> & { id?: number; foundAt?: number };

/**
 * The rows of `urls` that one transaction works on. Every write goes through here, which keeps four things true: a row
 * has one object however it was loaded, the tallies match the rows, a queue that gains a URL is woken, and a page
 * that is dropped loses its stored body.
 */
export class UrlBatch {
  readonly outside: OutsideBatch;
  readonly #tx: Tx;
  readonly #byId = new Map<number, UrlRow>();
  readonly #byUrl = new Map<string, UrlRow>();
  readonly #menuIds = new Map<string, number>();
  readonly #edited = new Set<UrlRow>();
  /** Rows whose only change is more inbound links, each with whether its priority changed too. */
  readonly #linked = new Map<UrlRow, boolean>();
  readonly #moved = new Set<UrlRow>();
  /** Edited rows that may have had a stored body. */
  readonly #withBody = new Set<UrlRow>();
  readonly #newlyQueued = new Set<UrlRow>();
  readonly #queueIds = new Map<string, Promise<number>>();
  readonly #tallies = new TallyChanges();

  constructor(tx: Tx) {
    this.#tx = tx;
    this.outside = new OutsideBatch(tx, this.#tallies);
  }

  /** Adds a row from any query. If the batch already has that row, returns the batch's newer object instead. */
  adopt(row: UrlRow): UrlRow {
    const known = getOrAdd(this.#byId, row.id, () => row);
    // An auxiliary fetch may have the same URL as a page, and must not shadow it. See `#add`.
    if (!isAuxiliary(known)) this.#byUrl.set(known.url, known);
    return known;
  }

  async load(ids: number[]): Promise<UrlRow[]> {
    const missing = ids.filter((id) => !this.#byId.has(id));
    if (missing.length > 0) {
      for (const row of await this.#tx.all<UrlRow>`SELECT ${URL_COLUMNS} FROM urls WHERE id IN ${missing}`)
        this.adopt(row);
    }
    return ids.flatMap((id) => this.#byId.get(id) ?? []);
  }

  /** Loads whichever of these URLs the store knows, so that `withUrl` finds them. */
  async lookUp(urls: Iterable<string>): Promise<void> {
    const missing = [...urls].filter((url) => !this.#byUrl.has(url));
    for (const row of await findUrls(this.#tx, missing)) this.adopt(row);
  }

  /** Like `lookUp`, but loads outside URLs too, so that `idOf` finds every URL that the store knows. */
  async lookUpLinks(urls: Iterable<string>): Promise<void> {
    const missing = [...urls].filter((url) => !this.#byUrl.has(url) && this.outside.idOf(url) === undefined);
    let [mayHaveRows, mayBeOutside] = [missing, missing];
    if (missing.length >= MANY_LINKS) {
      const byHost = groupByHost(missing);
      const { withRows, withOutsideUrls } = await hostsWithUrls(this.#tx, [...byHost.keys()]);
      const urlsOn = (hosts: string[]) => hosts.flatMap((host) => byHost.get(host) ?? []);
      [mayHaveRows, mayBeOutside] = [urlsOn(withRows), urlsOn(withOutsideUrls)];
    }
    const rows = await findUrls(this.#tx, mayHaveRows);
    for (const row of rows) this.adopt(row);
    rememberTargets(this.#tx, rows);
    await this.outside.lookUp(mayBeOutside.filter((url) => !this.#byUrl.has(url)));
  }

  /**
   * Gives `idOf` some of the indexed pages among these URLs, without loading their rows. It takes only those that are
   * `isUnaffected`, and so need no row, and returns their URLs.
   */
  async lookUpMenuLinks(urls: Iterable<string>, isUnaffected: (target: IndexedTarget) => boolean): Promise<string[]> {
    const taken: string[] = [];
    for (const target of await findRememberedTargets(this.#tx, [...urls])) {
      // A row in the batch may have changes that the store has not seen.
      if (this.#byId.has(target.id) || !isUnaffected(target)) continue;
      this.#menuIds.set(target.url, target.id);
      taken.push(target.url);
    }
    return taken;
  }

  idOf(url: string): number | undefined {
    return this.#byUrl.get(url)?.id ?? this.#menuIds.get(url) ?? this.outside.idOf(url);
  }

  /** The ids of those links that have been discovered. */
  idsOf(links: string[]): number[] {
    return links.map((url) => this.idOf(truncateUrl(url))).filter((id) => id !== undefined);
  }

  withId(id: number): UrlRow | undefined {
    return this.#byId.get(id);
  }

  withUrl(url: string): UrlRow | undefined {
    return this.#byUrl.get(url);
  }

  /** Inserts the rows that are not in `urls` yet, and returns them. */
  async add(drafts: Draft[]): Promise<UrlRow[]> {
    const added: UrlRow[][] = [];
    for (const some of batchesOf(drafts, INSERT_BATCH_SIZE)) added.push(await this.#add(some));
    return added.flat();
  }

  async #add(drafts: Draft[]): Promise<UrlRow[]> {
    const rows = [];
    for (const draft of drafts) {
      // An auxiliary fetch is identified by its purpose (`detail`) and hop as well as its URL.
      const identity = isAuxiliary(draft) ? `${draft.detail} ${draft.hops} ${draft.url}` : draft.url;
      if (draft.readyAt !== null && !isAuxiliary(draft)) draft.queueId = await this.#queueOf(draft);
      rows.push(
        Object.assign({ hostKey: hostKeyOf(draft.url), urlKey: urlKeyOf(identity), foundAt: this.#tx.now }, draft),
      );
    }
    const inserted = await this.#tx.insert<Pick<UrlRow, "id" | "url">>(
      "urls",
      rows,
      "ON CONFLICT DO NOTHING RETURNING id, url",
    );
    const ids = new Map(inserted.map(({ url, id }) => [url, id]));
    return drafts.flatMap((draft) => {
      const id = ids.get(draft.url);
      if (id === undefined) return [];
      const row = this.adopt(Object.assign({ id }, draft));
      this.#tallies.count(row, 1);
      if (row.readyAt !== null) this.#newlyQueued.add(row);
      return row;
    });
  }

  /** Queues an auxiliary fetch ahead of the pages, unless it is already queued. */
  async addAuxiliaryFetch(
    queue: QueueType,
    auxiliary: Pick<UrlRow, "kind" | "url" | "detail" | "hops">,
  ): Promise<UrlRow | undefined> {
    const place = {
      siteId: queue.siteId as number,
      queueId: await this.#ensureQueue(queue, hostOf(auxiliary.url)),
    };
    const first = {
      via: "robots",
      state: "new",
      readyAt: READY_BY_PRIORITY,
      priority: -(2 ** 20),
      backing: BACKING.seedOrSitemap,
      depth: 0,
    } as const;
    const [row] = await this.add([
      { ...auxiliary, ...place, ...first, reason: null, targetId: null, foundOn: null, inlinks: 0, attempts: 0 },
    ]);
    return row;
  }

  /** By far the most common edit, so it is tracked apart and writes as few columns as possible. */
  addLinks(row: UrlRow, inlinks: number, priority: number): void {
    this.#linked.set(row, this.#linked.get(row) || priority !== row.priority);
    row.inlinks = inlinks;
    row.priority = priority;
  }

  edit(row: UrlRow, changes: Partial<UrlRow>): void {
    const moved = changes.siteId !== undefined && changes.siteId !== row.siteId;
    if (moved || (changes.readyAt !== undefined && changes.readyAt !== row.readyAt)) this.#newlyQueued.add(row);
    if (moved) this.#moved.add(row);
    if (mayHaveBody(row)) this.#withBody.add(row);
    this.#tallies.count(row, -1);
    Object.assign(row, changes, moved ? { queueId: null } : null);
    this.#tallies.count(row, 1);
    this.#edited.add(row);
  }

  /** Writes all changes, and returns whether any queue was woken. Queues in `busyQueueIds` need no waking. */
  async save(busyQueueIds: ReadonlySet<number> = new Set()): Promise<boolean> {
    const wakeAt = new Map<number, number>();
    for (const row of this.#newlyQueued) {
      if (row.readyAt === null) continue;
      row.queueId ??= await this.#queueOf(row);
      if (!busyQueueIds.has(row.queueId))
        wakeAt.set(row.queueId, Math.min(wakeAt.get(row.queueId) ?? Infinity, row.readyAt));
    }
    // A pass finds a site's hosts through its queues, so a URL that moves to another site needs a
    // queue even if it is not due.
    for (const row of this.#moved) if (row.reason !== "out-of-scope") row.queueId ??= await this.#queueOf(row);
    await this.#tx.update("urls", "id", [...this.#edited].map(withoutUrl));
    const linked = [...this.#linked].filter(([row]) => !this.#edited.has(row));
    await this.#tx.update(
      "urls",
      "id",
      linked.flatMap(([{ id, inlinks }, hasMoved]) => (hasMoved ? [] : { id, inlinks })),
    );
    await this.#tx.update(
      "urls",
      "id",
      linked.flatMap(([{ id, inlinks, priority }, hasMoved]) => (hasMoved ? { id, inlinks, priority } : [])),
    );
    await this.#tx.update(
      "pages",
      "urlId",
      [...this.#moved].map(({ id, siteId }) => ({ urlId: id, siteId })),
    );
    await this.#tx.update(
      "pending_removals",
      "urlId",
      [...this.#moved].map(({ id, siteId }) => ({ urlId: id, siteId })),
    );
    const dropped = [...this.#withBody].filter((row) => this.#moved.has(row) || !mayHaveBody(row));
    await deleteBodies(
      this.#tx,
      dropped.map(({ id }) => id),
    );
    await wakeQueues(this.#tx, wakeAt);
    await this.#tallies.save(this.#tx);
    this.#edited.clear();
    this.#linked.clear();
    this.#moved.clear();
    this.#withBody.clear();
    this.#newlyQueued.clear();
    return wakeAt.size > 0;
  }

  #queueOf({ siteId, url }: Pick<UrlRow, "siteId" | "url">): Promise<number> {
    return this.#ensureQueue(queueOfSite(siteId), hostOf(url));
  }

  #ensureQueue(queue: QueueType, host: string): Promise<number> {
    const key = `${queue.siteId ?? `${queue.kind} ${queue.payload}`} ${host}`;
    return getOrAdd(this.#queueIds, key, () => ensureQueue(this.#tx, queue, host));
  }
}

/** Spelt out, since `{ url, ...rest }` takes V8 ten times as long. */
function withoutUrl(row: UrlRow): Omit<UrlRow, "url"> {
  const { id, kind, siteId, state, reason, detail, targetId, via, foundOn } = row;
  const { depth, hops, inlinks, backing, queueId, readyAt, priority, attempts } = row;
  return {
    id,
    kind,
    siteId,
    state,
    reason,
    detail,
    targetId,
    via,
    foundOn,
    depth,
    hops,
    inlinks,
    backing,
    queueId,
    readyAt,
    priority,
    attempts,
  };
}
