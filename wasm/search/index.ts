// Turns texts into the postings of a segment of the search index. src/search/policy/index/inverter.ts drives it.
// The caller writes each string where `textRoom` or `termRoom` says, and then calls the function that uses it.

import { Bytes, MARGIN } from "./memory";
import * as segment from "./segment";
import { Entry, entryOf, startStrings } from "./strings";
import * as words from "./words";

export { allocatedBytes } from "./memory";

const text = Bytes.create();
const term = Bytes.create();
const tag = Bytes.create();
const names = Bytes.create();
const places = Bytes.create();
let titleEnd: u64 = 0;

export function seed(high: u32, low: u32): void {
  startStrings((u64(high) << 32) | low);
}

export function textRoom(length: usize): usize {
  text.length = 0;
  return text.extend(length + 2 * MARGIN) + MARGIN;
}

export function termRoom(length: usize): usize {
  term.length = 0;
  return term.extend(length);
}

/** Returns the position of the next word. */
export function addText(length: usize): f64 {
  const start = text.start + MARGIN;
  store<u64>(start + length, 0);
  words.addWords(start, start + length);
  return f64(words.position);
}

/** Its words take the positions from `start`, and those from `end` on are left out. Returns where they end. */
export function addLink(length: usize, start: f64, end: f64): f64 {
  words.moveTo(u64(start), u64(end));
  return min(addText(length), end);
}

export function endTitle(): void {
  titleEnd = words.position;
  segment.setFieldEnds(titleEnd, u64.MAX_VALUE);
}

export function endHeadings(): void {
  segment.setFieldEnds(titleEnd, words.position);
}

/** A key that takes no position of its own. */
export function addKey(length: usize): void {
  segment.addOccurrence(termEntry(length), words.position);
}

/** The string is the tag of the document's language. */
export function endDocument(length: usize, language: u16): void {
  tag.length = 0;
  tag.append(term.start, length);
  segment.endDocument(language, tag);
  words.moveTo(0, 0);
}

export function addTerm(length: usize): void {
  words.addTerm(termEntry(length));
}

/** The string is the stem's key. */
export function noteStem(length: usize): void {
  segment.noteStem(termEntry(length));
}

/** Returns where the places of the keys are. The first is that of their names. See `finishSegment`. */
export function finish(): usize {
  names.length = places.length = 0;
  places.extend(2 * sizeof<usize>());
  segment.finishSegment(names, places);
  store<usize>(places.start, names.start);
  store<usize>(places.start + sizeof<usize>(), names.start + names.length);
  return places.start;
}

function termEntry(length: usize): Entry {
  return entryOf(term.start, length);
}
