// A key's postings are the documents that have it, and how often. Its positions are kept apart, since most queries
// need them for few documents.

import { VarintReader, type VarintWriter } from "../../../core/varints.ts";
import { COUNT_BITS, DISTANCE_SHIFT, IS_PROMINENT } from "./posting-format.ts";

export interface Postings {
  documents: Uint8Array;
  /** Empty unless they were asked for. */
  positions: Uint8Array;
}

/** So a document's number fits 15 bits. */
export const MAX_SEGMENT_DOCUMENTS = 2 ** 15;

/**
 * `distance` is from the key's previous document, or from 0. `count` includes the occurrences in the title and the
 * headings. The caller writes that many positions, each as its distance from the one before.
 */
export function writePosting(
  writer: VarintWriter,
  distance: number,
  count: number,
  inTitle: number,
  inHeadings: number,
): void {
  const flags = Math.min(count - 1, COUNT_BITS) | (inTitle + inHeadings > 0 ? IS_PROMINENT : 0);
  writer.write((distance << DISTANCE_SHIFT) | flags);
  if (count > COUNT_BITS) writer.write(count);
  if (flags & IS_PROMINENT) {
    writer.write(inTitle);
    writer.write(inHeadings);
  }
}

/**
 * Copies the postings from the reader's offset up to `end`, as if they began at document `first` and followed document
 * `previous`. Only the first distance changes. Returns the last document.
 */
export function appendPostings(
  writer: VarintWriter,
  reader: VarintReader,
  end: number,
  first: number,
  previous: number,
): number {
  let head = reader.read();
  writer.write(head + ((first - previous) << DISTANCE_SHIFT));
  writer.append(reader.bytes, reader.offset, end);
  for (let document = first; ; head = reader.read()) {
    document += head >> DISTANCE_SHIFT;
    if ((head & COUNT_BITS) === COUNT_BITS) reader.skip(1);
    if (head & IS_PROMINENT) reader.skip(2);
    if (reader.offset >= Math.min(end, reader.bytes.length)) return document;
  }
}

/** The first `length` items of each list are one key's postings. */
export interface DecodedPostings {
  length: number;
  documents: Uint16Array;
  counts: Int32Array;
  inTitle: Int32Array;
  inHeadings: Int32Array;
}

const decoded: DecodedPostings = {
  length: 0,
  documents: new Uint16Array(MAX_SEGMENT_DOCUMENTS),
  counts: new Int32Array(MAX_SEGMENT_DOCUMENTS),
  inTitle: new Int32Array(MAX_SEGMENT_DOCUMENTS),
  inHeadings: new Int32Array(MAX_SEGMENT_DOCUMENTS),
};

/** The result holds until the next call. A query may decode millions of postings, so nothing is allocated. */
export function decodePostings({ documents: bytes }: Postings): DecodedPostings {
  const { documents, counts, inTitle, inHeadings } = decoded;
  const reader = new VarintReader(bytes);
  inTitle.fill(0, 0, decoded.length);
  inHeadings.fill(0, 0, decoded.length);
  let length = 0;
  for (let offset = 0, document = 0; offset < bytes.length && length < MAX_SEGMENT_DOCUMENTS; length++) {
    let first = bytes[offset++] as number;
    let count = (first & COUNT_BITS) + 1;
    if (first >= 128 || count > COUNT_BITS || first & IS_PROMINENT) {
      reader.offset = offset - 1;
      first = reader.read() | 0;
      if (count > COUNT_BITS) count = reader.read() | 0;
      if (first & IS_PROMINENT) {
        inTitle[length] = reader.read();
        inHeadings[length] = reader.read();
      }
      offset = reader.offset;
    }
    document += first >> DISTANCE_SHIFT;
    documents[length] = document;
    counts[length] = count;
  }
  decoded.length = length;
  return decoded;
}
