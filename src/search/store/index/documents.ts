// Reads pages and entries from the store, and builds segments of them.

import { getOrAdd } from "../../../core/collections.ts";
import type { Tx } from "../../../db/sql.ts";
import { entryUrlOf } from "../../../parse/feed/links.ts";
import { parseEntryJson, unpackContent, unpackContentWithTextBytes } from "../../../parse/packing.ts";
import type { StoredDetails } from "../../../parse/readings.ts";
import { dateNumber, languageNumber } from "../../policy/index/document-table.ts";
import type { Collection, SegmentContent } from "../../policy/index/segment.ts";
import { type IndexedDocument, lengthOf, SegmentBuilder } from "../../policy/index/segment-builder.ts";
import { languageOf } from "../../policy/languages/languages.ts";
import { outlineOf, subjectOf, wordsOfHeading } from "../../policy/outline.ts";
import { addressOf } from "../../policy/site-filter.ts";
import { DOCUMENT_TYPES, type DocumentType } from "../../records.ts";
import { acquireInverter, releaseInverter } from "./inverters.ts";
import { type LinkingPage, LinkTargets } from "./link-targets.ts";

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

type UnpackedPage = LinkingPage & { document: IndexedDocument };

/** So few that their texts are garbage before the collector has to move them. */
const UNPACKED_AT_ONCE = 20;

/** Leaves out a row whose content has gone. The documents have no serials yet. */
export async function* segmentsOf(tx: Tx, rows: DocumentRow[]): AsyncGenerator<[Collection, SegmentContent]> {
  const builders = new Map<Collection, SegmentBuilder>();
  const builderOf = (collection: Collection) =>
    getOrAdd(builders, collection, () => new SegmentBuilder(acquireInverter(collection)));
  const targets = new LinkTargets();
  const pages = await pageSources(
    tx,
    rows.flatMap(({ urlId }) => urlId ?? []),
  );
  while (pages.length > 0) {
    await addPages(tx, pages, builderOf("pages"), targets);
    yield* finished(builders);
  }
  for (const entry of await entrySources(
    tx,
    rows.flatMap(({ entryId }) => entryId ?? []),
  )) {
    const builder = builderOf(entry.isEpisode && !entry.blocked ? "episodes" : "entries");
    builder.add(entryDocument(entry), []);
    if (builder.room <= 0) yield* finished(builders);
  }
  yield* finished(builders);
}

/** Takes pages from the start of `sources` and adds them, until none is left or the segment is full. */
export async function addPages(
  tx: Tx,
  sources: PageSource[],
  builder: SegmentBuilder,
  targets: LinkTargets,
): Promise<void> {
  while (sources.length > 0 && builder.room > 0) {
    const pages = unpackSome(sources, builder.room);
    const links = await targets.followed(tx, pages);
    for (const [at, { document }] of pages.entries()) builder.add(document, links[at] ?? []);
  }
}

function unpackSome(sources: PageSource[], room: number): UnpackedPage[] {
  const pages: UnpackedPage[] = [];
  for (let left = room; left > 0 && sources.length > 0 && pages.length < UNPACKED_AT_ONCE; ) {
    const page = pageOf(sources.shift() as PageSource);
    pages.push(page);
    left -= lengthOf(page.document);
  }
  return pages;
}

function* finished(builders: Map<Collection, SegmentBuilder>): Generator<[Collection, SegmentContent]> {
  for (const [collection, builder] of builders) {
    const content = builder.finish();
    releaseInverter(collection, builder.inverter);
    yield [collection, content];
  }
  builders.clear();
}

/** In the order of `urlIds`. Leaves out a page whose content has gone. */
export async function pageSources(tx: Tx, urlIds: number[]): Promise<PageSource[]> {
  if (urlIds.length === 0) return [];
  const sources = await tx.all<PageSource>`
    SELECT c.url_id, u.url, p.site_id, p.importance, p.changed_at, c.title, c.description, c.language, c.details, c.packed, l.targets
    FROM contents c JOIN urls u ON u.id = c.url_id JOIN pages p ON p.url_id = c.url_id LEFT JOIN links l ON l.url_id = c.url_id
    WHERE c.url_id IN ${urlIds}`;
  return inOrderOf(urlIds, new Map(sources.map((source) => [source.urlId, source])));
}

async function entrySources(tx: Tx, entryIds: number[]): Promise<EntrySource[]> {
  if (entryIds.length === 0) return [];
  const sources = await tx.all<EntrySource>`
    SELECT c.entry_id, c.feed_id, f.url AS feed_url, f.about, c.sort_at, c.is_episode, e.blocked, c.title, c.packed
    FROM entry_contents c JOIN entries e ON e.id = c.entry_id JOIN feeds f ON f.id = c.feed_id
    WHERE e.withdrawn_at IS NULL AND e.carried_by IS NULL AND c.entry_id IN ${entryIds}`;
  return inOrderOf(entryIds, new Map(sources.map((source) => [source.entryId, source])));
}

function inOrderOf<Source>(ids: number[], sources: Map<number, Source>): Source[] {
  return ids.map((id) => sources.get(id)).filter((source) => source !== undefined);
}

function pageOf(page: PageSource): UnpackedPage {
  const { textBytes, markdown, sectionMarks } = unpackContentWithTextBytes(page.packed);
  const { headings, links } = outlineOf(markdown, sectionMarks);
  const { contentType, pageType, publishedAt, modifiedAt }: StoredDetails = JSON.parse(page.details);
  const type: DocumentType = contentType === "application/pdf" ? "pdf" : (pageType ?? "other");
  const document = {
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
  };
  return { urlId: page.urlId, url: page.url, targets: page.targets, links, document };
}

function entryDocument(source: EntrySource): IndexedDocument {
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
  };
}
