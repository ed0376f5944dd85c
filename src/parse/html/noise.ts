import { DIGIT, type RelativeDates, relativeDates } from "./relative-dates.ts";

/** Where a line stands: in markup that names it a byline, in a heading, list or table, or anywhere else. */
export type Setting = "byline" | "entry" | "text";

/** Longer lines are prose, in which only a labelled stamp is noise. */
const LONGEST_LABEL = 160;

const MONTH_OR_DAY = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}";
const DATE = `(?:(?:${MONTH_OR_DAY}|\\d{1,4}(?:st|nd|rd|th)?|at)[-/., T]{1,2}){0,6}`;
const ZONE =
  "(?: ?[ap]\\.?m\\b)?(?: ?(?:Z|UTC|GMT|[a-z]{1,2}[sde]T)\\b)?(?: ?[+-]\\d\\d:?\\d\\d)?(?: \\([a-z ]+ time\\))?";
const YEAR_OR_DATE = `(?:,? (?:on )?${DATE}\\d{4}\\b(?:-\\d\\d-\\d\\d)?)?`;
const INSTANT = `(?:${DATE}\\d\\d?:\\d\\d(?::\\d\\d(?:[.,]\\d+)?)?${ZONE}${YEAR_OR_DATE}|\\d{10,13}\\b)`;
const DURATION = "\\d+(?:[.,]\\d+)? ?(?:[mµn]?s|(?:milli|micro)?sec(?:ond)?s?)\\b";
const NUMBER = `${DIGIT}(?:${DIGIT}|[,.]${DIGIT}| (?=\\d{3}\\b)){0,14} ?[km万]?\\+?`;
const LINK_WORD = "(?: (?:at|on|in|is|was|now|took))*:? ?";
/** The start of a line, a sentence, or a field in a row of them. */
const FIELD_START = "(?<=^|[.|·•–—(,;-] ?)";
const FIELD_END = "(?= ?(?:$|[.|·•–—),;/-]|\\d))";

const pattern = (...alternatives: string[]) => new RegExp(alternatives.join("|"), "gi");

/** Stamps whose label gives them away wherever they stand. */
const STAMPS = pattern(
  `\\b(?:(?:server|current|local|system) (?:date and )?time|time now|(?:it is|it's|the time is) now)${LINK_WORD}${INSTANT}`,
  `(?:\\bpage (?:was )?|${FIELD_START})(?:generated|rendered|served|cached|loaded)${LINK_WORD}` +
    `(?:${INSTANT}(?: in ${DURATION})?|${DURATION})(?:,? (?:with )?\\d+ queries)?`,
  `\\b(?:render(?:ing)?|generation|page load) time${LINK_WORD}${DURATION}`,
  "\\b(?:(?:request|trace|ray|correlation|session)[ _-]?id|(?:csrf|xsrf|form)[ _-]?token|csrf|nonce)[ :=#]{1,3}" +
    "(?=[a-z_-]{0,64}\\d|[a-f]{6})[\\w+/=-]+",
  `\\b(?:you are (?:our )?visitor (?:number |no\\.? |#)?|visitor (?:number |no\\.? |#))${NUMBER}`,
  `(?:\\b(?:has been|was) |${FIELD_START})(?:viewed|visited) ${NUMBER} ?times?`,
);
/** A word from each stamp: a far quicker test, which most lines fail. */
const STAMP_CUE = /time|now|generated|rendered|served|cached|loaded|id\b|token|csrf|nonce|visitor/i;

const REACTIONS = `(?:page ?)?views?|hits?|comments?|likes?|shares|repl(?:y|ies)|responses|reads|upvotes?|reactions?
  |aufrufe|kommentare?|vues|commentaires?|vistas|visitas|comentarios?|visualizações|comentários?|visualizzazioni
  |commenti|просмотр(?:а|ов|ы)?|комментари(?:й|я|ев|и)|بازدید|دیدگاه|مشاهدة|تعليقات|次?(?:浏览|阅读)量?|条?评论|回視聴
  |閲覧数|件のコメント|조회수?|댓글`.replace(/\n */g, "");
const AUDIENCE = "visitors?(?: online| today)?|visits|(?:users?|guests?|members?|people) online|online(?: now)?";

/** Counters, tokens and clocks that are noise in a label but may be facts in a sentence. */
const LABELS = pattern(
  `(?:${NUMBER}|\\bno) ?(?:${REACTIONS})${FIELD_END}`,
  `${FIELD_START}${NUMBER} ?(?:${AUDIENCE})${FIELD_END}`,
  `${FIELD_START}(?:total )?(?:${REACTIONS}|${AUDIENCE}) ?[:：(]? ?${NUMBER}\\)?${FIELD_END}`,
  `${FIELD_START}(?:(?:last )?(?:updated|refreshed)|as of|now|clock|today is)${LINK_WORD}${INSTANT}`,
  `${FIELD_START}(?:token|session|request)[ :=#]{1,3}(?=[a-z_-]{0,64}\\d)[\\w+/=-]{6,}`,
);
/** A time to the second on a line of its own is a clock. A timetable stops at minutes, or is a list or table. */
const BARE_CLOCK = new RegExp(`^(?=.*:\\d\\d:\\d\\d)(?:time: )?${INSTANT}\\.?$`, "i");

const HAS_DIGIT = new RegExp(DIGIT);
const SENTENCE_END = /[.!?。؟।]["”»)]?$/;
const BYLINE_CUE =
  /(?:^|[.|·•–—(] ?)(?:last |first )?(?:posted|published|updated|edited|modified|submitted|asked|answered|added|by)\b/i;
const FIELD_SEPARATOR = /[|·•–—(),]| - /;
const WORDS_LEFT = /[\p{L}\p{N}]/u;

/** Removes from a line what changes by itself between two visits. When in doubt it keeps the text. */
export class NoiseMask {
  private readonly dates: RelativeDates;

  constructor(language: string | null) {
    this.dates = relativeDates(language);
  }

  apply(line: string, setting: Setting): string {
    const hasDigit = HAS_DIGIT.test(line);
    let masked = hasDigit && STAMP_CUE.test(line) ? line.replace(STAMPS, "") : line;
    if (masked.length <= LONGEST_LABEL) masked = this.maskLabel(masked, setting, hasDigit);
    if (masked === line) return line;
    return WORDS_LEFT.test(masked) ? masked.replace(/ {2,}/g, " ").trim() : "";
  }

  private maskLabel(line: string, setting: Setting, hasDigit: boolean): string {
    if (hasDigit && setting !== "entry" && BARE_CLOCK.test(line)) return "";
    const isByline = setting === "byline" || BYLINE_CUE.test(line);
    if (!isByline && SENTENCE_END.test(line) && line.split(" ").length > 3) return line;

    const undated = line
      .replace(this.dates.counted, "")
      .replace(this.dates.named, (date, at: number) => (isByline || isOwnField(line, date, at, setting) ? "" : date));
    return undated.replace(LABELS, "");
  }
}

/** "Ann · yesterday" is a byline. "Closed today", or "Today" in a table of forecasts, is content. */
function isOwnField(line: string, date: string, at: number, setting: Setting): boolean {
  if (date === line) return setting === "text";
  return !/\d/.test(date) && at > 0 && line.split(FIELD_SEPARATOR).some((field) => field.trim() === date);
}
