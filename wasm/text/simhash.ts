// The simhash of src/parse/fingerprint/simhash.ts. Stores hold its values, so they must not change.
import { addToHash, text, textEnd, wordHashes } from "./input";

const FIRST_ACCENTED = 0xc0;
/** Scripts from this code point up are written without spaces, so each character counts as a word. */
const UNSPACED_FROM = 0x2e80;
/** Maps digits to themselves, letters to lower case, and every separator to 0. */
const FOLDED = memory.data(FIRST_ACCENTED);
for (let digit = 0x30; digit <= 0x39; digit++) store<u8>(FOLDED + digit, digit);
for (let letter = 0x61; letter <= 0x7a; letter++) {
  store<u8>(FOLDED + letter, letter);
  store<u8>(FOLDED + letter - 0x20, letter);
}

/** Each count in a batch takes one byte. */
const BATCH_SIZE = 255;
const LOW_BITS: u64 = 0x01010101_01010101;
/** The votes of a batch of shingles, of 64 bits each, and a 32-bit count for each bit position. */
const VOTES = memory.data(8 * BATCH_SIZE, 8);
const ONES_BY_BIT = memory.data(4 * 64, 4);

export function simhash(): u64 {
  const count = hashSpacedWords();
  let previous = 0;
  let beforePrevious = 0;
  memory.fill(ONES_BY_BIT, 0, 4 * 64);
  for (let first = 0; first < count; first += BATCH_SIZE) {
    const size = min(BATCH_SIZE, count - first);
    for (let i = 0; i < size; i++) {
      const word = load<i32>(wordHashes + 4 * (first + i));
      const shingle = mix32(word ^ (previous * 0x9e3779b1) ^ (beforePrevious * 0x7feb352d));
      store<i32>(VOTES + 8 * i, shingle);
      store<i32>(VOTES + 8 * i + 4, mix32(shingle ^ 0x5bd1e995));
      beforePrevious = previous;
      previous = word;
    }
    for (let shift = 0; shift < 8; shift += 2) countOnes(size, shift);
  }

  let majority: u64 = 0;
  for (let bit = 0; bit < 64; bit++) {
    if (2 * load<i32>(ONES_BY_BIT + 4 * bit) > count) majority |= u64(1) << bit;
  }
  return majority;
}

/** Returns the number of words. */
function hashSpacedWords(): i32 {
  const end = textEnd;
  let out = wordHashes;
  let hash = 0;
  let wasInWord = 0;
  for (let at = text; at < end; at += 2) {
    const code = i32(load<u16>(at));
    const letter = code < FIRST_ACCENTED ? i32(load<u8>(code, FOLDED)) : code;
    // All ones within a word. A branch would be slow, since the processor cannot predict where a word ends.
    const inWord = -letter >> 31;
    store<i32>(out, hash);
    out += 4 & wasInWord & ~inWord;
    hash = addToHash(hash, letter) & inWord;
    wasInWord = inWord;
    if (code >= UNSPACED_FROM) {
      store<i32>(out, hash);
      out += 4;
      hash = wasInWord = 0;
    }
  }
  store<i32>(out, hash);
  return i32((out + (4 & wasInWord) - wordHashes) / 4);
}

/** Adds up the ones at two positions in each byte of the votes. Each addition counts all eight bytes. */
function countOnes(size: i32, shift: i32): void {
  let even: u64 = 0;
  let odd: u64 = 0;
  for (let i = 0; i < size; i++) {
    const bits = load<u64>(VOTES + 8 * i) >> shift;
    even += bits & LOW_BITS;
    odd += (bits >> 1) & LOW_BITS;
  }
  for (let byte = 0; byte < 64; byte += 8) {
    const ones = ONES_BY_BIT + 4 * (byte + shift);
    store<i32>(ones, load<i32>(ones) + u8(even >> byte));
    store<i32>(ones + 4, load<i32>(ones + 4) + u8(odd >> byte));
  }
}

/** As in src/core/hash.ts. */
function mix32(value: i32): i32 {
  let mixed = (value ^ (value >>> 16)) * 0x85ebca6b;
  mixed = (mixed ^ (mixed >>> 13)) * 0xc2b2ae35;
  return mixed ^ (mixed >>> 16);
}
