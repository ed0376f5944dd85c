// Tells a calendar's own words and numbers from what a dated page has to say, such as that day's readings.

import { getOrAdd } from "../../core/collections.ts";
import { WORD_HASH } from "./word-format.ts";
import { hashWords, WordSet, wordsIn } from "./word-hashes.ts";

const NUMERIC_DATE =
  /\b(?:\d{4}[-/.]w?\d\d?(?:[-/.]\d\d?(?:t[\d:.]+z?)?)?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}|\d\d?[-/]\d{4})\b/gi;
const DATE_WORD = /^(?:\d\d?(?:st|nd|rd|th|er)|w\d\d?|[\d年月日]*[年月日])$/;
const WEEK = /^(?:week|wk|kw|woche|semaine|semana|settimana)$/;
const YEARS = /(?:1[89]|2\d)\d\d/g;

const calendarWordsByLanguage = new Map<string, WordSet>();

/** The names of months and weekdays, in English and in the page's language. */
export function calendarWords(language: string | null): WordSet {
  const code = /^[a-z]{2}(?![a-z])/.exec(language?.toLowerCase() ?? "")?.[0] ?? "en";
  return getOrAdd(
    calendarWordsByLanguage,
    code,
    () => new WordSet(["en", code].flatMap(sampleDates).join(" ").replace(/\d+/g, " ")),
  );
}

/** The words of a line, without the numbers that are part of a date or of a month's grid. */
export function withoutDates(line: string, address: string, calendar: WordSet): string {
  const years = (address.match(YEARS) ?? []).map(Number);
  const undated = line.replace(NUMERIC_DATE, " ");
  const hashes = hashWords(undated);
  const words = wordsIn(undated).map((text, index) => ({
    text,
    value: /^\d+$/.test(text) ? Number(text) : NaN,
    isName: !/\d/.test(text) && calendar.has((hashes[index] as number) & WORD_HASH),
  }));
  const isPartOfDate = ({ text, value }: (typeof words)[number], index: number) => {
    const [beforePrevious, previous, next] = [words[index - 2], words[index - 1], words[index + 1]];
    // In "11 April 12 mm", the month has its day already.
    const isDay = value <= 31 && (next?.isName || (previous?.isName && !((beforePrevious?.value ?? NaN) <= 31)));
    const isInRun = previous?.value === value - 1 || next?.value === value + 1;
    const isWeek = value <= 53 && WEEK.test(previous?.text ?? "");
    return isDay || isInRun || isWeek || years.some((year) => Math.abs(year - value) <= 1) || DATE_WORD.test(text);
  };
  return words.flatMap((word, index) => (isPartOfDate(word, index) ? [] : word.text)).join(" ");
}

function sampleDates(language: string): string[] {
  return (["long", "short"] as const).flatMap((width) => {
    const format = new Intl.DateTimeFormat(language, { month: width, weekday: width, day: "numeric", timeZone: "UTC" });
    // Steps of 29 days pass through every month and every weekday.
    return Array.from({ length: 14 }, (_, step) => format.format(Date.UTC(2001, 0, 1 + step * 29)));
  });
}
