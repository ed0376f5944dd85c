import { originOf } from "../core/url.ts";
import type { Outcome, PageReading, Refusal, Task } from "../core/work.ts";
import type { ResponseHeaders } from "../net/network.ts";
import { canonicalFromLinkHeader, parseRobotsHeader, type RobotsDirectives } from "../parse/directives.ts";
import { ANY_NUMBER, declaresNotFound, isErrorPage, isWorded, placesToProbe } from "../policy/soft-404.ts";
import { contentTypeOf, isHtml } from "./documents.ts";
import type { Prober } from "./prober.ts";
import type { Visitor } from "./visitor.ts";

/** With more text than this, a page that refreshes to another is worth keeping too. */
const LONGEST_REDIRECT_NOTICE = 500;

/** Reads a page, and decides whether it is fit for the index. */
export async function judgePage(
  { visitor, prober }: { visitor: Visitor; prober: Prober },
  task: Task,
  headers: ResponseHeaders,
  bytes: Uint8Array,
): Promise<Outcome> {
  const { url } = task;
  if (!isHtml(headers, bytes)) return { type: "skipped", reason: "content-type", detail: "no type, and not HTML" };
  const { readers, agent } = visitor.context;
  const read = await readers.read({ as: "page", bytes, url, contentType: contentTypeOf(headers), agent: agent.token });
  if (!read.ok) return { type: "failed", reason: read.reason, detail: read.detail };

  const page = read.value;
  if (page.refresh !== null && page.refresh !== url) {
    const isNotice = page.textLength <= LONGEST_REDIRECT_NOTICE;
    if (isNotice)
      return {
        type: "redirect",
        target: page.refresh,
        permanent: true,
        hasCookies: visitor.hasCookiesFor(page.refresh),
      };
    page.links.push(page.refresh);
  }
  const directives = robotsHeaderOf(visitor, headers);
  if (directives.nofollow) page.nofollowLinks.push(...page.links.splice(0));
  page.canonical ??= canonicalFromLinkHeader(headers.all("link"), url);

  const refusal = (await softErrorOf(prober, visitor.root, task, page)) ?? refusalOf(page, directives);
  return { type: "page", page, refusal };
}

export function robotsHeaderOf(visitor: Visitor, headers: ResponseHeaders): RobotsDirectives {
  return parseRobotsHeader(headers.all("x-robots-tag"), visitor.context.agent.token);
}

/** The directory that stands for the site on this URL's origin. */
export function homeDirectory(root: string, url: string): string {
  const moved = originOf(url) + root.slice(originOf(root).length);
  return url.startsWith(moved) ? moved : `${originOf(url)}/`;
}

function refusalOf(page: PageReading, header: RobotsDirectives): Refusal | null {
  if (header.noindex || page.noindex)
    return { reason: "noindex", detail: header.noindex ? "X-Robots-Tag" : "robots meta tag" };
  return page.textLength === 0 && !page.title ? { reason: "empty", detail: null } : null;
}

async function softErrorOf(
  prober: Prober,
  root: string,
  { url, depth }: Task,
  page: PageReading,
): Promise<Refusal | null> {
  if (declaresNotFound(url, page)) return { reason: "soft-404", detail: `its title is "${page.title}"` };
  // A seed is what a site shows when it has nothing better, as well as a page in its own right.
  if (depth === 0) return null;
  const home = homeDirectory(root, url);

  for (const place of new Set([home, ...placesToProbe(url, page).filter((place) => place.startsWith(home))])) {
    const errorPage = (await prober.probe(place, { followsUp: true }))?.errorPage;
    // A made-up id may well give a real page: the first record, or the same page if the parameter is ignored.
    if (!errorPage || !(place.endsWith("/") || isWorded(errorPage))) continue;
    if (isErrorPage(url, page, errorPage)) {
      return { reason: "soft-404", detail: `a made-up address in ${place.replace(ANY_NUMBER, "")} gave the same page` };
    }
  }
  return null;
}
