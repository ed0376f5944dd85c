import { normalizeUrl } from "../../core/url.ts";
import { type Markup, parentOf, sourceOf } from "./markup.ts";
import { type Jump, ScriptReader } from "./script-jumps.ts";
import { GAP } from "./script-values.ts";
import { TooComplexError, type Work } from "./work.ts";

const REFRESH = /^\s*(\d[\d.]*|\.[\d.]*)(?:\s*[;,]\s*|\s+)(?:url\s*=\s*)?["']?([^"']*)/i;
const SCRIPT_TYPE = /^(|module|(text|application)\/(x-)?(java|ecma)script)$/i;
/** Scripts with none of these are not worth parsing. Most of a page's script is data and trackers. */
const MAY_LEAVE =
  /location|eval|Function\(["']|atob|unescape|fromCharCode|refresh|_self|\\[xu]|(window|self|top|this|document)\[/i;
const SMALL_SCRIPT = 2000;
const MOST_DEPARTURES = 500;

/** A way in which a page sends its visitor on, with a normalised target. */
export interface Departure extends Jump {
  by: "a header" | "a meta refresh" | "a script";
}

export const AT_ONCE = { condition: "", seconds: 0, isDisguised: false };

export function departuresOf({ elements, base }: Markup, work: Work): Departure[] {
  const reader = new ScriptReader(work);
  const found: Departure[] = [];
  const addRefresh = (content: string, circumstances: Omit<Jump, "target">) => {
    const [, seconds, target] = REFRESH.exec(content.slice(0, 4096)) ?? [];
    if (target)
      found.push({ ...circumstances, by: "a meta refresh", target, seconds: Number.parseFloat(seconds ?? "") || 0 });
  };
  for (const element of elements) {
    const { name, attribs } = element;
    if (
      name === "meta" &&
      attribs["http-equiv"]?.toLowerCase() === "refresh" &&
      parentOf(element)?.name !== "noscript"
    ) {
      addRefresh(attribs.content ?? "", AT_ONCE);
    }
    const isScript = name === "script" && !attribs.src && SCRIPT_TYPE.test(attribs.type?.trim() ?? "");
    const source = isScript ? sourceOf(element) : attribs.onload;
    if (source && (source.length < SMALL_SCRIPT || MAY_LEAVE.test(source))) reader.read(source);
  }
  for (const { html, ...circumstances } of reader.written.slice()) {
    const content = /http-equiv=["']?refresh[^<>]{0,20}content=["']([^<>]*)/i.exec(html)?.[1];
    if (content) addRefresh(content, circumstances);
    const script = /<script[^<>]*>(.*)/is.exec(html)?.[1]?.split(/<\/script/i)[0];
    if (script) reader.read(script, { ...circumstances, isDisguised: true, depth: 1 });
  }
  if (found.length + reader.jumps.length > MOST_DEPARTURES)
    throw new TooComplexError(`it has more than ${MOST_DEPARTURES} redirects`);
  return [...found, ...reader.jumps.map((jump) => ({ ...jump, by: "a script" as const }))].flatMap((departure) => {
    const target = knownPartOf(departure.target, base);
    return target ? { ...departure, target } : [];
  });
}

/** An address is of use as long as its host is whole. */
function knownPartOf(target: string, base: string): string | null {
  const [known = "", ...rest] = target.split(GAP);
  return rest.length === 0 || /^(https?:)?\/\/[^/?#]+[/?#]/i.test(known) ? normalizeUrl(known, base) : null;
}
