import { reserve, startLayout } from "../memory";

/** The text in UTF-16, and room for a 32-bit hash of each of its words. */
export let text: usize = 0;
export let textEnd: usize = 0;
export let wordHashes: usize = 0;

/** Returns where the caller must put a text of this many code units. */
export function startText(length: usize): usize {
  startLayout();
  text = reserve(2 * length);
  textEnd = text + 2 * length;
  wordHashes = reserve(4 * length);
  return text;
}

/** The hash of a word, after one more character. */
export function addToHash(hash: i32, code: i32): i32 {
  return (hash ^ code) * 0x01000193 + 1;
}
