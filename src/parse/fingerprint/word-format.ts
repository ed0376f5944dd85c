// The 32 bits by which wasm/text/words.ts describes a word. AssemblyScript compiles this file too.

export const WORD_HASH = 0x3fffffff;
export const HAS_DIGIT = 1 << 30;
export const STARTS_WITH_DIGIT = 1 << 31;
/** Follows the words of each line. No word has this value, since one that starts with a digit also has one. */
export const LINE_END = STARTS_WITH_DIGIT;
