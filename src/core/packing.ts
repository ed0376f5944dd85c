import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import type { Entry } from "./feed.ts";

// Quality 1 runs at about 80 MB/s. Packed together, the Markdown costs little: it mostly repeats the text.
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_LGWIN]: 20 } };
const SEPARATOR = "\0";

export function packContent(text: string, markdown: string): Uint8Array {
  // A copy, because a thread would be sent the whole buffer behind zlib's slice.
  return new Uint8Array(brotliCompressSync(text.replaceAll(SEPARATOR, "") + SEPARATOR + markdown, BROTLI));
}

export function unpackContent(packed: Uint8Array): { text: string; markdown: string } {
  const bytes = brotliDecompressSync(packed);
  const split = bytes.indexOf(0);
  return { text: bytes.toString("utf8", 0, split), markdown: bytes.toString("utf8", split + 1) };
}

export function unpackText(packed: Uint8Array): string {
  const bytes = brotliDecompressSync(packed);
  return bytes.toString("utf8", 0, bytes.indexOf(0));
}

/** JSON has no raw U+0000, so it may stand where a page has its Markdown. */
export function packEntry(text: string, entry: Entry): Uint8Array {
  return packContent(text, JSON.stringify(entry));
}

export function unpackEntry(packed: Uint8Array): Entry {
  return JSON.parse(unpackContent(packed).markdown);
}
