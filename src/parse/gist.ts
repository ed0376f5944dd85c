import { getOrAdd } from "../core/collections.ts";
import { hash32, mix32 } from "../core/hash.ts";
import type { Gist } from "../core/junk.ts";
import { decodeEscapes, pathOf } from "../core/site.ts";

const LINES_KEPT = 24;
const CHARACTERS_READ = 20_000;
/** Of a long line, this much of each end: a template may open it, or close it. */
const CHARACTERS_AN_END = 100;
/** Fewer could be a date and a count. */
const FIGURES_THAT_SAY_SOMETHING = 3;
const PART_OF_DATE = /^([0-5]?\d|(1[89]|2\d)\d\d|\d\d?(st|nd|rd|th|am|pm|t\d\d)|\d+z|[\d年月日]*[年月日])$/;

const calendarWordsByLanguage = new Map<string, Set<number>>();

/** See `Gist`. Words from the address, names of months and days, and anything with a digit are left out of lines. */
export function gistOf(page: { url: string; title: string | null; text: string; language: string | null }): Gist {
  const echoes = wordHashes(decodeEscapes(pathOf(page.url)));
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
    let said = 0;
    eachWord(endsOf(line), (hash, withDigits) => {
      if (echoes.has(hash) || calendar.has(hash)) return;
      if (withDigits === null) said = mix32(said + hash);
      else if (!PART_OF_DATE.test(withDigits)) (/^\d+$/.test(withDigits) ? figures : codes).add(withDigits);
    });
    if (said !== 0) lines.add(said);
  }
  const telling = codes.size > 0 || figures.size >= FIGURES_THAT_SAY_SOMETHING;
  return { lines: [...lines], codes: telling ? hash32([...codes, ...figures].join(" ")) : null };
}

/** Cut between words, or else a longer date would move the cut and seem to make a new word. */
function endsOf(line: string): string {
  if (line.length <= 3 * CHARACTERS_AN_END) return line;
  const head = line.slice(0, line.lastIndexOf(" ", CHARACTERS_AN_END) + 1 || CHARACTERS_AN_END);
  return `${head} ${line.slice(line.indexOf(" ", line.length - CHARACTERS_AN_END) + 1 || -CHARACTERS_AN_END)}`;
}

/** Gives each word's hash, and the word itself only if it has a digit: making strings would cost far more. */
function eachWord(text: string, use: (hash: number, withDigits: string | null) => void): void {
  const lower = text.toLowerCase();
  let start = 0;
  let hash = 0;
  let hasDigit = false;
  for (let i = 0; i <= lower.length; i++) {
    const code = i < lower.length ? lower.charCodeAt(i) : 0;
    const isDigit = code >= 0x30 && code <= 0x39;
    const isLetter = (code >= 0x61 && code <= 0x7a) || (code >= 0xc0 && (code < 0x2000 || code > 0x303f));
    if (isDigit || isLetter) {
      // 30 bits stay a small integer, which a Set finds quickly.
      hash = (Math.imul(hash ^ code, 0x01000193) + 1) & 0x3fffffff;
      hasDigit ||= isDigit;
      continue;
    }
    if (i > start) use(hash, hasDigit ? lower.slice(start, i) : null);
    start = i + 1;
    hash = 0;
    hasDigit = false;
  }
}

function wordHashes(text: string): Set<number> {
  const hashes = new Set<number>();
  eachWord(text, (hash) => hashes.add(hash));
  return hashes;
}

function calendarWords(language: string | null): Set<number> {
  const code = /^[a-z]{2}(?![a-z])/.exec(language?.toLowerCase() ?? "")?.[0] ?? "en";
  return getOrAdd(calendarWordsByLanguage, code, () => wordHashes(["en", code].flatMap(sampleDates).join(" ")));
}

function sampleDates(language: string): string[] {
  return (["long", "short"] as const).flatMap((width) => {
    const format = new Intl.DateTimeFormat(language, { month: width, weekday: width, day: "numeric", timeZone: "UTC" });
    // Steps of 29 days pass through every month and every weekday.
    return Array.from({ length: 14 }, (_, step) => format.format(Date.UTC(2001, 0, 1 + step * 29)));
  });
}
