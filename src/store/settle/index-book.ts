import { getOrAdd, groupBy } from "../../core/collections.ts";
import type { Reason } from "../../core/reasons.ts";
import type { PageChange } from "../../core/records.ts";
import { noCounts, type PageReading } from "../../core/work.ts";
import { appendChanges, type NewChange } from "../changes.ts";
import { type ContentRow, newPage, type PageRow } from "../pages.ts";
import { required, type Tx } from "../sql.ts";
import type { UrlRow } from "../url-rows.ts";

/** The part of a reading that the index keeps. */
export type Indexable = Pick<
  PageReading,
  "title" | "description" | "language" | "details" | "packed" | "hash" | "simhash" | "textLength" | "canonical"
>;

const KEEP_PREVIOUS = `ON CONFLICT (url_id) DO UPDATE
  SET previous_title = contents.title, previous_packed = contents.packed,
    title = excluded.title, description = excluded.description, language = excluded.language,
    details = excluded.details, packed = excluded.packed`;

/**
 * The pages that one transaction works on. The index changes only through `put` and `remove`, and each of those
 * writes the change log, so the two cannot disagree.
 */
export class IndexBook {
  readonly counts = noCounts();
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
  async loadRivals(readings: { row: UrlRow; page: Indexable }[]): Promise<void> {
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

  /** Gives a URL that has been tried its row, if it has none. */
  ensure(row: UrlRow, importance: number): PageRow {
    const page = getOrAdd(this.#pages, row.id, () => newPage(row.id, row.siteId, importance));
    this.#edited.add(page);
    return page;
  }

  /** Does nothing to a URL that has never been tried. */
  edit(urlId: number, changes: Partial<PageRow>): void {
    const page = this.#pages.get(urlId);
    if (page) this.#edited.add(Object.assign(page, changes));
  }

  put(row: UrlRow, reading: Indexable, cause: PageChange["cause"] = null): "added" | "changed" | "unchanged" {
    const { hash } = required(this.#pages.get(row.id));
    const result = hash === null ? "added" : hash === reading.hash ? "unchanged" : "changed";
    this.counts[result]++;
    if (result === "unchanged") return result;

    const { title, description, language, details, packed, textLength } = reading;
    const [simhashLow, simhashHigh] = reading.simhash;
    this.edit(row.id, { hash: reading.hash, simhashLow, simhashHigh, textLength });
    if (cause === null || result === "added") this.edit(row.id, { changedAt: this.#tx.now });
    this.#contents.set(row.id, { urlId: row.id, title, description, language, details, packed });
    this.#changes.push({
      type: `page.${result}`,
      subjectId: row.id,
      entry: null,
      url: row.url,
      reason: null,
      cause: result === "changed" ? cause : null,
    });
    return result;
  }

  /** False if it was not in the index. */
  remove(row: UrlRow, reason: Reason): boolean {
    if (!this.#pages.get(row.id)?.hash) return false;
    this.counts.removed++;
    this.edit(row.id, { hash: null, simhashLow: null, simhashHigh: null, textLength: null, changedAt: null });
    this.#contents.set(row.id, null);
    this.#changes.push({ type: "page.removed", subjectId: row.id, entry: null, url: row.url, reason, cause: null });
    return true;
  }

  /** The URLs whose indexed copy has been replaced or removed. */
  outdatedIds(): number[] {
    return this.#changes.filter(({ type }) => type !== "page.added").map(({ subjectId }) => subjectId);
  }

  async save(): Promise<void> {
    const removed = [...this.#contents].filter(([, content]) => content === null).map(([urlId]) => urlId);
    if (removed.length > 0) await this.#tx.run`DELETE FROM contents WHERE url_id IN ${removed}`;
    await this.#tx.insert(
      "contents",
      [...this.#contents.values()].filter((content) => content !== null),
      KEEP_PREVIOUS,
    );
    await this.#tx.upsert("pages", "urlId", [...this.#edited]);
    await appendChanges(this.#tx, this.#changes);
  }

  #adopt(pages: PageRow[]): void {
    for (const page of pages) if (!this.#pages.has(page.urlId)) this.#pages.set(page.urlId, page);
  }
}
