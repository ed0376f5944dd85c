// Computes a page's `TextSignature`, by which trap detection tells a new page from a filled-in template.
import { hash32, mix32 } from "../../core/hash.ts";
import { decodeEscapes, pathOf } from "../../core/url.ts";
import type { TextSignature } from "../readings.ts";
import { namesDate } from "./dated-url.ts";
import { calendarWords, withoutDates } from "./dates-in-text.ts";
import { splitList } from "./link-lists.ts";
import { withoutTokens } from "./random-tokens.ts";
import { HAS_DIGIT, LINE_END, STARTS_WITH_DIGIT, WORD_HASH } from "./word-format.ts";
import { hashWords, WordSet } from "./word-hashes.ts";

const MAX_LINES = 24;
const MAX_SCANNED_LENGTH = 20_000;
/** Only this much of each end of a long line is hashed. A template's text may be at either end. */
const LINE_END_LENGTH = 100;
const MAX_SAMPLED_WORDS = 32;
const MAX_EMPTY_PAGE_LENGTH = 500;
/** A line with this many words of its own is more than a heading that names some filters. */
const MIN_PROSE_WORDS = 15;
const SAYS_EMPTY = new RegExp(
  [
    "\\b(?:no|0) (?:more |further |matching |upcoming )?(?:results|events|entries|items|posts|products|records|matches)\\b",
    "\\bnothing (?:is |was )?(?:planned|match(?:es|ed)|scheduled|found|here|to (?:show|see|display))|\\bis empty\\b",
    "keine (?:ergebnisse|treffer|einträge|termine|veranstaltungen)|aucun (?:résultat|événement)|nessun (?:risultato|evento)",
    "(?:sin|no hay) (?:resultados|eventos)|nenhum (?:resultado|evento)|ничего не найдено|нет (?:результатов|событий)",
    "没有(?:找到|结果)|暂无(?:数据|内容|活动)|見つかりません|نتیجه.?ای یافت نشد|لا توجد نتائج",
  ].join("|"),
  "i",
);

const RESULT_COUNT = /\d (?:results?|items?|products?|matches|hits|treffer|ergebnisse|résultats?|resultados?)\b/i;
/** A shop says on every page that the basket is empty. */
const ABOUT_VISITOR = /\b(?:your|basket|cart|bag|trolley|wish ?list|warenkorb|panier|carrito|carrello|carrinho)\b/i;

interface Page {
  url: string;
  title: string | null;
  text: string;
  markdown: string;
  language: string | null;
  /** The custom fields, one a line. They count as lines of the text. */
  fields?: string;
}

/** What a template can put on a page without having anything to say: parts of its address, and the names of dates. */
interface Echoes {
  address: string;
  urlWords: WordSet;
  calendar: WordSet;
  isDated: boolean;
}

export function textSignatureOf(page: Page): TextSignature {
  const echoes = echoesOf(page);
  const fields = page.fields ? `${page.fields}\n` : "";
  const signature = hashesOf(page.title, fields + page.text, echoes);
  signature.saysEmpty = saysEmpty(page);
  const list = splitList(page.markdown);
  if (!list) return signature;
  const { lines, facts = [] } = hashesOf(page.title, fields + list.ownText, echoes);
  return { ...signature, list: { links: list.links, lines, facts } };
}

function echoesOf({ url, language }: Page): Echoes {
  const address = decodeEscapes(pathOf(url));
  // A page may write the 04 of its address as 4.
  const urlWords = new WordSet(`${address} ${address.replace(/\b0+/g, "")}`);
  return { address, urlWords, calendar: calendarWords(language), isDated: namesDate(address) };
}

function hashesOf(title: string | null, text: string, echoes: Echoes): TextSignature {
  const { cleaned, token } = withoutTokens(excerptOf(title, text));
  const texts = cleaned.split("\n");
  const heading = texts[0] ?? "";
  const undated = echoes.isDated ? withoutDatesIn(texts, echoes) : cleaned;

  const hasher = new LineHasher(hashWords(undated), echoes);
  const lines: number[] = [];
  const facts: number[] = [];
  let body = 0;
  for (let i = 0; i < texts.length; i++) {
    const line = texts[i] as string;
    const { whole, wording, numbers, wordCount, hasOwnNumber } = hasher.hashNextLine();
    if (wording !== 0 && !lines.includes(wording)) lines.push(wording);
    if (heading.includes(line)) continue;
    body = combine(body, whole);
    if (hasOwnNumber && !RESULT_COUNT.test(line)) facts.push(combine(wording, numbers));
    else if (wordCount >= MIN_PROSE_WORDS) facts.push(mix32(wording));
  }
  const { figures, sample } = hasher;
  return {
    lines,
    figures: figures || null,
    facts,
    words: sample,
    title: hash32(heading),
    body,
    token,
    saysEmpty: false,
  };
}

