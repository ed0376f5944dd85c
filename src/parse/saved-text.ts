import { isUtf8 } from "node:buffer";
import { codecs, encodingOfMark } from "./codecs.ts";

const SNIFFED_BYTES = 4096;

// CR CR LF is what comes of writing CR LF to a text-mode file on Windows.
const LINE_ENDING = /\r\r\n|\r\n?|[\u0085\u2028\u2029]/g;

/** The text of a file that an editor, a shell or a spreadsheet saved, with no byte order mark and LF line endings. */
export function decodeSavedText(bytes: Uint8Array): string {
  const encoding = sniffUnicode(bytes) ?? (isUtf8(bytes) ? "utf-8" : "windows-1252");
  return new (encoding === "utf-8" ? TextDecoder : codecs().TextDecoder)(encoding)
    .decode(bytes)
    .replace(/^\uFEFF+/, "")
    .replace(LINE_ENDING, "\n");
}

/** The encoding that a byte order mark or UTF-16's zero bytes give away, or null if neither does. */
export function sniffUnicode(bytes: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" | null {
  const marked = encodingOfMark(bytes);
  if (marked !== null) return marked;

  // In UTF-16 every ASCII character has a zero byte, always on the same side. Other text has none.
  const units = Math.min(bytes.length, SNIFFED_BYTES) >> 1;
  let zeroFirst = 0;
  let zeroSecond = 0;
  for (let unit = 0; unit < units; unit++) {
    if (bytes[2 * unit] === 0) zeroFirst++;
    if (bytes[2 * unit + 1] === 0) zeroSecond++;
  }
  if (Math.abs(zeroFirst - zeroSecond) <= units / 8) return null;
  return zeroFirst > zeroSecond ? "utf-16be" : "utf-16le";
}
