// The kinds of character, and how they make words. This file is also compiled into WebAssembly, by wasm/search.

export const UNCLASSIFIED = 0;
export const SEPARATOR = 1;
export const LETTER = 2;
/**
 * Separate from other letters, because Arabic particles and endings attach to Latin words and numbers: وLinux, DVDها.
 */
export const ARABIC_LETTER = 3;
export const UNSPACED_LETTER = 4;
/** A sign that stands for letters (™, №, ㎏). It is a word of its own, or a search for "Debian" would miss "Debian™". */
export const ABBREVIATION = 5;
/** Folding puts it on the line, so it is kept apart, or 10⁶ would be 106 and a footnote¹ would hide its word. */
export const RAISED_DIGIT = 6;
/** Accents, vowel signs and invisible formatting: part of whatever word they follow. */
export const MARK = 7;
export const HALF_SPACE = 8;
export const ZERO_WIDTH_SPACE = 9;

/** A word is cut here. Normalisation sorts a run of combining marks in quadratic time: 400,000 of them took a minute. */
export const MAX_WORD_LENGTH = 128;
/** A longer word is no identifier. */
export const MAX_MARKED_LENGTH = 64;

export function startsWord(kind: number): boolean {
  return kind >= LETTER && kind <= RAISED_DIGIT;
}

export function continuesWord(word: number, next: number): boolean {
  if (next === word) return word === LETTER || word === ARABIC_LETTER || word === RAISED_DIGIT;
  if (next === HALF_SPACE) return word !== ARABIC_LETTER;
  if (next === ZERO_WIDTH_SPACE) return word === UNSPACED_LETTER;
  return next === MARK;
}