function withoutDatesIn(lines: string[], { address, calendar }: Echoes): string {
  return lines.map((line) => withoutDates(line, address, calendar)).join("\n");
}

/** Hashes the words of one line after another. A word is the page's own unless it is among the `Echoes`. */
class LineHasher {
  /** Of the lines so far: one hash of their own words with digits, and a sample of all their own words. */
  figures = 0;
  readonly sample: number[] = [];
  private readonly words: Int32Array;
  private readonly echoes: Echoes;
  private at = 0;

  constructor(words: Int32Array, echoes: Echoes) {
    this.words = words;
    this.echoes = echoes;
  }

  hashNextLine() {
    const { urlWords, calendar } = this.echoes;
    const line = { whole: 0, wording: 0, numbers: 0, wordCount: 0, hasOwnNumber: false };
    for (let word = this.nextWord(); word !== LINE_END; word = this.nextWord()) {
      const hash = word & WORD_HASH;
      line.whole = combine(line.whole, hash);
      // A line with "4" must stay the same line on a page whose address has a 4.
      if (word & HAS_DIGIT) line.numbers = combine(line.numbers, hash);
      if (urlWords.has(hash) || calendar.has(hash)) continue;
      if (word & HAS_DIGIT) {
        this.figures = combine(this.figures, hash);
        if (word & STARTS_WITH_DIGIT) line.hasOwnNumber = true;
      } else {
        line.wording = combine(line.wording, hash);
        line.wordCount++;
      }
      addToSample(this.sample, hash);
    }
    return line;
  }

  private nextWord(): number {
    return this.words[this.at++] ?? LINE_END;
  }
}

function combine(hash: number, next: number): number {
  return mix32((hash + next) | 0);
}

/** A notice beside more text than its own is about something else, such as a sidebar's events. */
function saysEmpty({ title, text }: Page): boolean {
  if (text.length > MAX_EMPTY_PAGE_LENGTH || !SAYS_EMPTY.test(text)) return false;
  const sentences = text.split(/[.!\n]/).filter((sentence) => !title?.includes(sentence));
  const notices = sentences.filter((sentence) => SAYS_EMPTY.test(sentence) && !ABOUT_VISITOR.test(sentence));
  return 2 * notices.join("").length >= sentences.join("").length;
}

function excerptOf(title: string | null, text: string): string {
  let excerpt = endsOf(title ?? "");
  for (const line of tellingLines(text)) excerpt += `\n${endsOf(line)}`;
  return excerpt;
}

/** The longest lines, and then the first of the others that have a figure: a page's readings may be its shortest. */
function tellingLines(text: string): string[] {
  const all = text.slice(0, MAX_SCANNED_LENGTH).split("\n");
  const longest: string[] = [];
  for (let i = 0; i < all.length; i++) addToLongest(longest, all[i] as string);
  const shortest = Math.min(longest.at(-1)?.length ?? 0, LINE_END_LENGTH);
  const readings: string[] = [];
  for (let i = 0; i < all.length && readings.length < MAX_LINES; i++) {
    const line = all[i] as string;
    if (line.length < shortest && /\d/.test(line)) readings.push(line);
  }
  return longest.concat(readings);
}

/** Keeps the longest lines, longest first. */
function addToLongest(longest: string[], line: string): void {
  let place = longest.length;
  for (; place > 0 && (longest[place - 1] as string).length < line.length; place--) {
    if (place < MAX_LINES) longest[place] = longest[place - 1] as string;
  }
  if (place < MAX_LINES) longest[place] = line;
}

/** Keeps the lowest hashes, in order, so that a word is in the sample wherever on the page it stands. */
function addToSample(sample: number[], word: number): void {
  let place = sample.length;
  while (place > 0 && (sample[place - 1] as number) > word) place--;
  if (place === MAX_SAMPLED_WORDS || (place > 0 && sample[place - 1] === word)) return;
  for (let i = Math.min(sample.length, MAX_SAMPLED_WORDS - 1); i > place; i--) sample[i] = sample[i - 1] as number;
  sample[place] = word;
}

/**
 * The start and end of a long line. The cuts fall between words, or a longer date would move them and seem
 * to make new words.
 */
function endsOf(line: string): string {
  if (line.length <= 3 * LINE_END_LENGTH) return line;
  const head = line.slice(0, line.lastIndexOf(" ", LINE_END_LENGTH) + 1 || LINE_END_LENGTH);
  return `${head} ${line.slice(line.indexOf(" ", line.length - LINE_END_LENGTH) + 1 || -LINE_END_LENGTH)}`;
}
