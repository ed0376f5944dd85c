// The parser's output, a batch at a time. src/parse/html/tree/protocol.ts describes it.
import { ATTRIBUTE_WORDS, EVENT_WORDS } from "../../src/parse/html/tree/protocol";
import { clearStrings, form, narrowLength, stringEnd, stringStart, wideLength } from "./strings";

/** A batch is small enough to stay in the processor's cache. It ends after the token that fills it. */
const BATCH_RECORDS = 2048;
/** V8 asks the system for fresh memory for each string of over 128 kB, which costs far more than filling it. */
export const BATCH_CHARACTERS: usize = 32 * 1024;
/** More than the events, or the attributes, of any one token. */
const TOKEN_RECORDS = 256;

export const EVENTS = memory.data(4 * EVENT_WORDS * (BATCH_RECORDS + TOKEN_RECORDS), 4);
export const ATTRIBUTES = memory.data(4 * ATTRIBUTE_WORDS * (BATCH_RECORDS + TOKEN_RECORDS), 4);

export let eventCount = 0;
export let attributeCount = 0;

export function startBatch(): void {
  eventCount = attributeCount = 0;
  clearStrings();
}

export function isBatchFull(): bool {
  return max(eventCount, attributeCount) >= BATCH_RECORDS || max(narrowLength, wideLength) >= BATCH_CHARACTERS;
}

export function addEvent(kind: i32, detail: i32 = 0, start: usize = 0, end: usize = 0): void {
  writeRecord(EVENTS + 4 * EVENT_WORDS * eventCount++, kind, detail, start, end);
}

/** Its text is the last string that was written. */
export function addTextEvent(kind: i32): void {
  addEvent(kind, form, stringStart, stringEnd);
}

/** Its value is the last string that was written. */
export function addAttributeRecord(name: i32): void {
  writeRecord(ATTRIBUTES + 4 * ATTRIBUTE_WORDS * attributeCount++, name, form, stringStart, stringEnd);
}

function writeRecord(at: usize, first: i32, second: i32, start: usize, end: usize): void {
  store<i32>(at, first);
  store<i32>(at, second, 4);
  store<usize>(at, start, 8);
  store<usize>(at, end, 12);
}
