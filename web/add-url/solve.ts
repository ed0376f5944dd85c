import { hashBlock } from "./sha256.ts";

/** The parameters of an ALTCHA challenge, for one round of SHA-256. */
export interface Puzzle {
  salt: string;
  nonce: string;
  keyPrefix: string;
  data: { range: number };
}

export interface Solution {
  counter: number;
  derivedKey: string;
}

const HASHES_A_REPORT = 50_000;

/** Finds the counter for which the hash of salt, nonce and counter starts with `keyPrefix`. */
export function solve({ salt, nonce, keyPrefix, data }: Puzzle, onProgress: (share: number) => void): Solution {
  const start = wordsOf(salt + nonce);
  const block = new Int32Array(16);
  block.set([...start, 0, 1 << 31]);
  block[15] = 32 * (start.length + 1);
  const [firstWord] = wordsOf(keyPrefix);
  const digest = new Int32Array(8);

  for (let counter = 0; counter < data.range; counter++) {
    block[start.length] = counter;
    hashBlock(block, digest);
    if (digest[0] === firstWord && hexOf(digest).startsWith(keyPrefix)) return { counter, derivedKey: hexOf(digest) };
    if (counter % HASHES_A_REPORT === 0) onProgress(counter / data.range);
  }
  throw new Error("The challenge has no solution.");
}

function wordsOf(hex: string): number[] {
  return (hex.match(/.{8}/g) ?? []).map((word) => Number.parseInt(word, 16) | 0);
}

function hexOf(words: Int32Array): string {
  return Array.from(words, (word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}
