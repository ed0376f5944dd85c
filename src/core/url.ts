import { getOrAdd } from "./collections.ts";

/** Parameters that tell analytics where a visitor came from, and never choose the page. */
const TRACKING_NAMES = [
  "utm_\\w+|gclid|gclsrc|dclid|gbraid|wbraid|gad_source|gad_campaignid|srsltid|_ga|_gl",
  "fbclid|igshid|msclkid|yclid|ysclid|twclid|ttclid|li_fat_id",
  "mc_cid|mc_eid|mkt_tok|_hsenc|_hsmi|__hstc|__hssc|__hsfp|(?:pk|mtm)_(?:campaign|source|medium|kwd|keyword)",
].join("|");
const SESSION_NAMES = "phpsessid|jsessionid|aspsessionid[a-z]*|oscsid|zenid|cftoken";
const NOISE_PARAMETER = new RegExp(`^(?:${TRACKING_NAMES}|${SESSION_NAMES})(?:=|$)`, "i");

// These names also label stories and conference talks, so the value has to look random as well.
// PHP's shortest usual token has 26 characters; numbers, slugs, UUIDs and MongoDB ids do not qualify.
const LIKELY_SESSION_PARAMETER = /^(?:sid|sess_?id|session(?:[_-]?id)?)=(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{26,2048}$/i;

/** Few queries have either kind of parameter, and this is far quicker than taking them apart. */
const MAY_HAVE_NOISE = new RegExp(`(?:^|[&;])(?:${TRACKING_NAMES}|${SESSION_NAMES}|sid|sess)`, "i");

/** `CFID` is part of a ColdFusion session id only when `CFTOKEN` is there too. */
const COLD_FUSION_TOKEN = /(?:^|[&;])cftoken=/i;

const PATH_PARAMETER_SESSION = /;(?:jsessionid|phpsessid)=[^;/]*/gi;
const ASP_NET_SESSION_SEGMENT = /\/\((?:[AFX]\([\w-]+\))*S\([a-z\d]{24}\)(?:[AFX]\([\w-]+\))*\)(?=\/)/gi;

/** Without one of these characters, what the URL parser returns is already normal. */
const NEEDS_MORE_THAN_PARSING = /[%?;(@]/;
const UNRESERVED = /[\w.~-]/;
const ENDS_IN_STRAY_PERCENT = /%[\da-f]?$/i;

const ROUTE_START = /^#[/!]/;
const ROOT_ROUTE = /^!?\/?$/;

/** Twice what DNS allows, which leaves room for escapes and a port. */
const MAX_HOST_LENGTH = 512;
const AUTHORITY = /^[\0- ]*(?:[a-z][a-z\d+.-]*:|[/\\]{2})[/\\]*([^/\\?#]*)/i;

/**
 * `URL.parse` for untrusted text. Parsing takes time quadratic in the host name's length (20 s for 2 MB), so this
 * limits it.
 */
export function parseUrl(url: string, base?: string): URL | null {
  if (url.length > MAX_HOST_LENGTH) {
    const authority = AUTHORITY.exec(url.replace(/[\t\n\r]/g, ""))?.[1] ?? "";
    if (authority.length - authority.lastIndexOf("@") - 1 > MAX_HOST_LENGTH) return null;
  }
  return URL.parse(url, base);
}

/**
 * The one spelling under which a web address is stored, or null if `url` is not an HTTP(S) address.
 * Drops the fragment, credentials, tracking parameters and session ids. Whatever a server might
 * tell apart stays: the order of parameters, doubled and trailing slashes, the case of the path.
 *
 * Stored URLs and their keys are in this spelling, so a change to it needs a migration.
 */
export function normalizeUrl(url: string, base?: string): string | null {
  const parsed = parseUrl(url, base);
  if (parsed === null) return null;
  const href = before("#", parsed.href);
  if (!href.startsWith("https:") && !href.startsWith("http:")) return null;
  if (!NEEDS_MORE_THAN_PARSING.test(href)) return href;

  const { origin, pathname, search } = parsed;
  return origin + cleanPath(normalizeEscapes(pathname), origin) + normalizeSearch(search);
}

/** Normalises a query as the URL parser gives it, with its "?". Empty if nothing is left. */
export function normalizeSearch(search: string): string {
  const query = cleanQuery(normalizeEscapes(search.slice(1)));
  return query === "" ? "" : `?${query}`;
}

/**
 * Like `normalizeUrl`, but keeps a route: a fragment such as `#/guide` or `#!/guide`, by which a script chooses the page
 * to show. A route is never sent to the server.
 */
export function normalizePageUrl(url: string, base?: string): string | null {
  const document = normalizeUrl(url, base);
  return document && withRouteOf(url, document);
}

/** A normalised URL with the route of `href`, if that has one. `#/` is no route, since it names the root page. */
export function withRouteOf(href: string, normalizedUrl: string): string {
  const start = href.indexOf("#");
  if (start < 0 || !ROUTE_START.test(href.slice(start, start + 2))) return normalizedUrl;
  const fragment = new URL(`x:${href.slice(start)}`).hash;
  // A second "#" names a place in the route's page.
  const route = normalizeEscapes(before("#", fragment.slice(1)));
  const path = before("?", route);
  const query = cleanQuery(route.slice(path.length + 1));
  if (query !== "") return `${normalizedUrl}#${path}?${query}`;
  return ROOT_ROUTE.test(path) ? normalizedUrl : `${normalizedUrl}#${path}`;
}

export function hasRoute(normalizedUrl: string): boolean {
  return normalizedUrl.includes("#");
}

/** The address of the document that the server sends for a page. */
export function withoutRoute(normalizedUrl: string): string {
  return before("#", normalizedUrl);
}

/** What all the routes of this page's document start with, such as `https://example.com/#/`. Null if it has no route. */
export function routeRootOf(normalizedUrl: string): string | null {
  return /^[^#]*#!?\/?/.exec(normalizedUrl)?.[0] ?? null;
}

/** The host name of a normalised URL, with its port unless that is the scheme's default. */
export function hostOf(normalizedUrl: string): string {
  const start = normalizedUrl.indexOf("/") + 2;
  return normalizedUrl.slice(start, normalizedUrl.indexOf("/", start));
}

/** `startsWith`, in under a third of the time for a prefix as long as an origin. For code that runs on every link. */
export function hasPrefix(url: string, prefix: string): boolean {
  return url.indexOf(prefix) === 0;
}

/** Groups normalised URLs by `hostOf`. It is quickest if those of one host come together, as a page's links do. */
export function groupByHost(urls: Iterable<string>): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  let root: string | undefined;
  let group: string[] = [];
  for (const url of urls) {
    if (root === undefined || !hasPrefix(url, root)) {
      root = url.slice(0, url.indexOf("/", "https://".length) + 1) || undefined;
      group = getOrAdd(groups, hostOf(url), () => []);
    }
    group.push(url);
  }
  return groups;
}

/** The scheme and host of a normalised URL, with no trailing slash. */
export function originOf(normalizedUrl: string): string {
  return normalizedUrl.slice(0, normalizedUrl.indexOf("/", "https://".length));
}

/** A normalised URL up to the last slash of its path. */
export function directoryOf(url: string): string {
  const path = before("?", withoutRoute(url));
  return path.slice(0, path.lastIndexOf("/") + 1);
}

/** The path, query and route of a normalised URL. */
export function pathOf(url: string): string {
  return url.slice(url.indexOf("/", "https://".length));
}

/** Decodes percent escapes, for reading and comparing words. If any is malformed, the text is returned unchanged. */
export function decodeEscapes(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** RFC 3986 section 6.2.2: decodes escaped unreserved characters and puts the other escapes in upper case. */
export function normalizeEscapes(text: string): string {
  if (!text.includes("%")) return text;
  return text.replace(/%[\da-f]{2}/gi, (escaped, at: number) => {
    const character = String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
    // Decoding the end of "%4%31" would give "%41", an escape that was never there.
    const decodable = UNRESERVED.test(character) && !ENDS_IN_STRAY_PERCENT.test(text.slice(Math.max(0, at - 2), at));
    return decodable ? character : escaped.toUpperCase();
  });
}

function cleanPath(path: string, origin: string): string {
  const cleaned = path.replace(PATH_PARAMETER_SESSION, "").replace(ASP_NET_SESSION_SEGMENT, "");
  // "/..;jsessionid=1" leaves a dot segment behind, which the parser has yet to resolve.
  return cleaned === path ? path : new URL(origin + cleaned).pathname;
}

function cleanQuery(query: string): string {
  if (!MAY_HAVE_NOISE.test(query)) return query;
  const isColdFusion = COLD_FUSION_TOKEN.test(query);
  const isNoise = (pair: string) =>
    NOISE_PARAMETER.test(pair) || LIKELY_SESSION_PARAMETER.test(pair) || (isColdFusion && /^cfid=/i.test(pair));
  const kept: string[] = [];
  for (const parameter of query.split("&")) {
    // Some forums separate with semicolons: "PHPSESSID=…;topic=5" must keep its topic.
    const pairs = (parameter.includes(";") ? parameter.split(/;(?=[\w-]+=)/) : [parameter]).filter(
      (pair) => !isNoise(pair),
    );
    if (pairs.length > 0) kept.push(pairs.join(";"));
  }
  return kept.join("&");
}

function before(separator: string, text: string): string {
  const at = text.indexOf(separator);
  return at === -1 ? text : text.slice(0, at);
}
