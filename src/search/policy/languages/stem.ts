// Reduces a word to its stem. The word is folded first, so all spellings that fold alike have one stem. Changing a rule,
// or the version of Snowball, requires a reindex.

import { fold, withoutArticle } from "../fold.ts";
import { withAccentedEnding } from "./accents.ts";
import { stemArabic } from "./arabic.ts";
import { stemPersian } from "./persian.ts";
import { languageOfWord } from "./scripts.ts";
import { snowballStemmer } from "./snowball.ts";

const ALGORITHMS = {
  bs: "Serbian",
  ca: "Catalan",
  cs: "Czech",
  da: "Danish",
  de: "German",
  el: "Greek",
  en: "English",
  eo: "Esperanto",
  es: "Spanish",
  et: "Estonian",
  eu: "Basque",
  fi: "Finnish",
  fr: "French",
  ga: "Irish",
  hi: "Hindi",
  hr: "Serbian",
  hu: "Hungarian",
  hy: "Armenian",
  id: "Indonesian",
  it: "Italian",
  lt: "Lithuanian",
  ne: "Nepali",
  nl: "Dutch",
  no: "Norwegian",
  pl: "Polish",
  pt: "Portuguese",
  ro: "Romanian",
  ru: "Russian",
  sr: "Serbian",
  sv: "Swedish",
  ta: "Tamil",
  tr: "Turkish",
} as const;
const STEMMERS = new Map([
  ...Object.entries(ALGORITHMS).map(([language, algorithm]) => [language, snowballStemmer(algorithm)] as const),
  ["ar", stemArabic],
  ["fa", stemPersian],
]);

const STEMMABLE = /^[\p{L}\p{M}]{3,40}$/u;
/** A single letter would stand for too many words. */
const MIN_STEM_LENGTH = 2;
const PLAIN_WORD = /^[0-9A-Za-z]{1,128}$/;
const REPLACEMENT_CHARACTER = "\ufffd";

/** Most words are ASCII, and lower-casing one is several times faster than folding it. */
function foldQuickly(word: string): string {
  return PLAIN_WORD.test(word) ? word.toLowerCase() : fold(word);
}

/** `stemOf` for a caller that has a cache of its own. */
export function findStem(word: string, language: string): string {
  const term = withoutArticle(foldQuickly(word));
  if (!STEMMABLE.test(term)) return term || REPLACEMENT_CHARACTER;
  const own = languageOfWord(term, language);
  const stem = STEMMERS.get(own)?.(withAccentedEnding(term, own)) ?? term;
  return stem === term || stem.length < MIN_STEM_LENGTH ? term : foldQuickly(stem);
}

const MAX_CACHED_STEMS = 50_000;
/** A longer word may be a slice of its page, and would keep the whole page in memory. */
const MAX_CACHED_LENGTH = 12;
const stemsByLanguage = new Map<string, Map<string, string>>();
let cachedStems = 0;

/** The folded stem of one word, on a page in `language`. It is never empty. */
export function stemOf(word: string, language: string): string {
  const cached = stemsByLanguage.get(language)?.get(word);
  if (cached !== undefined) return cached;
  const stem = findStem(word, language);
  if (word.length > MAX_CACHED_LENGTH) return stem;
  if (++cachedStems % MAX_CACHED_STEMS === 0) stemsByLanguage.clear();
  stemsByLanguage.set(language, (stemsByLanguage.get(language) ?? new Map()).set(word, stem));
  return stem;
}
