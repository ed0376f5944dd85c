// Keeps one copy of each string, in UTF-8, with what is known about it. So a word that was seen before is not folded or
// stemmed again, and leads straight to its postings.

import { allocate } from "./memory";
import { Postings } from "./postings";

/** Its bytes follow it, filled up with zeros to a multiple of eight. */
@unmanaged
export class Entry {
  hash: u32;
  length: usize;
  /** For a word as it is written, its term. For a word form, the key of its stem, or itself if it has none. */
  meaning: Entry | null;
  /** Null unless it has been a key. */
  postings: Postings | null;
  /** For a word form, the last segment that lists it. */
  lastSegment: u32;

  @inline
  get start(): usize {
    return changetype<usize>(this) + offsetof<Entry>();
  }
}

/** With this bit set, an ASCII letter is in lower case, and a digit is as it was. */
export const LOWER_CASE: u64 = 0x2020202020202020;

/** It is secret, so that no page can be made of words that collide. */
let multiplier: u64 = 1;
let slots: usize = 0;
let slotCount: u32 = 0;
let entryCount: u32 = 0;

export function startStrings(seed: u64): void {
  multiplier = seed | 1;
  resize(1 << 12);
}

/** The entry of one or more bytes, after `caseBits` are set in them. */
export function entryOf(start: usize, length: usize, caseBits: u64 = 0): Entry {
  // Most words have no more than these.
  const first = eightAt(start, 0, length, caseBits);
  let state = mixed(first);
  for (let at: usize = 8; at < length; at += 8) state = mixed(state ^ eightAt(start, at, length, caseBits));
  const hash = u32(state >> 32);
  let slot = hash;
  let entry = load<Entry | null>(addressOf(slot));
  while (entry !== null && !(load<u64>(entry.start) === first && hasSameRest(entry, start, length, caseBits)))
    entry = load<Entry | null>(addressOf(++slot));
  return entry !== null ? entry : addEntry(slot, hash, start, length, caseBits);
}

function mixed(value: u64): u64 {
  const product = value * multiplier;
  return (product ^ (product >> 32)) * multiplier;
}

/** In the order of JavaScript's strings. */
export function compareEntries(a: Entry, b: Entry): i32 {
  for (let at: usize = 0; at < min(a.length, b.length); at += 8) {
    const difference = load<u64>(a.start + at) ^ load<u64>(b.start + at);
    if (difference === 0) continue;
    const first = at + usize(ctz(difference) >> 3);
    return rankOf(load<u8>(a.start + first)) - rankOf(load<u8>(b.start + first));
  }
  return i32(a.length) - i32(b.length);
}

/** In UTF-16, the characters from U+E000 to U+FFFF come after those beyond them. */
function rankOf(byte: i32): i32 {
  return byte === 0xee || byte === 0xef ? byte + 0x100 : byte;
}

function addressOf(slot: u32): usize {
  return slots + 4 * (slot & (slotCount - 1));
}

/** Eight of a string's bytes, with zeros past its end. */
function eightAt(start: usize, at: usize, length: usize, caseBits: u64): u64 {
  return (load<u64>(start + at) | caseBits) & (u64.MAX_VALUE >> u64(64 - 8 * min<usize>(length - at, 8)));
}

function hasSameRest(entry: Entry, start: usize, length: usize, caseBits: u64): bool {
  let at: usize = 8;
  if (entry.length !== length) return false;
  while (at < length && load<u64>(entry.start + at) === eightAt(start, at, length, caseBits)) at += 8;
  return at >= length;
}

function addEntry(slot: u32, hash: u32, start: usize, length: usize, caseBits: u64): Entry {
  const entry = changetype<Entry>(allocate(offsetof<Entry>() + ((length + 7) & ~7)));
  entry.hash = hash;
  entry.length = length;
  for (let at: usize = 0; at < length; at += 8) store<u64>(entry.start + at, eightAt(start, at, length, caseBits));
  store<Entry>(addressOf(slot), entry);
  if (++entryCount > slotCount / 2) resize(2 * slotCount);
  return entry;
}

function resize(count: u32): void {
  const oldStart = slots;
  const oldEnd = slots + 4 * slotCount;
  slots = allocate(4 * count);
  slotCount = count;
  for (let at = oldStart; at < oldEnd; at += 4) {
    const entry = load<Entry | null>(at);
    if (entry === null) continue;
    let slot = entry.hash;
    while (load<usize>(addressOf(slot)) !== 0) slot++;
    store<Entry>(addressOf(slot), entry);
  }
}
