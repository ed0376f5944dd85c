import { getOrAdd } from "../core/collections.ts";
import { namesDate } from "../core/dated-address.ts";
import { hash32, mix32 } from "../core/hash.ts";
import type { Gist } from "../core/junk.ts";
import { decodeEscapes, pathOf } from "../core/site.ts";

const LINES_KEPT = 24;
const CHARACTERS_READ = 20_000;
/** Of a long line, this much of each end: a template may open it, or close it. */
const CHARACTERS_AN_END = 100;
const WORDS_KEPT = 32;
const LONGEST_EMPTY_PAGE = 500;
const PART_OF_DATE = /^([0-5]?\d|(1[89]|2\d)\d\d|\d\d?(st|nd|rd|th|am|pm|t\d\d)|\d+z|[\d年月日]*[年月日])$/;
const LABELLED_TOKEN = /\b(?:request|req|session|trace|ray|nonce)(?:[ _-]?id)?[ :#=]{1,3}([\w-]{6,})/gi;
const BARE_TOKEN = /\b(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=\d*[a-f])[\da-f]{8,})\b|\b\d\d?:\d\d:\d\d\b/gi;
const SAYS_EMPTY = new RegExp(
  [
    "\\b(?:no|0) (?:more |further |matching |upcoming )?(?:results|events|entries|items|posts|products|records|matches)\\b",
    "\\bnothing (?:is |was )?(?:planned|scheduled|found|here|to (?:show|see|display))|\\bis empty\\b",
    "keine (?:ergebnisse|treffer|einträge|termine|veranstaltungen)|aucun (?:résultat|événement)|nessun (?:risultato|evento)",
    "(?:sin|no hay) (?:resultados|eventos)|nenhum (?:resultado|evento)|ничего не найдено|нет (?:результатов|событий)",
    "没有(?:找到|结果)|暂无(?:数据|内容|活动)|見つかりません|نتیجه.?ای یافت نشد|لا توجد نتائج",
  ].join("|"),
  "i",
);

const calendarWordsByLanguage = new Map<string, Set<number>>();

export function gistOf(page: { url: string; title: string | null; text: string; language: string | null }): Gist {
  const address = decodeEscapes(pathOf(page.url));
  const echoes = wordHashes(address);
  const calendar = calendarWords(page.language);
  const isDated = namesDate(address);
  const title = page.title ?? "";
  const longest = page.text
    .slice(0, CHARACTERS_READ)
    .split("\n")
    .sort((a, b) => b.length - a.length)
    .slice(0, LINES_KEPT);
  const { text, token } = withoutTokens([title, ...longest].map(endsOf).join("\n"));

  const lines = new Set<number>();
  const words: number[] = [];
  const read = text.split("\n");
  const heading = read[0] ?? "";
  let figures = 0;
  let body = 0;
  for (const line of read) {
    const isBody = !heading.includes(line);
    let said = 0;
    eachWord(line, (hash, withDigits) => {
      if (isBody) body = mix32(body + hash);
      if (echoes.has(hash) || calendar.has(hash)) return;
      if (withDigits === null) said = mix32(said + hash);
      else if (isDated && PART_OF_DATE.test(withDigits)) return;
      else figures = mix32(figures + hash);
      words.push(hash);
    });
    if (said !== 0) lines.add(said);
  }
  const saysEmpty = page.text.length <= LONGEST_EMPTY_PAGE && SAYS_EMPTY.test(page.text);
  return {
    lines: [...lines],
    figures: figures || null,
    words: sampleOf(words),
    title: hash32(heading),
    body,
    token,
    saysEmpty,
  };
}

/** Clocks go too: they differ on every request, as tokens do. */
function withoutTokens(text: string): Pick<Gist, "token"> & { text: string } {
  let token: Gist["token"] = null;
  const rest = text
    .replace(LABELLED_TOKEN, (_, value: string) => {
      if (/\d/.test(value)) token = "labelled";
      return "";
    })
    .replace(BARE_TOKEN, () => {
      token ??= "bare";
      return "";
    });
  return { text: rest, token };
}

/** The lowest hashes, so that a word is in the sample wherever on the page it stands. */
function sampleOf(words: number[]): number[] {
  const sample: number[] = [];
  for (const word of Int32Array.from(words).sort()) {
    if (word !== sample.at(-1) && sample.push(word) === WORDS_KEPT) break;
  }
  return sample;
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
