import { mix32 } from "../core/hash.ts";
import type { Simhash } from "../core/work.ts";

// From here on are the scripts written without spaces, in which each character counts as a word.
const UNSPACED_FROM = 0x2e80;
const LOW_BITS = 0x01010101;
const LANE_CAPACITY = 255;

/** Charikar's fingerprint over runs of three words: texts that share most of them differ in few bits. */
export function simhash(text: string): Simhash {
  const votes = new BitVotes();
  let word = 0;
  let previous = 0;
  let beforePrevious = 0;
  for (let i = 0; i <= text.length; i++) {
    const code = i < text.length ? text.charCodeAt(i) : 0;
    const inWord = code > 0xbf || (code >= 0x30 && code <= 0x39) || ((code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a);
    if (inWord) word = Math.imul(word ^ (code < 0x80 ? code | 0x20 : code), 0x01000193) + 1;
    if (word === 0 || (inWord && code < UNSPACED_FROM)) continue;
    const run = mix32(word ^ Math.imul(previous, 0x9e3779b1) ^ Math.imul(beforePrevious, 0x7feb352d));
    votes.add(run, mix32(run ^ 0x5bd1e995));
    beforePrevious = previous;
    previous = word;
    word = 0;
  }
  return votes.majority();
}

/** Counts the ones at each of 64 bit positions, four positions to an addition. */
class BitVotes {
  readonly #lanes = new Int32Array(16);
  readonly #ones = new Int32Array(64);
  #voters = 0;

  add(low: number, high: number): void {
    const lanes = this.#lanes;
    for (let shift = 0; shift < 8; shift++) {
      (lanes[shift] as number) += (low >>> shift) & LOW_BITS;
      (lanes[shift + 8] as number) += (high >>> shift) & LOW_BITS;
    }
    if (++this.#voters % LANE_CAPACITY === 0) this.#emptyLanes();
  }

  majority(): Simhash {
    this.#emptyLanes();
    const half = (ones: Int32Array) =>
      ones.reduce((bits, n, bit) => (2 * n > this.#voters ? bits | (1 << bit) : bits), 0);
    return [half(this.#ones.subarray(0, 32)), half(this.#ones.subarray(32))];
  }

  #emptyLanes(): void {
    this.#lanes.forEach((lane, index) => {
      for (let byte = 0; byte < 4; byte++) (this.#ones[index * 4 + byte] as number) += (lane >>> (byte * 8)) & 0xff;
    });
    this.#lanes.fill(0);
  }
}
