// Works out what a browser would do with a page besides showing it: build it by script, or go on to another address.
import { hasRoute, normalizePageUrl } from "../../core/url.ts";
import { ComputeBudget, TooComplexError } from "../compute-budget.ts";
import { latin1 } from "../decode/encodings.ts";
import { isXhtml, toUtf8 } from "../decode/html.ts";
import { type Forward, MAX_NOTICE_LENGTH, type PageBehaviour } from "../readings.ts";
import { finiteSeconds } from "../refresh.ts";
import { ScriptTracer } from "../script/tracer.ts";
import { UNKNOWN_PART } from "../script/values.ts";
import { isShell } from "./app-shell.ts";
import type { ExtractedPage, ExtractOptions } from "./extract-page.ts";
import { type PageScan, scanPage } from "./page-scan.ts";

/** A browser is too slow to start for every short page whose template can redirect, for example out of a frame. */
const MAX_TEXT_TO_RUN_REDIRECT = 200;
const MAX_TRACED_LENGTH = 10_000;
const SCANNED_BYTES = 1024 * 1024;
const NAVIGATES = /location|["']_(?:self|top)["']/;
const SAYS_MOVED =
  /redirect|\bmoved\b|weiter(?:ge)?leit|umgezogen|redirig|déplacé|reindirizz|перенаправ|跳转|移動しました/i;
/** A longer page is searched only for a script near its top that does nothing before it leaves. */
const LEAVES_AT_ONCE =
  /<script[^>]{0,80}>\s{0,80}(?:<!--\s{0,80})?(?:\w{1,8}\.){0,2}location(?:\.href|\.replace|\.assign)? ?[=(] ?["']/;
const TOP_BYTES = 8 * 1024;

type Page = Pick<ExtractedPage, "text" | "base" | "refresh"> & { encoding?: string };

export const NO_BEHAVIOUR: PageBehaviour = { rendering: null, forwards: [], encoding: "UTF-8" };

export function behaviourOf(page: Page, bytes: Uint8Array, { url, contentType = "" }: ExtractOptions): PageBehaviour {
  const { encoding = NO_BEHAVIOUR.encoding } = page;
  const isShort = page.text.length <= MAX_NOTICE_LENGTH;
  const mayLeaveAtOnce = LEAVES_AT_ONCE.test(latin1(bytes, TOP_BYTES));
  const utf8 = () => toUtf8(bytes.subarray(0, SCANNED_BYTES), contentType).utf8;
  const maxTextLength = mayLeaveAtOnce ? Infinity : MAX_NOTICE_LENGTH;
  const scan = isShort || mayLeaveAtOnce ? scanPage(utf8(), isXhtml(contentType), maxTextLength) : null;
  const byScript = scan && forwardByScript(scan, page.base);
  const forwards = [page.refresh, byScript].filter((one) => one !== null);
  if (scan && isShell(page.text.length, scan)) return { rendering: "required", forwards, encoding };

  const byFrame = scan && forwardByFrame(scan, page.base);
  if (byFrame) forwards.push(byFrame);
  const isTiny = scan !== null && scan.textLength <= MAX_TEXT_TO_RUN_REDIRECT;
  const mayRedirect = isTiny && (byScript ? byScript.target === null : mayHideRedirect(scan, page.text));
  const mayShowRoute = hasRoute(url) && /<script/i.test(utf8().toString("latin1"));
  return { rendering: mayRedirect || mayShowRoute ? "useful" : null, forwards, encoding };
}

/** Whether the page may redirect in a way that tracing its inline scripts cannot show. */
function mayHideRedirect({ inlineScripts, onload, hasExternalScript }: PageScan, text: string): boolean {
  const clicksLink = [...inlineScripts, onload].some((script) => script.includes(".click()"));
  return clicksLink || (hasExternalScript && SAYS_MOVED.test(text));
}

/** The target is given only if the scripts have one way to go, and nothing else to do first. */
function forwardByScript(scan: PageScan, base: string): Forward | null {
  const scripts = [...scan.inlineScripts, scan.onload].filter(({ length }) => length <= MAX_TRACED_LENGTH);
  const navigating = scripts.filter((script) => NAVIGATES.test(script));
  if (navigating.length === 0) return null;
  const tracer = new ScriptTracer(new ComputeBudget());
  try {
    for (const script of scripts) tracer.read(script);
  } catch (error) {
    if (error instanceof TooComplexError) return null;
    throw error;
  }
  const usesCookies = navigating.some((script) => script.includes("document.cookie"));
  const [first, ...others] = tracer.redirects;
  if (!first) return usesCookies ? { by: "script", seconds: 0, target: null } : null;

  const isCertain =
    first.condition === "" &&
    !first.target.includes(UNKNOWN_PART) &&
    others.every(({ target }) => target === first.target) &&
    !navigating.some((script) => tracer.branching.has(script)) &&
    !usesCookies &&
    // An app's page may hold a redirect for emergencies, which only looks certain.
    !(scan.hasExternalScript && scan.hasEmptyMount);
  return {
    by: "script",
    seconds: finiteSeconds(first.seconds),
    target: isCertain ? normalizePageUrl(first.target, base) : null,
  };
}

function forwardByFrame({ frames, mediaCount, textLength }: PageScan, base: string): Forward | null {
  const [target, ...others] = frames.flatMap((src) => normalizePageUrl(src, base) ?? []);
  const isAlone = others.length === 0 && mediaCount === frames.length && textLength === 0;
  return target && isAlone ? { by: "frame", seconds: 0, target } : null;
}
