// Turns text into terms. Pages, queries and snippets all pass through here, so they always agree.

import { fold, withoutArticle } from "./fold.ts";
import { MAX_WORD_LENGTH } from "./word-kinds.ts";
import { WordCursor } from "./words.ts";

/**
 * A placeholder term for the gap between two characters of an unspaced script. It keeps 東京 from matching 関東、京都. No
 * text can produce it, since it folds to "a".
 */
export const GAP = "ª";

const ASCII_WORD = /^[0-9A-Za-z]+$/;
const MAX_CACHED_WORDS = 20_000;
/** V8 copies slices up to this length. A longer one, kept as a key, would keep its whole page in memory. */
const MAX_CACHED_WORD_LENGTH = 12;
const cache = new Map<string, readonly string[]>();

/** Usually one. */
export function termsOfWord(word: string): readonly string[] {
  if (ASCII_WORD.test(word)) return [word.slice(0, MAX_WORD_LENGTH).toLowerCase()];
  const cached = cache.get(word);
  if (cached) return cached;
  const terms: string[] = [];
  for (const parts = new WordCursor(fold(word)); parts.next(); ) terms.push(withoutArticle(parts.word));
  if (cache.size >= MAX_CACHED_WORDS) cache.clear();
  if (word.length <= MAX_CACHED_WORD_LENGTH) cache.set(word, terms);
  return terms;
}

/** Visits each term with the cursor at the word that it came from, until `visit` returns false. */
export function scanTerms(text: string, visit: (term: string, words: WordCursor) => boolean): void {
  for (const words = new WordCursor(text); words.next(); ) {
    if (words.followsGap && !visit(GAP, words)) return;
    if (words.isAscii && words.end - words.start <= MAX_WORD_LENGTH) {
      if (!visit(words.word.toLowerCase(), words)) return;
    } else {
      for (const term of termsOfWord(words.word)) if (!visit(term, words)) return;
    }
  }
}

export function termsOf(text: string): string[] {
  const terms: string[] = [];
  scanTerms(text, (term) => {
    terms.push(term);
    return true;
  });
  return terms;
}
