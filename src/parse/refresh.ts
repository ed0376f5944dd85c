/** What a `Refresh` header or a `<meta http-equiv=refresh>` asks for. */
export interface Refresh {
  seconds: number;
  /** As written. Empty if the page only reloads itself. */
  href: string;
}

const DELAY = /^\s*(?=[\d.])(\d*)[\d.]*(?:$|(?=[\s;,])\s*[;,]?\s*)/;
const URL_LABEL = /^url\s*=\s*/i;

/** Hundreds of digits read as Infinity, which JSON would store as null, and null would pass for no delay. */
export function finiteSeconds(seconds: number): number {
  return Math.min(seconds, Number.MAX_SAFE_INTEGER);
}

/** Follows the HTML Standard's "shared declarative refresh steps". Null for a value that browsers ignore. */
export function parseRefresh(value: string): Refresh | null {
  const delay = DELAY.exec(value);
  if (!delay) return null;
  const rest = value.slice(delay[0].length).replace(URL_LABEL, "");
  const [quote] = rest;
  const href = quote === '"' || quote === "'" ? (rest.split(quote, 2)[1] ?? "") : rest;
  return { seconds: finiteSeconds(Number(delay[1])), href: href.trim() };
}
