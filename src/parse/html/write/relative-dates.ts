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
const AMOUNT = `(?:${DIGIT}{1,3}|${ONE})`;

/** English as sites write it, which is looser than the locale data. */
const ENGLISH_UNIT = "(?:(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|w(?:ee)?k|mo(?:nth)?|y(?:ea)?r|moment)s?|[smhdwy])";
const ENGLISH = [
  `(?:(?:about|over|almost|less than) )?(?:(?:\\d{1,3} ?|an? |one |a few |several )${ENGLISH_UNIT}\\.?,? (?:and )?){1,3}ago`,
  "(?:moments|seconds) ago|just now",
];
const ENGLISH_CUE = "ago|just now";

const lastWord = (phrase: string) => phrase.split(/\s/).at(-1) ?? "";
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
  /** A quick test for part of any such phrase. Few lines pass it, and the other two are slow to compile and to run. */
  cue: RegExp;
}

const patternsByLanguage = new Map<string, RelativeDates>();

/** Patterns for past relative dates in the major languages and this one, from the runtime's locale data. */
export function relativeDates(languageTag: string | null): RelativeDates {
  const primary = /^[a-z]{2}(?![a-z])/.exec(languageTag?.toLowerCase() ?? "")?.[0] ?? "en";
  const language = MAJOR_LANGUAGES.includes(primary) ? "en" : primary;
  let patterns = patternsByLanguage.get(language);
  if (!patterns) {
    patterns = compile([...new Set([...MAJOR_LANGUAGES, ...Intl.RelativeTimeFormat.supportedLocalesOf(language)])]);
    patternsByLanguage.set(language, patterns);
  }
  return patterns;
}

function compile(languages: string[]): RelativeDates {
  // Grouping by what precedes the number keeps the pattern quick to reject ordinary text.
  const endingsByStart = new Map<string, Set<string>>();
  const names = new Set<string>();
  for (const phrase of languages.flatMap(pastPhrases)) {
    const [start = "", ending] = phrase.split(DIGITS).map((part) => part.trim());
    if (ending === undefined) names.add(start);
    else endingsByStart.set(start, (endingsByStart.get(start) ?? new Set()).add(ending));
  }
  const counted = [...endingsByStart].map(
    ([start, endings]) => `${start && `${escapePattern(start)} ?`}${AMOUNT} ?${JOIN}(?:${anyOf(endings)})`,
  );
  const cues = [...endingsByStart].map(([start, endings]) =>
    start ? `${escapePattern(start)} ?${AMOUNT}` : `(?:${anyOf(new Set([...endings].map(lastWord)))})(?![a-z])`,
  );
  return {
    counted: asWords([...ENGLISH, ...counted]),
    named: asWords([`(?:${anyOf(names)})(?:,? (?:\\S{1,3} )?\\d\\d?:\\d\\d(?: ?[ap]m)?)?`]),
    cue: new RegExp([`(?:${ENGLISH_CUE}|${anyOf(names)})(?![a-z])`, ...cues].join("|"), "i"),
  };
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
