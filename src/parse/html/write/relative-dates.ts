import { getOrAdd } from "../../../core/collections.ts";

/** Tried on every page, since many state no language or the wrong one. */
const MAJOR_LANGUAGES = "en ar de es fa fr hi id it ja ko nl pl pt ru tr zh zh-Hant".split(" ");
const UNITS = ["second", "minute", "hour", "day", "week", "month", "year"] as const;
/** Together, these amounts produce every plural form. */
const AMOUNTS = [1, 2, 3, 5, 11, 21];

export const DIGIT = "[0-9\u0660-\u0669\u06F0-\u06F9\u0966-\u096F]";
/**
 * An empty lookahead, which always matches. It makes V8 compile what follows once, and not again for each way of
 * matching what precedes it.
 */
export const JOIN = "(?=)";
const DIGITS = new RegExp(`${DIGIT}+`);
/** Letters of the scripts that put spaces between words. */
const LETTER = "[a-z\u00C0-\u052F\u0620-\u064A\u066E-\u06D3]";
/** "One", as in "vor einer Stunde". */
const ONE = "eine[mr]|un[aeo]?|uma?|een|یک|एक";
/** How an amount may start. */
const AMOUNT_CUES = ["1", "eine", "un", "um", "een", "یک", "एक"];
const AMOUNT = `(?:${DIGIT}{1,3}|${ONE})`;

/** English as sites write it, which is looser than the locale data. */
const ENGLISH_UNIT = "(?:(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|w(?:ee)?k|mo(?:nth)?|y(?:ea)?r|moment)s?|[smhdwy])";
const ENGLISH = [
  `(?:(?:about|over|almost|less than) )?(?:(?:\\d{1,3} ?|an? |one |a few |several )${ENGLISH_UNIT}\\.?,? (?:and )?){1,3}ago`,
  "(?:moments|seconds) ago|just now",
];
const ENGLISH_CUES = ["ago", "just now"];

const escapePattern = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/\s/g, " ?");
const anyOf = (phrases: Iterable<string>) =>
  [...phrases]
    .sort((a, b) => b.length - a.length)
    .map(escapePattern)
    .join("|");
const asWords = (patterns: string[]) => new RegExp(`(?<!${LETTER})(?:${patterns.join("|")})(?!${LETTER})`, "gi");

export interface RelativeDates {
  /** Phrases like "3 hours ago" and "vor 3 Stunden". */
  counted: RegExp;
  /** Words like "yesterday", with a time of day if one follows. */
  named: RegExp;
}

/** A phrase, split at its number. `ending` is undefined if it has none. */
interface Phrase {
  start: string;
  ending: string | undefined;
}

const phrasesByLanguage = new Map<string, Phrase[]>();
const patternsByLanguage = new Map<string | null, RelativeDates>();

/** The page's language, or null if it is one of the major ones. */
export function minorLanguageOf(languageTag: string | null): string | null {
  const primary = /^[a-z]{2}(?![a-z])/.exec(languageTag?.toLowerCase() ?? "")?.[0] ?? "en";
  return MAJOR_LANGUAGES.includes(primary) ? null : primary;
}

/** Patterns for past relative dates in the major languages and this one, from the runtime's locale data. */
export function relativeDates(minorLanguage: string | null): RelativeDates {
  return getOrAdd(patternsByLanguage, minorLanguage, () =>
    compile(MAJOR_LANGUAGES.concat(minorLanguage ?? []).flatMap(phrasesOf)),
  );
}

/**
 * Part of each relative date in this language, or else in the major ones. Few lines have any, and the patterns are slow
 * to compile and to run.
 */
export function relativeDateCues(minorLanguage: string | null): string[] {
  const phrases = minorLanguage === null ? MAJOR_LANGUAGES.flatMap(phrasesOf) : phrasesOf(minorLanguage);
  const cues = phrases.flatMap(({ start, ending }) => {
    if (ending === undefined) return start;
    return start === "" ? ending : AMOUNT_CUES.map((amount) => start + amount);
  });
  return minorLanguage === null ? [...ENGLISH_CUES, ...cues] : cues;
}

function compile(phrases: Phrase[]): RelativeDates {
  // Grouping by what precedes the number keeps the pattern quick to reject ordinary text.
  const endingsByStart = new Map<string, Set<string>>();
  const names = new Set<string>();
  for (const { start, ending } of phrases) {
    if (ending === undefined) names.add(start);
    else getOrAdd(endingsByStart, start, () => new Set()).add(ending);
  }
  const counted = [...endingsByStart].map(
    ([start, endings]) => `${start && `${escapePattern(start)} ?`}${AMOUNT} ?${JOIN}(?:${anyOf(endings)})`,
  );
  return {
    counted: asWords([...ENGLISH, ...counted]),
    named: asWords([`(?:${anyOf(names)})(?:,? (?:\\S{1,3} )?\\d\\d?:\\d\\d(?: ?[ap]m)?)?`]),
  };
}

function phrasesOf(language: string): Phrase[] {
  return getOrAdd(phrasesByLanguage, language, () => {
    const phrases = Intl.RelativeTimeFormat.supportedLocalesOf(language).flatMap(pastPhrases);
    return [...new Set(phrases.map((phrase) => phrase.replace(DIGITS, "1")))].map((phrase) => {
      const parts = phrase.split(DIGITS);
      return { start: parts[0]?.trim() ?? "", ending: parts[1]?.trim() };
    });
  });
}

function pastPhrases(language: string): string[] {
  const long = new Intl.RelativeTimeFormat(language);
  const short = new Intl.RelativeTimeFormat(language, { style: "short" });
  const worded = new Intl.RelativeTimeFormat(language, { numeric: "auto" });
  return [
    ...UNITS.flatMap((unit) => AMOUNTS.flatMap((amount) => [long.format(-amount, unit), short.format(-amount, unit)])),
    ...[0, -1, -2].map((days) => worded.format(days, "day")),
    ...(["week", "month", "year"] as const).map((unit) => worded.format(-1, unit)),
  ];
}
