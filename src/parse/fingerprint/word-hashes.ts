import { borrowCodeUnits } from "./code-units.ts";

/** The bits of a word in `HashedWords`. */
export const WORD_HASH = 0x3fffffff;
export const HAS_DIGIT = 1 << 30;
export const STARTS_WITH_DIGIT = 1 << 31;

const WORD = /[a-z\d\u00C0-\u1FFF\u3040-\uFFFF]+/g;
const DIGIT = 1;
const LETTER = 2;
/** The same characters as `WORD`. */
const KINDS = new Uint8Array(0x10000)
  .fill(DIGIT, 0x30, 0x3a)
  .fill(LETTER, 0x61, 0x7b)
  .fill(LETTER, 0xc0, 0x2000)
  .fill(LETTER, 0x3040);
const NEWLINE = 0x0a;
const scratch = new Int32Array(16 * 1024);

export interface HashedWords {
  /** Valid only until the next call. */
  words: Int32Array;
  /** For each line, the index after its last word. */
  lineEnds: number[];
}

/** A text's words, in lower case, as hashes. Making a string for each would cost far more. */
export function hashWords(text: string): HashedWords {
  const units = borrowCodeUnits(`${text.toLowerCase()}\n`);
  const words = units.length <= scratch.length ? scratch : new Int32Array(units.length);
  return { words, lineEnds: fill(words, units) };
}

function fill(words: Int32Array, text: Uint16Array): number[] {
  const lineEnds: number[] = [];
  let count = 0;
  let hash = 0;
  let marks = 0;
  let wasInWord = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text[at] as number;
    const kind = KINDS[code] as number;
    const inWord = (0 - kind) >> 31;
    words[count] = (hash & WORD_HASH) | marks;
    count = (count - (wasInWord & ~inWord)) | 0;
    hash = (Math.imul(hash ^ code, 0x01000193) + 1) & inWord;
    marks = (marks | ((kind & DIGIT) << 30) | ((kind & ~wasInWord) << 31)) & inWord;
    wasInWord = inWord;
    if (code === NEWLINE) lineEnds.push(count);
  }
  return lineEnds;
}

/** The same words as `hashWords` finds, spelt out. */
export function wordsIn(text: string): string[] {
  return text.toLowerCase().match(WORD) ?? [];
}

/** The set of a short text's words, looked up by hash. */
export class WordSet {
  private readonly hashes = new Set<number>();
  /** A bit for each value of a hash's low nine bits. It rules out most other words without a lookup in the set. */
  private readonly filter = new Int32Array(16);

  constructor(text: string) {
    const { words, lineEnds } = hashWords(text);
    for (let i = (lineEnds.at(-1) ?? 0) - 1; i >= 0; i--) {
      const hash = (words[i] as number) & WORD_HASH;
      this.hashes.add(hash);
      (this.filter[(hash >> 5) & 15] as number) |= 1 << hash;
    }
  }

  has(hash: number): boolean {
    return ((this.filter[(hash >> 5) & 15] as number) & (1 << hash)) !== 0 && this.hashes.has(hash);
  }
}
