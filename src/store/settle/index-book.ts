import { groupBy } from "../../core/collections.ts";
import type { Reason } from "../../core/reasons.ts";
import type { Counts, PageReading, ResponseFacts } from "../../core/work.ts";
import { appendChanges, type NewChange } from "../changes.ts";
import type { ContentRow, PageRow } from "../pages.ts";
import { required, type Tx } from "../sql.ts";
import type { UrlRow } from "../url-rows.ts";

/**
 * The pages that one transaction works on. The index changes only through `put` and `remove`, and each of those
 * writes the change log, so the two cannot disagree.
 */
export class IndexBook {
  readonly counts: Counts = { added: 0, changed: 0, removed: 0, unchanged: 0 };
  readonly #tx: Tx;
  readonly #pages = new Map<number, PageRow>();
  readonly #edited = new Set<PageRow>();
  /** Null for a page that has left the index. */
  readonly #contents = new Map<number, ContentRow | null>();
  readonly #changes: NewChange[] = [];

  constructor(tx: Tx) {
    this.#tx = tx;
  }

  async load(urlIds: number[]): Promise<void> {
    const missing = urlIds.filter((id) => !this.#pages.has(id));
    if (missing.length > 0) this.#adopt(await this.#tx.all`SELECT * FROM pages WHERE url_id IN ${missing}`);
  }

  /** Reads the indexed pages that have the same content as these, or that name one of them as canonical. */
  async loadRivals(readings: { row: UrlRow; page: PageReading }[]): Promise<void> {
    for (const [siteId, ofSite] of groupBy(readings, ({ row }) => row.siteId)) {
      const hashes = ofSite.map(({ page }) => page.hash);
      this.#adopt(await this.#tx.all`SELECT * FROM pages WHERE site_id = ${siteId} AND hash IN ${hashes}`);
    }
    const urls = readings.map(({ row }) => row.url);
    this.#adopt(await this.#tx.all`SELECT * FROM pages WHERE canonical IN ${urls} AND hash IS NOT NULL LIMIT 1000`);
  }

  get(urlId: number): PageRow | undefined {
    return this.#pages.get(urlId);
  }

  /** Among those loaded, the other indexed pages of this URL's site that pass `test`. */
  rivalsOf(row: UrlRow, test: (page: PageRow) => boolean): PageRow[] {
    const rivals: PageRow[] = [];
    for (const page of this.#pages.values()) {
      if (page.hash !== null && page.siteId === row.siteId && page.urlId !== row.id && test(page)) rivals.push(page);
    }
    return rivals;
  }

  async titleOf(urlId: number): Promise<string | null> {
    const content =
      this.#contents.get(urlId) ?? (await this.#tx.get<ContentRow>`SELECT title FROM contents WHERE url_id = ${urlId}`);
    return content?.title ?? null;
  }

  /** The validators are left alone: they belong with the content that was kept. */
  noteFetch(row: UrlRow, { status }: ResponseFacts): PageRow {
    const page = this.#pages.get(row.id) ?? {
      urlId: row.id,
      siteId: row.siteId,
      fetchedAt: 0,
      status,
      etag: null,
      lastModified: null,
      canonical: null,
      hash: null,
      simhashLow: null,
      simhashHigh: null,
      changedAt: null,
    };
    this.#pages.set(row.id, page);
    this.edit(row.id, { fetchedAt: this.#tx.now, status });
    return page;
  }

  /** Does nothing to a URL that has never answered. */
  edit(urlId: number, changes: Partial<PageRow>): void {
    const page = this.#pages.get(urlId);
    if (page) this.#edited.add(Object.assign(page, changes));
  }

  put(row: UrlRow, reading: PageReading): "added" | "changed" | "unchanged" {
    const { hash } = required(this.#pages.get(row.id));
    const result = hash === null ? "added" : hash === reading.hash ? "unchanged" : "changed";
    this.counts[result]++;
    if (result === "unchanged") return result;

    const { title, description, language, packed, simhash } = reading;
    this.edit(row.id, { hash: reading.hash, simhashLow: simhash[0], simhashHigh: simhash[1], changedAt: this.#tx.now });
    this.#contents.set(row.id, { urlId: row.id, title, description, language, packed });
    this.#changes.push({ type: `page.${result}`, urlId: row.id, url: row.url, reason: null });
    return result;
  }

  /** False if it was not in the index. */
  remove(row: UrlRow, reason: Reason): boolean {
    if (!this.#pages.get(row.id)?.hash) return false;
    this.counts.removed++;
    this.edit(row.id, { hash: null, simhashLow: null, simhashHigh: null, changedAt: null });
    this.#contents.set(row.id, null);
    this.#changes.push({ type: "page.removed", urlId: row.id, url: row.url, reason });
    return true;
  }

  /** The URLs whose indexed copy has been replaced or removed. */
  outdatedIds(): number[] {
    return this.#changes.filter(({ type }) => type !== "page.added").map(({ urlId }) => urlId);
  }

  async save(): Promise<void> {
    const removed = [...this.#contents].filter(([, content]) => content === null).map(([urlId]) => urlId);
    if (removed.length > 0) await this.#tx.run`DELETE FROM contents WHERE url_id IN ${removed}`;
    await this.#tx.upsert(
      "contents",
      "urlId",
      [...this.#contents.values()].filter((content) => content !== null),
    );
    await this.#tx.upsert("pages", "urlId", [...this.#edited]);
    await appendChanges(this.#tx, this.#changes);
  }

  #adopt(pages: PageRow[]): void {
    for (const page of pages) if (!this.#pages.has(page.urlId)) this.#pages.set(page.urlId, page);
  }
}
