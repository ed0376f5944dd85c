// Noise is text that changes by itself between two visits: clocks, counters, relative dates and request ids. A page's
// "stable text" has none, so its hash changes only when the page does.
import { HAS_WORDS } from "./elements.ts";
import { DIGIT, JOIN, type RelativeDates, relativeDates } from "./relative-dates.ts";

/** Where a line is: in markup that names it a byline; in a heading, list or table ("structured"); or anywhere else. */
export type LineContext = "byline" | "structured" | "text";

/** Longer lines are prose, in which only `STAMPS` are noise. */
const MAX_LABEL_LENGTH = 160;
const MAX_BARE_DATE_LENGTH = 30;

const MONTH_OR_DAY = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}";
const DATE = `(?:(?:${MONTH_OR_DAY}|\\d{1,4}(?:st|nd|rd|th)?|at)[-/., T]{1,2}){0,6}`;
const ZONE =
  "(?: ?[ap]\\.?m\\b)?(?: ?(?:Z|UTC|GMT|[a-z]{1,2}[sde]T)\\b)?(?: ?[+-]\\d\\d:?\\d\\d)?(?: \\([a-z ]+ time\\))?";
const YEAR_OR_DATE = `(?:,? (?:on )?${DATE}\\d{4}\\b(?:-\\d\\d-\\d\\d)?)?`;
const INSTANT = `(?:${DATE}\\d\\d?:\\d\\d(?::\\d\\d(?:[.,]\\d+)?)?${ZONE}${YEAR_OR_DATE}|\\d{10,13}\\b)`;
const DURATION = "\\d+(?:[.,]\\d+)? ?(?:[mµn]?s|(?:milli|micro)?sec(?:ond)?s?)\\b";
const NUMBER = `${DIGIT}(?:${DIGIT}|[,.]${DIGIT}| (?=\\d{3}\\b)){0,14} ?[km万]?\\+?${JOIN}`;
const CONNECTING_WORDS = "(?: (?:at|on|in|is|was|now|took))*:? ?";
/** The start of a line, a sentence, or a field in a row of them. */
const FIELD_START = "(?:^ ?|[.|·•–—(,;-] ?)";
const FIELD_END = "(?= ?(?:$|[.|·•–—),;/-]|\\d))";

const pattern = (...alternatives: string[]) => new RegExp(alternatives.join("|"), "gi");

/** Values whose label marks them as noise anywhere, such as "Server time: 10:20" or "Page generated in 0.2 s". */
const STAMPS = pattern(
  `\\b(?:(?:server|current|local|system) (?:date and )?time|time now|(?:it is|it's) now|the time is)${CONNECTING_WORDS}${INSTANT}`,
  // "Served at" counts only after "page", since a hotel's breakfast is "served at 7:30" too.
  `(?:\\bpage (?:was )?(?:generated|rendered|served|cached|loaded)|${FIELD_START}(?:generated|rendered))${CONNECTING_WORDS}` +
    `(?:${INSTANT}(?: in ${DURATION})?|${DURATION})(?:,? (?:with )?\\d+ queries)?`,
  `${FIELD_START}(?:generated|rendered) by .{1,60}? (?:at|on) ${INSTANT}`,
  `${FIELD_START}(?:served|loaded) in ${DURATION}`,
  `(?<=${FIELD_START}(?:posted|published|updated|edited) )\\d{1,3} [a-z]{1,7} ago\\b`,
  `\\b(?:render(?:ing)?|generation|page load) time${CONNECTING_WORDS}${DURATION}`,
  "\\b(?:(?:request|trace|ray|correlation|session)[ _-]?id|(?:csrf|xsrf|form)[ _-]?token|csrf|nonce)[ :=#]{1,3}" +
    "(?=[a-z_-]{0,64}\\d|[a-f]{6})[\\w+/=-]+",
  `\\b(?:you are (?:our )?visitor (?:number |no\\.? |#)?|visitor (?:number |no\\.? |#))${NUMBER}`,
  `(?:\\b(?:has been|was) |${FIELD_START})(?:viewed|visited) ${NUMBER} ?times?`,
);
/** A word or two from each of `STAMPS`: a far quicker test, which most lines fail. */
const STAMP_CUE =
  /(?:er|nt|al|em|ng|on|[an]d) time|time (?:now|is)|s now|generated|rendered|served|cached|loaded| ago|(?:st|ce|ay|on)[ _-]?id|token|csrf|nonce|visit|viewed/i;

const REACTIONS = `(?:page ?)?views?|comments?|likes?|repl(?:y|ies)|reads|upvotes?|reactions?
  |aufrufe|kommentare?|vues|commentaires?|vistas|visitas|comentarios?|visualizações|comentários?|visualizzazioni
  |commenti|просмотр(?:а|ов|ы)?|комментари(?:й|я|ев|и)|بازدید|دیدگاه|مشاهدة|تعليقات|次?(?:浏览|阅读)量?|条?评论|回視聴
  |閲覧数|件のコメント|조회수?|댓글`.replace(/\n */g, "");
