import { hash32 } from "../core/hash.ts";
import { decodeEscapes, pathOf } from "../core/site.ts";
import type { Gist } from "../core/work.ts";

const LINES_KEPT = 24;
const CHARACTERS_READ = 20_000;
const CHARACTERS_A_LINE = 160;
/** Fewer could be a date and a count. */
const FIGURES_THAT_SAY_SOMETHING = 3;
const WORD = /[\p{L}\p{M}\p{N}]+/gu;
const ASCII_WORD = /[a-z\d]+/g;

const calendarWordsByLanguage = new Map<string, Set<string>>();

/** See `Gist`. Words from the address, names of months and days, and anything with a digit are left out of lines. */
export function gistOf(page: { url: string; title: string | null; text: string; language: string | null }): Gist {
  const echoes = new Set(wordsOf(decodeEscapes(pathOf(page.url))));
  const calendar = calendarWords(page.language);
  const longest = page.text
    .slice(0, CHARACTERS_READ)
    .split("\n")
    .sort((a, b) => b.length - a.length)
    .slice(0, LINES_KEPT);

  const lines = new Set<number>();
  const figures = new Set<string>();
  const codes = new Set<string>();
  for (const line of [page.title ?? "", ...longest]) {
    const said: string[] = [];
    for (const word of wordsOf(excerpt(line))) {
      if (echoes.has(word) || calendar.has(word)) continue;
      if (!/\p{N}/u.test(word)) said.push(word);
      else if (!isPartOfDate(word)) (/^\d+$/.test(word) ? figures : codes).add(word);
    }
    if (said.length > 0) lines.add(hash32(said.join(" ")));
  }
  const telling = codes.size > 0 || figures.size >= FIGURES_THAT_SAY_SOMETHING;
  return { lines: [...lines], codes: telling ? hash32([...codes, ...figures].join(" ")) : null };
}

/** Both ends of a long line: a template may open it, or close it. */
function excerpt(line: string): string {
  if (line.length <= CHARACTERS_A_LINE) return line;
  const words = line.split(" ");
  const each = CHARACTERS_A_LINE / 16;
  return words.length > 2 * each ? [...words.slice(0, each), ...words.slice(-each)].join(" ") : line.slice(0, 1000);
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[^ -~]/.test(text) ? WORD : ASCII_WORD) ?? [];
}

function isPartOfDate(word: string): boolean {
  return /^([0-5]?\d|(1[89]|2\d)\d\d|\d\d?(st|nd|rd|th|am|pm|t\d\d)|\d+z|[\d年月日]*[年月日])$/.test(word);
}

function calendarWords(language: string | null): Set<string> {
  const code = /^[a-z]{2}(?![a-z])/.exec(language?.toLowerCase() ?? "")?.[0] ?? "en";
  let words = calendarWordsByLanguage.get(code);
  if (!words) {
    words = new Set(["en", code].flatMap(namesOfMonthsAndDays));
    calendarWordsByLanguage.set(code, words);
  }
  return words;
}

function namesOfMonthsAndDays(language: string): string[] {
  return (["long", "short"] as const).flatMap((width) => {
    const format = new Intl.DateTimeFormat(language, { month: width, weekday: width, day: "numeric", timeZone: "UTC" });
    // Steps of 29 days pass through every month and every weekday.
    return Array.from({ length: 14 }, (_, step) => wordsOf(format.format(Date.UTC(2001, 0, 1 + step * 29)))).flat();
  });
}
