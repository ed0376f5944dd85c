import { hash as digest } from "node:crypto";
import { appendChanges, type NewChange, type PageChange } from "../../../changes/index.ts";
import { getOrAdd } from "../../../core/collections.ts";
import type { Reason } from "../../../core/reasons.ts";
import { Pairs, required, type Tx } from "../../../db/sql.ts";
import { together } from "../../../db/together.ts";
import { noCounts } from "../../../frontier/index.ts";
import type { PageReading } from "../../../parse/readings.ts";
import { NO_NEIGHBOURHOOD } from "../revisits/neighbourhood-rows.ts";
import type { UrlRow } from "../urls/url-rows.ts";
import { type ContentRow, newPage, type PageRow } from "./page-rows.ts";
import { type RuleColumns, ruleColumnsOf, usageRulesOf } from "./rule-columns.ts";

export type MetadataColumns = Pick<ContentRow, "description" | "language" | "details">;

/** The part of a parsed page that the index stores. */
export type Indexable = Pick<
  PageReading,
  | keyof MetadataColumns
  | "statements"
  | "title"
  | "packed"
  | "hash"
  | "simhash"
  | "textLength"
  | "canonical"
  | "rereading"
>;

const KEEP_PREVIOUS = `ON CONFLICT (url_id) DO UPDATE
  SET previous_title = contents.title, previous_packed = contents.packed,
    previous_details = CASE WHEN contents.details LIKE '%"fields":{%' THEN contents.details END,
    title = excluded.title, description = excluded.description, language = excluded.language,
    details = excluded.details, packed = excluded.packed,
    kept_chunk_ids = coalesce(excluded.kept_chunk_ids, contents.kept_chunk_ids)`;

/**
 * The rows of `pages` and `contents` that one transaction works on. The index changes only through `put`, `amend`,
 * `reformat` and `remove`. Each of those also writes the change log, so the two cannot disagree.
 */
export class IndexBatch {
  readonly counts = noCounts();
  readonly #tx: Tx;
  readonly #pages = new Map<number, PageRow>();
  readonly #edited = new Set<PageRow>();
  /** Null for a page that has left the index. */
  readonly #contents = new Map<number, ContentRow | null>();
  readonly #metadata = new Map<number, MetadataColumns>();
  readonly #amended: (MetadataColumns & { urlId: number })[] = [];
  readonly #reformatted: Pick<ContentRow, "urlId" | "packed" | "keptChunkIds">[] = [];
  readonly #changes: (NewChange & Pick<PageChange, "type" | "reason">)[] = [];
  readonly #outdatedIds: number[] = [];

  constructor(tx: Tx) {
    this.#tx = tx;
  }