const AUDIENCE =
  "visitors?(?: online| today)?|visits|hits|responses|(?:users?|guests?|members?|people) online|online(?: now)?";

/** Counters, tokens and clocks that are noise in a short line ("12 comments") but may be facts in a sentence. */
const LABELS = pattern(
  `(?:${NUMBER}|\\bno) ?(?:${REACTIONS})${FIELD_END}`,
  `${FIELD_START}${NUMBER} ?(?:${AUDIENCE})${FIELD_END}`,
  `${FIELD_START}(?:total )?(?:${REACTIONS}|${AUDIENCE}) ?[:：(]? ?${NUMBER}\\)?${FIELD_END}`,
  `${FIELD_START}(?:(?:last )?(?:updated|refreshed)|as of|now|clock|today is)${CONNECTING_WORDS}${INSTANT}`,
  `${FIELD_START}(?:token|session)[ :=#]{1,3}(?=[a-z_-]{0,64}\\d)(?=[\\d_-]{0,64}[a-z])[\\w+/=-]{6,}`,
);
/** One word from each of `LABELS`, as a quicker test. */
const LABEL_CUE = new RegExp(`${REACTIONS}|${AUDIENCE}|updated|refreshed|as of|now|clock|today is|token|session`, "i");
/** A time to the second on a line of its own is a clock. A timetable stops at minutes, or is a list or table. */
const BARE_CLOCK = new RegExp(`^(?=.*:\\d\\d:\\d\\d)(?:time: )?${INSTANT}\\.?$`, "i");

const CLOCK = new RegExp(`(?=.*:\\d\\d:\\d\\d)${INSTANT}`, "i");

const WORDED_CUE = / ago\b|just now|day\b|no comments|[|·•]/i;
const HAS_DIGIT = new RegExp(DIGIT);
const SENTENCE_END = /[.!?。؟।]["”»)]?$/;
const FOUR_WORDS = /^(?:[^ ]* ){3}/;
const BYLINE_CUE =
  /(?:^|[.|·•–—(] ?)(?:last |first )?(?:posted|published|updated|edited|modified|submitted|asked|answered|added|by)\b/i;
const FIELD_SEPARATOR = /[|·•–—,]| - /;

/** Removes the noise from a line. When in doubt it keeps the text. */
export class NoiseMask {
  private readonly dates: RelativeDates;

  constructor(language: string | null) {
    this.dates = relativeDates(language);
  }

  apply(line: string, context: LineContext): string {
    let masked = line;
    if (HAS_DIGIT.test(line)) {
      if (STAMP_CUE.test(line)) masked = line.replace(STAMPS, "");
      if (masked.length <= MAX_LABEL_LENGTH) masked = this.maskLabel(maskClock(masked, context), context);
    } else if (line.length <= MAX_LABEL_LENGTH && mayBeDated(line, context)) {
      masked = this.maskLabel(line, context);
    }
    if (masked === line) return line;
    return HAS_WORDS.test(masked) ? masked.replace(/ {2,}/g, " ").trim() : "";
  }

  private maskLabel(line: string, context: LineContext): string {
    const isByline = context === "byline" || BYLINE_CUE.test(line);
    if (!isByline && SENTENCE_END.test(line) && FOUR_WORDS.test(line)) return line;

    const undated = this.dates.cue.test(line) ? this.maskDates(line, context, isByline) : line;
    return LABEL_CUE.test(undated) ? undated.replace(LABELS, "") : undated;
  }

  private maskDates(line: string, context: LineContext, isByline: boolean): string {
    // "Built 30 years ago" is a fact, so it stays. If it was a byline after all, that costs one false change a year.
    const maskCounted = (date: string) => (isByline || !date.includes("years") || date === line ? "" : date);
    const uncounted = line.replace(this.dates.counted, maskCounted);
    const mayNameDate = isByline || line.length <= MAX_BARE_DATE_LENGTH || FIELD_SEPARATOR.test(line);
    const maskNamed = (date: string) => (isByline || isOwnField(line, date, context) ? "" : date);
    return mayNameDate ? uncounted.replace(this.dates.named, maskNamed) : uncounted;
  }
}

/** Whether a line without digits is worth searching for "yesterday" or "an hour ago". */
function mayBeDated(line: string, context: LineContext): boolean {
  return context === "byline" || (context === "text" && line.length <= MAX_BARE_DATE_LENGTH) || WORDED_CUE.test(line);
}

function maskClock(line: string, context: LineContext): string {
  if (context === "structured" || !line.includes(":")) return line;
  return line.replace(context === "byline" ? CLOCK : BARE_CLOCK, "");
}

/** "Ann · yesterday" is a byline. "Closed today", or "Today" in a table of forecasts, is content. */
function isOwnField(line: string, date: string, context: LineContext): boolean {
  if (date === line) return context === "text";
  return (
    !/\d/.test(date) && !line.startsWith(date) && line.split(FIELD_SEPARATOR).some((field) => field.trim() === date)
  );
}
