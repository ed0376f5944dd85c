// Punctuation separates words, but it is also part of names such as `C++`, `os.path` and `--force`. A word with such a
// mark gets a second term at its position: "=c++", "=.path", "=--force". An identifier is then a phrase like any other.
// Queries and snippets follow the rules here, and the index those of wasm/search/marks.ts, which must be the same.

import { GAP, termsOfWord } from "./terms.ts";
import { MAX_MARKED_LENGTH } from "./word-kinds.ts";
import { WordCursor } from "./words.ts";

/** "C++17" is C++, but "issue#17" is only an issue. */
const SUFFIX = /\+\+(?![A-Za-z])|#(?![0-9A-Za-z])/y;
/** A hyphen after a letter only joins two words, and a run of dots is an ellipsis. */
const PREFIX = /(?<=((?<![\w-])--?|(?<!\.)\.|__?|::|[$@\\]))/y;

const isIn = (characters: string) =>
  Uint8Array.from({ length: 128 }, (_, code) => +characters.includes(String.fromCharCode(code)));
const STARTS_SUFFIX = isIn("+#");
const ENDS_PREFIX = isIn("-._:$@\\");

/** The second term of the cursor's word, or null if it has no mark. */
export function markedTermOf(text: string, { start, end, isAscii }: WordCursor): string | null {
  if (!isAscii || end - start > MAX_MARKED_LENGTH) return null;
  // Looking at one character first spares nearly every word the patterns.
  if (end < text.length && STARTS_SUFFIX[text.charCodeAt(end)]) {
    SUFFIX.lastIndex = end;
    if (SUFFIX.test(text)) return `=${text.slice(start, SUFFIX.lastIndex).toLowerCase()}`;
  }
  if (start === 0 || !ENDS_PREFIX[text.charCodeAt(start - 1)]) return null;
  PREFIX.lastIndex = start;
  const mark = PREFIX.exec(text)?.[1];
  return mark === undefined ? null : `=${mark}${text.slice(start, end).toLowerCase()}`;
}

/** Like `termsOf`, but each word that has a mark is given by its second term. */
export function markedTermsOf(text: string): string[] {
  const terms: string[] = [];
  for (const words = new WordCursor(text); words.next(); ) {
    if (words.followsGap) terms.push(GAP);
    const marked = markedTermOf(text, words);
    terms.push(...(marked === null ? termsOfWord(words.word) : [marked]));
  }
  return terms;
}

export const isMarked = (term: string): boolean => term.startsWith("=");

/** `C++` and `C#` are other names than `C`, whereas `--force` is still the word "force". */
export const hasSuffixMark = (term: string): boolean => /[+#]$/.test(term);

/** Nor has `-c` anything to do with the letter "c". */
export const isOneLetterFlag = (term: string): boolean => /^=-[a-z]$/.test(term);
