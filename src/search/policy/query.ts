// Turns what a person typed into clauses, each of which says in which ways a page may have one part of the query.

import { truncateText } from "../../core/text.ts";
import type { MatchMode } from "../records.ts";
import { compoundSpellings, halfSpaceSpellings } from "./half-spaces.ts";
import { hasSuffixMark, isMarked, isOneLetterFlag, markedTermsOf } from "./identifiers.ts";
import { isNegatedVerb, withoutShortForms } from "./languages/contractions.ts";
import { stemOf } from "./languages/languages.ts";
import type { SiteFilter } from "./site-filter.ts";
import { isPlain, type TextToken, tokenizeQuery } from "./syntax.ts";
import { GAP, termsOf } from "./terms.ts";
import { splitUnspaced } from "./unspaced.ts";
import { WordCursor, wordsOf } from "./words.ts";

/** Consecutive terms, at least one. */
export interface Phrase {
  terms: string[];
  /** Whether the last term is a prefix, as in `crawl*`. */
  prefix: boolean;
  /** What an occurrence counts for. It is 1 for the text as it was typed. */
  weight: number;
  /** If set, it counts only on pages in these languages. */
  languages?: number[];
}

/** One word or phrase of the query, or several joined by OR. A page has the clause if it has any of the phrases. */
export interface Clause {
  phrases: Phrase[];
  /** The terms whose inflected forms count too. */
  words: string[];
  isRequired: boolean;
  /** The clause's text, if it is one plain token. */
  text: string | null;
}

export interface SearchQuery {
  /** In the order in which they were typed. With none, nothing is searched for. */
  clauses: Clause[];
  excluded: Phrase[];
  /** A page must be on one of these, if there are any. */
  sites: SiteFilter[];
}

/** The part of a query beyond these limits is ignored. */
export const QUERY_LIMITS = { characters: 1000, tokens: 32, phraseTerms: 64 } as const;

const MAX_COMPOUND_PARTS = 3;
/** What "os path" counts for in a search for `os.path`. */
const UNMARKED_WEIGHT = 0.15;

/** Never throws. */
export function parseQuery(text: string, match: MatchMode = "any"): SearchQuery {
  const groups: TextToken[][] = [];
  const excluded: Phrase[] = [];
  const sites: SiteFilter[] = [];
  let openGroup: TextToken[] | null = null;
  let followsOr = false;
  const query = truncateText(text, QUERY_LIMITS.characters).replaceAll("\0", " ");
  for (const token of tokenizeQuery(query).slice(0, QUERY_LIMITS.tokens)) {
    if (token.kind === "or") {
      followsOr = true;
      continue;
    }
    if (token.kind === "site") {
      sites.push(token.site);
      openGroup = null;
    } else if (termsOf(token.text).length === 0) {
      continue;
    } else if (token.isExcluded) {
      excluded.push(...phrasesOf(token));
      openGroup = null;
    } else if (followsOr && openGroup) {
      openGroup.push(token);
    } else {
      openGroup = [token];
      groups.push(openGroup);
    }
    followsOr = false;
  }
  const clauses = clausesOf(match === "any" ? groups.flatMap(splitJoinedWords) : groups, match);
  return { clauses, excluded: distinct(excluded), sites };
}

/** The clause of one plain token. */
export function clauseOf(text: string): Clause {
  return { phrases: phrasesOf({ text, isPrefix: false }), words: inflectedWords(text), isRequired: false, text };
}

/** "Built-in" and "and/or" are separate words, whereas an identifier or a Persian compound is one. */
function splitJoinedWords(group: TextToken[]): TextToken[][] {
  const [token] = group;
  if (!token || group.length > 1 || !isPlain(token) || markedTermsOf(token.text).some(isMarked)) return [group];
  for (const words = new WordCursor(token.text); words.next(); ) if (words.isArabic || words.isUnspaced) return [group];
  if (isNegatedVerb(token.text)) return [group];
  return wordsOf(withoutShortForms(token.text)).map((text) => [{ ...token, text }]);
}

