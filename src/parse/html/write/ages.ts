// An age such as "2 min." grows by itself, but a cooking time in the same words is a fact. Only the markup around it can
// tell them apart: the heading of its column, or the instant that it was worked out from.
import type { Element, Tree } from "../tree/tree.ts";
import { anyWord, classNames, labelIn } from "./elements.ts";

const UNIT = `(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|w(?:ee)?k|mo(?:nth|n)?|y(?:ea)?r)s?|[smhdwy]
  |sek(?:unden?)?|minuten|std|stunden?|tag(?:en?)?|wochen?|monat(?:en?)?|jahr(?:en?)?
  |secondes?|heures?|jours?|semaines?|mois|ans?|segundos?|minutos?|horas?|d[ií]as?|semanas?|mes(?:es)?|a[ñn]os?
  |сек|мин|ч|час(?:а|ов)?|дн(?:я|ей)?|день|нед|мес|秒|分钟?|小时|時間|天|日`.replace(/\n */g, "");
const AGE = new RegExp(
  `^(?:(?:[<>~]|about|over|almost|less than) ?)?(?:(?:\\d{1,4}(?:\\.\\d)? ?|an? )(?:${UNIT})\\.?,? ?){1,3}$|^(?:just )?now$`,
  "i",
);
const EVENT =
  "activ(?:e|ity)|change[sd]?|commit|edit(?:ed)?|modified|post|push|reply|message|seen|update[sd]?|run|login";
const TIME_SINCE = new RegExp(
  `^(?:idle(?: time)?|ago|up-?time|freshness|activity|(?:last|latest) (?:${EVENT})|time (?:ago|since\\b.*)` +
    "|updated|modified|changed|edited|posted|created|added|opened|published|submitted|committed|pushed|seen" +
    "|aktualisiert|geändert|letzte[rs]? (?:änderung|aktivität|beitrag)|mis à jour|modifié|dernière? (?:activité|message)" +
    "|actualizado|última actividad|обновлено|更新时间)$",
  "i",
);
const AGE_HEADING = /^(?:age|alter|âge|edad|idade|età|возраст)$/i;
const IN_YEARS = /y(?:ea)?r|\dy|jahr|\ban[os]?s?$|año/i;
const INSTANT = /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d|\b\d{4},? (?:at )?\d\d?:\d\d/;
const AGE_NAME = anyWord("age ago");
const MAX_LENGTH = 40;

export function readsAsAge(text: string): boolean {
  return text.length <= MAX_LENGTH && AGE.test(text);
}

/** Whether a cell with this text, under the headings of its column and row, says how long ago something happened. */
export function isAgeInCell(text: string, ...headings: string[]): boolean {
  if (!readsAsAge(text)) return false;
  return headings.some((heading) => {
    const name = heading.slice(0, MAX_LENGTH).replace(/^\P{L}+|\P{L}+$/gu, "");
    // "Age: 3 years" is more often a person's, or the age that a toy is for.
    return TIME_SINCE.test(name) || (AGE_HEADING.test(name) && !IN_YEARS.test(text));
  });
}

/** Whether an element shows an age, and has the instant in an attribute. */
export function isAgeOfInstant(tree: Tree, element: Element): boolean {
  if (element.length === 0 || element.length > MAX_LENGTH) return false;
  const instant = element.attribute("datetime") ?? element.attribute("title");
  if (instant === null || !INSTANT.test(instant)) return false;
  // Past some weeks, an element that is named as an age may show the date instead.
  return readsAsAge(labelIn(tree, element) ?? "") || AGE_NAME.test(classNames(element));
}
