import { mix32 } from "../../core/hash.ts";
import type { Simhash } from "../readings.ts";
import { borrowCodeUnits } from "./code-units.ts";

const FIRST_ACCENTED = 0xc0;
// Scripts from this code point up are written without spaces, so each character counts as a word.
const UNSPACED_FROM = 0x2e80;
/** Maps digits to themselves, letters to lower case, and every separator to 0. */
const FOLDED = Uint8Array.from({ length: FIRST_ACCENTED }, (_, code) =>
  /[a-z\d]/i.test(String.fromCharCode(code)) ? code | 0x20 : 0,
);
/** `countOnes` keeps each count in one byte. */
const BATCH_SIZE = 255;
const LOW_BITS = 0x01010101;

// Shared between calls, since a typed array is slow to allocate.
const words = new Int32Array(BATCH_SIZE);
const lowHalves = new Int32Array(BATCH_SIZE);
const highHalves = new Int32Array(BATCH_SIZE);
const onesByBit = new Int32Array(64);

/** Charikar's fingerprint over shingles of three words: texts that share most shingles differ in few bits. */
export function simhash(text: string): Simhash {
  const reader = new ShingleReader(borrowCodeUnits(text));
  let shingles = 0;
  onesByBit.fill(0);
  for (let count = reader.next(); count > 0; count = reader.next()) {
    countOnes(lowHalves, count, 0);
    countOnes(highHalves, count, 32);
    shingles += count;
  }
  return [majority(0, shingles), majority(32, shingles)];
}

class ShingleReader {
  private readonly text: Uint16Array;
  private at = 0;
  private previous = 0;
  private beforePrevious = 0;

  constructor(text: Uint16Array) {
    this.text = text;
  }

  /** Puts the hashes of the next shingles in `lowHalves` and `highHalves`, and returns how many. */
  next(): number {
    const count = this.hashWords();
    let { previous, beforePrevious } = this;
    for (let i = 0; i < count; i++) {
      const word = words[i] as number;
      const shingle = mix32(word ^ Math.imul(previous, 0x9e3779b1) ^ Math.imul(beforePrevious, 0x7feb352d));
      lowHalves[i] = shingle;
      highHalves[i] = mix32(shingle ^ 0x5bd1e995);
      beforePrevious = previous;
      previous = word;
    }
    this.previous = previous;
    this.beforePrevious = beforePrevious;
    return count;
  }

  /** Uses bit masks (all ones within a word) in place of branches, since the processor cannot predict where a word ends. */
  private hashWords(): number {
    const { text } = this;
    const { length } = text;
    let { at } = this;
    let count = 0;
    let hash = 0;
    let wasInWord = 0;
    for (; at < length && count < BATCH_SIZE; at++) {
      const code = text[at] as number;
      const letter = code < FIRST_ACCENTED ? (FOLDED[code] as number) : code;
      const inWord = (0 - letter) >> 31;
      words[count] = hash;
      count = (count - (wasInWord & ~inWord)) | 0;
      hash = (Math.imul(hash ^ letter, 0x01000193) + 1) & inWord;
      wasInWord = inWord;
      if (code >= UNSPACED_FROM) {
        words[count++] = hash;
        hash = wasInWord = 0;
      }
    }
    if (wasInWord) words[count++] = hash;
    this.at = at;
    return count;
  }
}

/** Adds up the ones at each bit position. Each addition counts four positions, one in each byte of the sum. */
function countOnes(votes: Int32Array, count: number, firstBit: number): void {
  for (let shift = 0; shift < 8; shift += 4) {
    let first = 0;
    let second = 0;
    let third = 0;
    let fourth = 0;
    for (let i = 0; i < count; i++) {
      const bits = (votes[i] as number) >> shift;
      first = (first + (bits & LOW_BITS)) | 0;
      second = (second + ((bits >> 1) & LOW_BITS)) | 0;
      third = (third + ((bits >> 2) & LOW_BITS)) | 0;
      fourth = (fourth + ((bits >> 3) & LOW_BITS)) | 0;
    }
    for (let byte = 0; byte < 32; byte += 8) {
      const bit = firstBit + byte + shift;
      (onesByBit[bit] as number) += (first >> byte) & 0xff;
      (onesByBit[bit + 1] as number) += (second >> byte) & 0xff;
      (onesByBit[bit + 2] as number) += (third >> byte) & 0xff;
      (onesByBit[bit + 3] as number) += (fourth >> byte) & 0xff;
    }
  }
}

function majority(firstBit: number, shingles: number): number {
  let bits = 0;
  for (let bit = 0; bit < 32; bit++) if (2 * (onesByBit[firstBit + bit] as number) > shingles) bits |= 1 << bit;
  return bits;
}
