// The compressed form in which the store keeps a page's text and Markdown, or a feed entry's text and record.
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { FreshetError } from "../core/errors.ts";
import { noMarks, type SectionMarks } from "./chunks/section-marks.ts";
import { type Entry, plainEpisode } from "./feed/records.ts";
import { borrowUtf8 } from "./utf8.ts";

// Quality 1 is as quick as quality 0 to write, and quicker to read. Text and Markdown are compressed together, since
// the Markdown mostly repeats the text and so costs little.
const BROTLI = { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_LGWIN]: 18 };
const SEPARATOR = "\0";

/** The parts are separated by NUL. A page without marks has no third part. */
export function packContent(text: string, markdown: string, marks = noMarks()): Uint8Array {
  const rest = Object.values(marks).some(({ length }) => length > 0) ? SEPARATOR + JSON.stringify(marks) : "";
  const bytes = borrowUtf8(text.replaceAll(SEPARATOR, ""), SEPARATOR, markdown.replaceAll(SEPARATOR, " "), rest);
  // A copy, because posting zlib's slice to another thread would send the whole buffer behind it.
  return new Uint8Array(brotliCompressSync(bytes, { params: BROTLI, chunkSize: 64 + (bytes.length >> 1) }));
}

interface Markup {
  markdown: string;
  sectionMarks: SectionMarks;
}

export function unpackContent(packed: Uint8Array): { text: string } & Markup {
  const { textBytes, markdown, sectionMarks } = unpackContentWithTextBytes(packed);
  return { text: textBytes.toString(), markdown, sectionMarks };
}

export function unpackContentWithTextBytes(packed: Uint8Array): { textBytes: Buffer } & Markup {
  const { bytes, split } = unpack(packed);
  const end = bytes.indexOf(0, split + 1);
  return {
    textBytes: bytes.subarray(0, split),
    markdown: bytes.toString("utf8", split + 1, end < 0 ? undefined : end),
    sectionMarks: end < 0 ? noMarks() : JSON.parse(bytes.toString("utf8", end + 1)),
  };
}

export function unpackText(packed: Uint8Array): string {
  return unpackTextBytes(packed).toString();
}

export function unpackTextBytes(packed: Uint8Array): Buffer {
  const { bytes, split } = unpack(packed);
  return bytes.subarray(0, split);
}

function unpack(packed: Uint8Array): { bytes: Buffer; split: number } {
  let cause: unknown;
  try {
    // Enough for most texts in one piece.
    const bytes = brotliDecompressSync(packed, { chunkSize: 1024 + 5 * packed.length });
    const split = bytes.indexOf(0);
    if (split >= 0) return { bytes, split };
  } catch (error) {
    cause = error;
  }
  throw new FreshetError("store", "The store is damaged: a text in it cannot be read. Restore it from a backup.", {
    cause,
  });
}

/** The entry's JSON takes the place of a page's Markdown. */
export function packEntry(text: string, json: string): Uint8Array {
  return packContent(text, json);
}

/** Most of an entry's fields are usually empty. Without them, a short entry packs a third smaller. */
export function entryJsonOf(entry: Entry): string {
  const given: Record<string, unknown> = {};
  for (const name in entry) {
    const value = entry[name as keyof Entry];
    if (value !== null && value !== false && !(Array.isArray(value) && value.length === 0)) given[name] = value;
  }
  return JSON.stringify(given);
}

export function unpackEntry(packed: Uint8Array): Entry {
  return parseEntryJson(unpackContent(packed).markdown);
}

/** Fills in the fields that were empty, and those that format 1 did not store. */
export function parseEntryJson(json: string): Entry {
  const stored: Partial<Entry> = JSON.parse(json);
  const { author = null, podcast } = stored;
  return {
    id: null,
    title: null,
    link: null,
    author,
    authors: author === null ? [] : [{ name: author, url: null }],
    published: null,
    updated: null,
    summary: null,
    content: null,
    enclosures: [],
    categories: [],
    image: null,
    comments: null,
    blocked: false,
    ...stored,
    podcast: podcast ? { ...plainEpisode(), ...podcast } : null,
  };
}
