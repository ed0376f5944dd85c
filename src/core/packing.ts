import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import type { Entry } from "./feed.ts";
import { borrowUtf8 } from "./utf8.ts";

// As quick as quality 0 to write, and quicker to read. Packed together, the Markdown costs little: it repeats the text.
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_LGWIN]: 18 } };
const SEPARATOR = "\0";

export function packContent(text: string, markdown: string): Uint8Array {
  const bytes = borrowUtf8(text.replaceAll(SEPARATOR, ""), SEPARATOR, markdown);
  // A copy, because a thread would be sent the whole buffer behind zlib's slice.
  return new Uint8Array(brotliCompressSync(bytes, BROTLI));
}

export function unpackContent(packed: Uint8Array): { text: string; markdown: string } {
  const bytes = brotliDecompressSync(packed);
  const split = bytes.indexOf(0);
  return { text: bytes.toString("utf8", 0, split), markdown: bytes.toString("utf8", split + 1) };
}

export function unpackText(packed: Uint8Array): string {
  return unpackTextBytes(packed).toString();
}

export function unpackTextBytes(packed: Uint8Array): Buffer {
  const bytes = brotliDecompressSync(packed, { chunkSize: roomFor(packed) });
  return bytes.subarray(0, bytes.indexOf(0));
}

/** Enough for most texts in one piece. */
function roomFor(packed: Uint8Array): number {
  return 1024 + 5 * packed.length;
}

/** JSON has no raw U+0000, so it may stand where a page has its Markdown. */
export function packEntry(text: string, entry: Entry): Uint8Array {
  return packContent(text, JSON.stringify(entry));
}

export function unpackEntry(packed: Uint8Array): Entry {
  return JSON.parse(unpackContent(packed).markdown);
}