  async load(urlIds: number[]): Promise<void> {
    const missing = urlIds.filter((id) => !this.#pages.has(id));
    if (missing.length > 0) this.#adopt(await this.#tx.all`SELECT * FROM pages WHERE url_id IN ${missing}`);
  }

  /** Loads these pages' stored metadata, and the indexed pages that have the same content or name one as canonical. */
  async loadDuplicateCandidates(readings: { row: UrlRow; page: Indexable }[]): Promise<void> {
    if (readings.length === 0) return;
    const hashes = new Pairs(readings.map(({ row, page }) => [row.siteId, page.hash]));
    const urls = readings.map(({ row }) => row.url);
    const [copies, naming] = await together([
      this.#tx.all<PageRow>`SELECT * FROM pages WHERE (site_id, hash) IN ${hashes} AND hash IS NOT NULL`,
      this.#tx.all<PageRow>`SELECT * FROM pages WHERE canonical IN ${urls} AND hash IS NOT NULL LIMIT 1000`,
      this.#loadMetadata(readings.map(({ row }) => row.id)),
    ]);
    this.#adopt([...copies, ...naming]);
  }

  async #loadMetadata(urlIds: number[]): Promise<void> {
    const missing = urlIds.filter((id) => this.#pages.get(id)?.hash && !this.#metadata.has(id));
    if (missing.length === 0) return;
    const rows = await this.#tx.all<MetadataColumns & { urlId: number }>`
      SELECT url_id, description, language, details FROM contents WHERE url_id IN ${missing}`;
    for (const row of rows) this.#metadata.set(row.urlId, row);
  }

  /** The page must be indexed. */
  async metadataOf(urlId: number): Promise<MetadataColumns> {
    await this.#loadMetadata([urlId]);
    return required(this.#contents.get(urlId) ?? this.#metadata.get(urlId));
  }

  /** Whether the indexed copy has exactly this title, text and Markdown. */
  async hasTextOf(urlId: number, { title, packed }: Indexable): Promise<boolean> {
    const stored = await this.#tx.get<ContentRow>`SELECT title, packed FROM contents WHERE url_id = ${urlId}`;
    return stored?.title === title && Buffer.compare(stored.packed, packed) === 0;
  }

  get(urlId: number): PageRow | undefined {
    return this.#pages.get(urlId);
  }

  /** The other indexed pages of this URL's site that pass `test`. Searches only the pages already loaded. */
  otherIndexedPages(row: UrlRow, test: (page: PageRow) => boolean): PageRow[] {
    const others: PageRow[] = [];
    for (const page of this.#pages.values()) {
      if (page.hash !== null && page.siteId === row.siteId && page.urlId !== row.id && test(page)) others.push(page);
    }
    return others;
  }

  async titleOf(urlId: number): Promise<string | null> {
    const content =
      this.#contents.get(urlId) ?? (await this.#tx.get<ContentRow>`SELECT title FROM contents WHERE url_id = ${urlId}`);
    return content?.title ?? null;
  }

  /** The page must be indexed. */
  async contentOf(urlId: number): Promise<Pick<ContentRow, "title" | "language" | "details" | "packed">> {
    return required(
      this.#contents.get(urlId) ??
        (await this.#tx.get<ContentRow>`SELECT title, language, details, packed FROM contents WHERE url_id = ${urlId}`),
    );
  }

  /** Returns the URL's row of `pages`, and creates it at the first fetch attempt. */
  ensure(row: UrlRow, importance: number): PageRow {
    const page = getOrAdd(this.#pages, row.id, () => newPage(row.id, row.siteId, importance));
    this.#edited.add(page);
    return page;
  }

  /** Does nothing if the URL has no loaded row, as when it has never been fetched. */
  edit(urlId: number, changes: Partial<PageRow>): void {
    const page = this.#pages.get(urlId);
    if (page) this.#edited.add(Object.assign(page, changes));
  }

  put(row: UrlRow, reading: Indexable, cause: PageChange["cause"] = null): "added" | "changed" | "unchanged" {
    const page = required(this.#pages.get(row.id));
    const { hash } = page;
    const result = hash === null ? "added" : hash === reading.hash ? "unchanged" : "changed";
    // `amend` has already counted the page as changed.
    if (result !== "unchanged" || !this.#amended.some(({ urlId }) => urlId === row.id)) this.counts[result]++;
    if (result === "unchanged") return result;
    if (result === "changed") this.#outdatedIds.push(row.id);

    const { title, description, language, details, packed, textLength } = reading;
    const [simhashLow, simhashHigh] = reading.simhash;
    this.edit(row.id, {
      hash: reading.hash,
      simhashLow,
      simhashHigh,
      textLength,
      ...ruleColumnsOf(reading.statements),
    });
    page.publicHash = publicHashOf(reading.hash, page, reading);
    if (cause === null || result === "added") this.edit(row.id, { changedAt: this.#tx.now });
    this.#contents.set(row.id, {
      urlId: row.id,
      title,
      description,
      language,
      details,
      packed,
      keptChunkIds: keptChunkIdsOf(reading),
    });
    this.#changes.push({
      type: `page.${result}`,
      subjectId: row.id,
      siteId: row.siteId,
      entry: null,
      url: row.url,
      reason: null,
      cause: result === "changed" ? cause : null,
    });
    return result;
  }

  /** Logs a change in an indexed page's usage rules or metadata. Its text and its last diff stay as they are. */
  amend(row: UrlRow, cause: NonNullable<PageChange["cause"]>, metadata?: MetadataColumns): void {
    const page = required(this.#pages.get(row.id));
    this.counts.changed++;
    this.edit(row.id, { publicHash: publicHashOf(page.publicHash ?? page.hash, page, metadata) });
    if (metadata) {
      const { description, language, details } = metadata;
      this.#amended.push({ urlId: row.id, description, language, details });
    }
    this.#changes.push({
      type: "page.changed",
      subjectId: row.id,
      siteId: row.siteId,
      entry: null,
      url: row.url,
      reason: null,
      cause,
    });
  }

  /** Stores the Markdown that a new extractor has made of the same content. An amended page is not logged twice. */
  async reformat(row: UrlRow, reading: Indexable): Promise<void> {
    this.#reformatted.push({ urlId: row.id, packed: reading.packed, keptChunkIds: keptChunkIdsOf(reading) });
    if (!this.#amended.some(({ urlId }) => urlId === row.id))
      this.amend(row, "extractor", await this.metadataOf(row.id));
  }

  /** Makes the next visit to each of the site's pages unconditional. */
  async forgetValidatorsOfSite(siteId: number): Promise<void> {
    await this.#tx.run`
      UPDATE pages SET etag = NULL, last_modified = NULL
      WHERE site_id = ${siteId} AND hash IS NOT NULL AND (etag IS NOT NULL OR last_modified IS NOT NULL)`;
    for (const page of this.#pages.values()) {
      if (page.siteId === siteId) this.edit(page.urlId, { etag: null, lastModified: null });
    }
  }

  /** Returns false if the page was not indexed. */
  remove(row: UrlRow, reason: Reason): boolean {
    if (!this.#pages.get(row.id)?.hash) return false;
    this.counts.removed++;
    this.edit(row.id, { hash: null, simhashLow: null, simhashHigh: null, textLength: null, changedAt: null });
    this.edit(row.id, {
      publicHash: null,
      unavailableAt: null,
      fieldHistories: null,
      neighbourhoodId: NO_NEIGHBOURHOOD,
    });
    this.#outdatedIds.push(row.id);
    this.#contents.set(row.id, null);
    this.#changes.push({
      type: "page.removed",
      subjectId: row.id,
      siteId: row.siteId,
      entry: null,
      url: row.url,
      reason,
      cause: null,
    });
    return true;
  }

  /** What saving will add to the change log. */
  loggedChanges(): Pick<PageChange, "type" | "url" | "reason">[] {
    return this.#changes;
  }

  /** The URLs whose indexed copy has been replaced or removed. */
  outdatedIds(): number[] {
    return this.#outdatedIds;
  }

  async save(): Promise<void> {
    const removed = [...this.#contents].filter(([, content]) => content === null).map(([urlId]) => urlId);
    if (removed.length > 0) await this.#tx.run`DELETE FROM contents WHERE url_id IN ${removed}`;
    await this.#tx.update("contents", "urlId", this.#reformatted);
    await this.#tx.insert(
      "contents",
      [...this.#contents.values()].filter((content) => content !== null),
      KEEP_PREVIOUS,
    );
    await this.#tx.update("contents", "urlId", this.#amended);
    await this.#tx.upsert("pages", "urlId", [...this.#edited]);
    await appendChanges(this.#tx, this.#changes);
  }

  #adopt(pages: PageRow[]): void {
    for (const page of pages) if (!this.#pages.has(page.urlId)) this.#pages.set(page.urlId, page);
  }
}

function keptChunkIdsOf({ rereading }: Indexable): string | null {
  return rereading ? JSON.stringify(rereading.keptIds) : null;
}

export function publicHashOf(basis: string | null, page: RuleColumns, metadata?: MetadataColumns): string {
  const fields = [basis, usageRulesOf(page), metadata?.description, metadata?.language, metadata?.details];
  return digest("sha256", JSON.stringify(fields)).slice(0, 32);
}
