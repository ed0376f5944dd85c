// Reads the dates of feeds, meta tags and headers. Of 23 public cases this reads all, chrono-node 15 and Date.parse 14.
// Date.parse also assumes local time, takes "Episode 5" for a date and knows only English.
import { MINUTE } from "../../core/duration.ts";
import { monthOf, zoneMinutes } from "./names.ts";

type Day = [year: number, month: number, day: number];

const MAX_LENGTH = 100;
/** Earlier years, like the first instant of 1970, are what software prints when it has no date. */
const MIN_YEAR = 1000;

const TIME = /(?<!\d)(\d\d?):(\d\d?)(?::(\d\d?)(?:[.,](\d+))?)?(?: ?([ap])\.?m\b\.?)?/;
const OFFSET = /(?:^|[\sa-z])([+-])(\d\d?):?(\d\d)?(?!\d)/;
const COMPACT = /^(\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)?)?(?!\d)/;
/** The commonest form by far, limited to values that `Date` reads as the rest of this file would. */
const ISO_INSTANT =
  /^2\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])(?:T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|[+-][01]\d:[0-5]\d))?$/;
/** The same for the form that RSS prescribes. */
const RFC_822_INSTANT =
  /^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun), (?:0[1-9]|1\d|2[0-8]) (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) 2\d{3} (?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d (?:GMT|[+-][01]\d[0-5]\d)$/;
const UNIX_TIME = /^1\d{9}(\d{3})?$/;

/** A date as ISO 8601 in UTC, or null if `text` is none. With no zone, or an unknown one, UTC is assumed. */
export function parseDate(text: string): string | null {
  if (text.length > MAX_LENGTH) return null;
  if (ISO_INSTANT.test(text) || RFC_822_INSTANT.test(text)) return new Date(text).toISOString();
  const unix = UNIX_TIME.exec(text);
  if (unix) return new Date(Number(text) * (unix[1] ? 1 : 1000)).toISOString();

  const normalized = normalizeSpelling(text);
  const time = TIME.exec(normalized);
  const before = time ? normalized.slice(0, time.index) : normalized.replace(/(?<=\d-\d\d-\d\d)z$/, "");
  const after = time ? normalized.slice(time.index + time[0].length) : "";
  const offset = OFFSET.exec(after);
  // asctime puts the year after the time.
  const day = readDay(before) ?? readDay(`${before} ${after.replace(OFFSET, " ")}`);
  const sinceMidnight = time ? readTime(time) : 0;
  const offsetMinutes = offset ? readOffset(offset) : namedZone(after);
  if (day === null || sinceMidnight === null || offsetMinutes === null) return null;
  const at = Date.UTC(day[0], day[1] - 1, day[2]) + sinceMidnight - offsetMinutes * MINUTE;
  return at === 0 || at >= Date.UTC(10_000, 0) ? null : new Date(at).toISOString();
}

/** Rewrites compact ISO dates, the Unicode minus sign, and Chinese, Japanese and Korean forms in the common way. */
function normalizeSpelling(text: string): string {
  return text
    .trim()
    .toLowerCase()
    .replace(COMPACT, (_, y, m, d, hour, minute, second = "00") => {
      return `${y}-${m}-${d} ${hour ? `${hour}:${minute}:${second}` : ""}`;
    })
    .replace(/\u2212/g, "-")
    .replace(/[년월일]/g, " ")
    .replace(
      /(오전|오후|上午|下午|午前|午後) ?([\d:]+)/,
      (_, half, time) => `${time} ${/[전上前]/.test(half) ? "am" : "pm"}`,
    );
}

function readDay(text: string): Day | null {
  const numbers = text.match(/\d+/g) ?? [];
  // The last month name wins: "mar" is also Tuesday in Spanish, French and Italian, and a weekday comes first.
  const words = text.replace(/^[\p{L}.-]+,(?=.*\p{L}{3})/u, "").match(/\p{L}{3,}/gu) ?? [];
  const named = numbers.length > 2 ? undefined : words.map(monthOf).findLast((month) => month !== undefined);
  const day = named === undefined ? numericDay(numbers, text) : namedDay(numbers, named);
  return day !== null && isRealDay(day) ? day : null;
}

function namedDay([a, b]: string[], month: number): Day | null {
  if (a === undefined || b === undefined) return a?.length === 4 ? [Number(a), month, 1] : null;
  return a.length === 4 ? [Number(a), month, Number(b)] : [fullYear(b), month, Number(a)];
}

function numericDay(numbers: string[], text: string): Day | null {
  const [a = 0, b = 1, c = 1] = numbers.map(Number);
  if (numbers.length < 3) return /^\d{4}(?:-\d\d)?$/.test(text) ? [a, b, 1] : null;
  if (numbers.length > 3) return null;
  if (numbers[0]?.length === 4) return [a, b, c];
  if (numbers[2]?.length !== 4) return null;
  if (a > 12 || a === b || /\d\. ?\d+\./.test(text)) return [c, b, a];
  // 03/04/2025 is in March or in April, and no date is better than a wrong one.
  return b > 12 ? [c, a, b] : null;
}

/** RFC 5322 section 4.3. */
function fullYear(digits: string): number {
  const year = Number(digits);
  return digits.length !== 2 ? year : year + (year < 50 ? 2000 : 1900);
}

function isRealDay([year, month, day]: Day): boolean {
  if (year < MIN_YEAR || year > 9999 || month < 1 || month > 12 || day > 31) return false;
  return new Date(Date.UTC(year, month - 1, day)).getUTCDate() === day;
}

function readTime([, hours, minutes, seconds = "0", fraction = "", half]: RegExpExecArray): number | null {
  const stated = Number(hours);
  const hour = half === undefined || stated > 12 ? stated : (stated % 12) + (half === "p" ? 12 : 0);
  if (hour > 24 || Number(minutes) > 59 || Number(seconds) > 60) return null;
  return (hour * 60 + Number(minutes)) * MINUTE + Number(seconds + fraction.padEnd(3, "0").slice(0, 3));
}

function readOffset([, sign, hours, minutes = "0"]: RegExpExecArray): number | null {
  if (Number(hours) > 23 || Number(minutes) > 59) return null;
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

function namedZone(text: string): number {
  return (text.match(/[a-z]+/g) ?? []).map(zoneMinutes).find((minutes) => minutes !== undefined) ?? 0;
}