/** Each group is one token, or several joined by OR. */
function clausesOf(groups: TextToken[][], match: MatchMode): Clause[] {
  const words = groups.map(([first, second]) => (first && !second && !first.isQuoted ? first : null));
  const clauses = groups.flatMap((group, at): Clause[] => {
    const isRequired = match === "all" || group.every(({ isQuoted }) => isQuoted);
    const word = words[at];
    if (!word) {
      const inflected = group.filter(isPlain).flatMap(({ text }) => inflectedWords(text));
      return [{ phrases: distinct(group.flatMap(phrasesOf)), words: inflected, isRequired, text: null }];
    }
    const parts = splitUnspaced(word.text);
    return parts.map((text, index) => {
      const isPrefix = word.isPrefix && index === parts.length - 1;
      const phrases = [...phrasesOf({ text, isPrefix }), ...(parts.length === 1 ? compoundsAround(words, at) : [])];
      const plain = isPrefix ? { words: [], text: null } : { words: inflectedWords(text), text };
      return { phrases: distinct(phrases), isRequired, ...plain };
    });
  });
  const found = clauses.filter(({ phrases }) => phrases.length > 0);
  return distinct(found, ({ phrases, isRequired }) => [phrases, isRequired]).slice(0, QUERY_LIMITS.tokens);
}

/** An identifier has no inflections. A Persian word and its ending have those of the word, whatever joins them. */
function inflectedWords(text: string): string[] {
  if (markedTermsOf(text).some(isMarked)) return [];
  const terms = termsOf(text);
  const [first = "", joined] = [terms[0], terms.join("")];
  return terms.length === 1 || (text.includes("\u200c") && stemOf(joined, "fa") === stemOf(first, "fa"))
    ? [joined]
    : [];
}

/** The compounds that the word at `at` forms with its neighbours. A page with میخواهم satisfies both می and خواهم. */
function compoundsAround(words: (TextToken | null)[], at: number): Phrase[] {
  const compounds: Phrase[] = [];
  for (let length = 2; length <= MAX_COMPOUND_PARTS; length++) {
    for (let first = Math.max(0, at - length + 1); first <= at; first++) {
      const run = words.slice(first, first + length).filter((word) => word !== null);
      if (run.length < length) continue;
      const prefix = run.at(-1)?.isPrefix ?? false;
      for (const spelling of compoundSpellings(run.map((word) => word.text))) {
        compounds.push({ terms: termsOf(spelling), prefix, weight: 1 });
      }
    }
  }
  return compounds;
}

function phrasesOf({ text, isPrefix }: Pick<TextToken, "text" | "isPrefix">): Phrase[] {
  const toPhrases = (all: string[], weight: number): Phrase[] => {
    const terms = all.slice(0, QUERY_LIMITS.phraseTerms);
    const variants = terms.includes(GAP) ? [terms, terms.filter((term) => term !== GAP)] : [terms];
    return terms.length === 0 ? [] : variants.map((each) => ({ terms: each, prefix: isPrefix, weight }));
  };
  return halfSpaceSpellings(text).flatMap((spelling) => {
    const [plain, marked] = [termsOf(spelling), markedTermsOf(spelling)];
    if (!marked.some(isMarked)) return toPhrases(plain, 1);
    if (isOneLetterFlag(marked.join(" "))) return toPhrases(marked, 1);
    const loose = marked.map((term, at) => (hasSuffixMark(term) ? term : (plain[at] ?? term)));
    if (loose.every((term, at) => term === marked[at])) return toPhrases(marked, 1);
    // Text with the marks matches both phrases.
    return [...toPhrases(marked, 1 - UNMARKED_WEIGHT), ...toPhrases(loose, UNMARKED_WEIGHT)];
  });
}

function distinct<T>(items: T[], keyOf: (item: T) => unknown = (item) => item): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(keyOf(item)), item])).values()];
}
