// Turns a batch of documents into a segment.

import type { SiteFilter } from "../site-filter.ts";
import type { DocumentFacts } from "./document-table.ts";
import type { Inverter, Text } from "./inverter.ts";
import { keysOfAddress } from "./keys.ts";
import { linkPosition, MAX_LINK_TERMS, MAX_TARGET_ID } from "./link-positions.ts";
import { levelOf, type SegmentContent } from "./segment.ts";

export interface IndexedLink {
  targetId: number;
  text: string;
  isListed: boolean;
}

export interface IndexedDocument
  extends Omit<DocumentFacts, "serial" | "titleLength" | "headingsLength" | "bodyLength"> {
  importance: number;
  /** Null if it has no web address, as an entry may not. */
  address: SiteFilter | null;
  title: string;
  headings: string[];
  body: Text[];
}

/** Bounds the memory that a segment takes while it is built. */
const MAX_TEXT_LENGTH = 8_000_000;

/** Of its main text, in bytes or code units. */
export const lengthOf = ({ body }: IndexedDocument): number => body[0]?.length ?? 0;

export class SegmentBuilder {
  readonly inverter: Inverter;
  /** For more text. The segment is full once this is 0 or less. */
  room = MAX_TEXT_LENGTH;
  readonly #documents: DocumentFacts[] = [];
  readonly #levels: number[] = [];

  constructor(inverter: Inverter) {
    this.inverter = inverter;
  }

  /** Its serial is its place in the segment, until the segment is saved. */
  add(document: IndexedDocument, links: IndexedLink[]): void {
    const { id, ownerId, language, type, date, importance, address, title, headings, body } = document;
    this.room -= lengthOf(document);
    const { titleEnd, headingsEnd, bodyEnd } = this.inverter.addTexts(title, headings, body);
    if (address) for (const key of keysOfAddress(address)) this.inverter.addKey(key);
    this.#addLinks(links);
    this.inverter.endDocument(language);
    this.#levels.push(levelOf(importance));
    this.#documents.push({
      serial: this.#documents.length,
      id,
      ownerId,
      language,
      type,
      date,
      titleLength: titleEnd,
      headingsLength: headingsEnd - titleEnd,
      bodyLength: bodyEnd - headingsEnd,
    });
  }

  finish(): SegmentContent {
    return { documents: this.#documents, levels: Uint8Array.from(this.#levels), blocks: this.inverter.finish() };
  }

  #addLinks(links: IndexedLink[]): void {
    let position = 0;
    for (const link of links.toSorted((a, b) => startOf(a) - startOf(b))) {
      if (link.targetId > MAX_TARGET_ID) break;
      // Further links to one page follow the first, for as long as there is room.
      const start = Math.max(position, startOf(link));
      const end = startOf(link) + MAX_LINK_TERMS;
      if (start < end) position = this.inverter.addLink(link.text, start, end);
    }
  }
}

const startOf = ({ targetId, isListed }: IndexedLink) => linkPosition(targetId, isListed);
