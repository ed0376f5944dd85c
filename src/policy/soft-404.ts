import type { ErrorPage } from "../core/junk.ts";
import { decodeEscapes, pathOf } from "../core/site.ts";
import type { PageReading } from "../core/work.ts";
import { isNearDuplicate } from "./duplicates.ts";

type Wording = Pick<PageReading, "title" | "opening" | "textLength">;

const NOT_FOUND =
  "(?:(?:page|file|document) )?not found|(?:page|file) (?:does not exist|doesn't exist|cannot be found)|no such page|nothing (?:here|found)|" +
  "(?:seite )?nicht gefunden|page (?:introuvable|non trouvée)|p[aá]gina (?:no encontrada|não encontrada|non trovata)|" +
  "страница не найдена|页面不存在|页面未找到|ページが見つかりません|صفحه (?:یافت|پیدا) نشد|الصفحة غير موجودة";
const MENTIONS_ERROR = new RegExp(`\\b404\\b|${NOT_FOUND}`, "iu");
const ERROR_TITLE = new RegExp(`^(?:oops\\W*)?(?:error )?(?:404\\W*)?(?:${NOT_FOUND}|404(?: error)?)[.!]?$`, "iu");
const SHORT_TEXT = 600;
const BARE_TEXT = 200;

/** Whether it is worth a probe of the page's own directory. */
export function mayBeErrorPage(url: string, { title, opening, textLength }: Wording): boolean {
  if (textLength > SHORT_TEXT) return false;
  const path = pathOf(url);
  return MENTIONS_ERROR.test(`${title}\n${opening}`) || (path.length > 3 && opening.includes(decodeEscapes(path)));
}

/** For a deleted page on a server that is honest about unknown ones: an error's title, and next to nothing else. */
export function declaresNotFound(url: string, { title, textLength }: Wording): boolean {
  // A reference entry such as /status/404 is about the error.
  if (textLength > BARE_TEXT || /\b404\b|not.?found/i.test(pathOf(url))) return false;
  return (title ?? "").split(/\s[|–—·:-]\s/).some((part) => ERROR_TITLE.test(part.trim()));
}

/** Whether the page is the one that its server shows for addresses that do not exist. */
export function isErrorPage(url: string, page: PageReading, error: ErrorPage): boolean {
  // Unknown addresses often lead to a real page: the home page, a search or a sign-in form.
  const standsIn = error.redirected ? url === error.url : error.canonical === url || pathOf(url) === "/";
  if (standsIn) return error.redirected && page.textLength <= SHORT_TEXT && MENTIONS_ERROR.test(page.title ?? "");
  if (error.redirected) return false;

  if (template(page.title ?? "", url) !== template(error.title ?? "", error.url)) return false;
  if (template(page.opening, url) === template(error.opening, error.url)) {
    return page.opening.length === page.textLength || isNearDuplicate(page.simhash, error.simhash);
  }
  // Error pages may suggest different reading each time.
  return MENTIONS_ERROR.test(error.title ?? "") || isNearDuplicate(page.simhash, error.simhash);
}

/** The text without what varies between two error pages: the echoed address, times and request ids. */
function template(text: string, url: string): string {
  const whole = pathOf(url);
  const path = whole.split("?")[0] ?? whole;
  const name = path.split("/").findLast(Boolean) ?? "";
  const echoes = [url, whole, path, path.slice(1), name].flatMap((echo) => [echo, decodeEscapes(echo)]);
  const echo = echoes.find((candidate) => candidate.length > 1 && text.includes(candidate));
  return (echo ? text.replaceAll(echo, "\0") : text).replace(/\w+/g, (word) => (/\d/.test(word) ? "#" : word));
}
