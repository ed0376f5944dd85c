// A document's first number is its distance from the one before, then a flag, then its count less one. A larger count,
// and the counts in the title and the headings, follow it. So most postings of a common word take one byte.
// This file is also compiled into WebAssembly, by wasm/search.

export const COUNT_BITS = 0b11;
export const IS_PROMINENT = 0b100;
export const DISTANCE_SHIFT = 3;
