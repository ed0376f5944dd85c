// Reads pages and entries from the store, and builds segments of them.

import { batchesOf, getOrAdd } from "../../../core/collections.ts";
import type { Tx } from "../../../db/sql.ts";
import { entryUrlOf } from "../../../parse/feed/links.ts";
import { parseEntryJson, unpackContent, unpackContentWithTextBytes } from "../../../parse/packing.ts";
import type { StoredDetails } from "../../../parse/readings.ts";
import { dateNumber, languageNumber } from "../../policy/index/document-table.ts";
import type { Collection, SegmentContent } from "../../policy/index/segment.ts";
import { type IndexedDocument, SegmentBuilder } from "../../policy/index/segment-builder.ts";
import { languageOf } from "../../policy/languages/languages.ts";
import { outlineOf, subjectOf, type TextLink, wordsOfHeading } from "../../policy/outline.ts";
import { addressOf } from "../../policy/site-filter.ts";
import { DOCUMENT_TYPES, type DocumentType } from "../../records.ts";
import { acquireInverter, releaseInverter } from "./inverters.ts";
import { LinkTargets } from "./link-targets.ts";

/** A row of `search_documents`. It has one of the two ids. */
export interface DocumentRow {
  id: number;
  urlId: number | null;
  entryId: number | null;
  serial: number | null;
}

interface PageSource {
  urlId: number;
  url: string;
  siteId: number;
  importance: number;
  changedAt: number | null;
  title: string | null;
  description: string | null;
  language: string | null;
  details: string;
  packed: Uint8Array;
  /** The links that may be followed. */
  targets: Uint8Array | null;
}

interface EntrySource {
  entryId: number;
  feedId: number;
  feedUrl: string;
  about: string | null;
  sortAt: number;
  isEpisode: number;
  blocked: number;
  title: string | null;
  packed: Uint8Array;
}

type Unnumbered = Omit<IndexedDocument, "serial" | "links"> & { links: TextLink[] };

/** So few that their texts are garbage before the collector has to move them. */
const UNPACKED_AT_ONCE = 20;
/** Bounds the memory that a batch of very long pages takes. */
const MAX_CHARACTERS_PER_SEGMENT = 8_000_000;

/**
 * Numbers the rows from `firstSerial`, in their order, and sets their `serial`. That of a row whose content has gone is
 * left null.
 */
export async function* segmentsOf(
  tx: Tx,
  rows: DocumentRow[],
  firstSerial: number,
): AsyncGenerator<[Collection, SegmentContent]> {
  const pages = await pageSources(tx, rows);
  const entries = await entrySources(tx, rows);
  const targets = new LinkTargets();
  const builders = new Map<Collection, SegmentBuilder>();
  let [serial, characters] = [firstSerial, 0];
  for (const some of batchesOf(rows, UNPACKED_AT_ONCE)) {
    const found = some.flatMap((row) => {
      const [page, entry] = [pages.get(row.urlId), entries.get(row.entryId)];
      const document = page ? pageDocument(page) : entry && entryDocument(entry);
      const collection: Collection = page ? "pages" : entry?.isEpisode && !entry.blocked ? "episodes" : "entries";
      return document ? { row, page, document, collection } : [];
    });
    await targets.lookUp(
      tx,
      found.flatMap(({ document }) => document.links),
    );
    for (const { row, page, document, collection } of found) {
      row.serial = serial++;
      const links = page ? targets.followed(document.links, page) : [];
      getOrAdd(builders, collection, () => new SegmentBuilder(acquireInverter(collection))).add({
        ...document,
        links,
        serial: row.serial,
      });
      characters += document.body[0]?.length ?? 0;
      if (characters < MAX_CHARACTERS_PER_SEGMENT) continue;
      yield* finished(builders);
      characters = 0;
    }
  }
  yield* finished(builders);
}

function* finished(builders: Map<Collection, SegmentBuilder>): Generator<[Collection, SegmentContent]> {
  for (const [collection, builder] of builders) {
    const content = builder.finish();
    releaseInverter(collection, builder.inverter);
    yield [collection, content];
  }
  builders.clear();
}

async function pageSources(tx: Tx, rows: DocumentRow[]): Promise<Map<number | null, PageSource>> {
  const sources = await tx.all<PageSource>`
    SELECT c.url_id, u.url, p.site_id, p.importance, p.changed_at, c.title, c.description, c.language, c.details, c.packed, l.targets
    FROM contents c JOIN urls u ON u.id = c.url_id JOIN pages p ON p.url_id = c.url_id LEFT JOIN links l ON l.url_id = c.url_id
    WHERE c.url_id IN ${rows.flatMap(({ urlId }) => urlId ?? [])}`;
  return new Map(sources.map((source) => [source.urlId, source]));
}

async function entrySources(tx: Tx, rows: DocumentRow[]): Promise<Map<number | null, EntrySource>> {
  const sources = await tx.all<EntrySource>`
    SELECT c.entry_id, c.feed_id, f.url AS feed_url, f.about, c.sort_at, c.is_episode, e.blocked, c.title, c.packed
    FROM entry_contents c JOIN entries e ON e.id = c.entry_id JOIN feeds f ON f.id = c.feed_id
    WHERE e.withdrawn_at IS NULL AND e.carried_by IS NULL AND c.entry_id IN ${rows.flatMap(({ entryId }) => entryId ?? [])}`;
  return new Map(sources.map((source) => [source.entryId, source]));
}

function pageDocument(page: PageSource): Unnumbered {
  const { textBytes, markdown, sectionMarks } = unpackContentWithTextBytes(page.packed);
  const { headings, links } = outlineOf(markdown, sectionMarks);
  const { contentType, pageType, publishedAt, modifiedAt }: StoredDetails = JSON.parse(page.details);
  const type: DocumentType = contentType === "application/pdf" ? "pdf" : (pageType ?? "other");
  return {
    id: page.urlId,
    ownerId: page.siteId,
    language: languageNumber(languageOf(page.language, textBytes.toString())),
    type: DOCUMENT_TYPES.indexOf(type),
    date: dateNumber(Date.parse(publishedAt ?? modifiedAt ?? "") || (page.changedAt ?? 0)),
    importance: page.importance,
    address: addressOf(page.url),
    title: page.title ?? "",
    headings: headings.map((heading) => subjectOf(wordsOfHeading(heading))),
    body: [textBytes, page.description ?? ""],
    links,
  };
}

function entryDocument(source: EntrySource): Unnumbered {
  const { text, markdown: json } = unpackContent(source.packed);
  const entry = parseEntryJson(json);
  const { language = null }: { language?: string | null } = JSON.parse(source.about ?? "{}");
  const title = source.title ?? "";
  return {
    id: source.entryId,
    ownerId: source.feedId,
    language: languageNumber(languageOf(language, text || title)),
    type: DOCUMENT_TYPES.indexOf(source.isEpisode ? "episode" : "entry"),
    date: dateNumber(source.sortAt),
    importance: 1,
    address: addressOf(entryUrlOf(entry) ?? source.feedUrl),
    title,
    headings: [],
    body: [text],
    links: [],
  };
}
