import { LIMITS } from "../../../core/limits.ts";
import type { Refusal } from "../../../core/reasons.ts";
import { directoryOf, pathOf } from "../../../core/url.ts";
import type { PageReading } from "../../../parse/readings.ts";
import { deepensDuplicatePath } from "../../policy/duplicates.ts";
import { backingFrom } from "../../policy/junk/guards.ts";
import { isDeclaredReal } from "../../policy/junk/real-pages.ts";
import type { Settlement } from "../settle/settlement.ts";
import { followErrorPageLinks } from "./error-page-links.ts";
import type { UrlRow } from "./url-rows.ts";

interface PageContext {
  /** The page that this one duplicates. */
  original: UrlRow | null;
  refusal: Refusal | null;
  /** It was in the index already, with the same content. */
  isUnchanged?: boolean;
}

type LinkCheck = (link: string) => Refusal | undefined;

/** Passes a page's links to the frontier. */
export async function followLinks(
  settlement: Settlement,
  row: UrlRow,
  page: PageReading,
  { original, refusal, isUnchanged = false }: PageContext,
): Promise<void> {
  if (page.excessLinks) settlement.excessLinks.set(row.id, page.excessLinks);
  if (refusal?.reason === "soft-404") return followErrorPageLinks(settlement, row, page, refusal);

  const settings = settlement.sites.get(row.siteId)?.settings ?? {};
  const withoutSessionId = await settlement.guards.rewriterFor(row, settings);
  const isSessionCopy = row.state !== "indexed" && withoutSessionId(row.url) !== null;
  const pathTrapRefusal = original && (await pathTrapCheck(settlement, row, original));
  const { id: foundOn, siteId } = row;
  const depth = row.depth + 1;
  const backing = backingFrom(settlement.guards.noveltyOf(row), row.depth);
  // The guards remember only recent text, so on a revisit even an empty calendar page may look new.
  const isFromUnchangedPage = isUnchanged && row.depth > 0;
  const fromThisPage = { kind: "page", foundOn, siteId, depth, hops: 0, backing } as const;
  const discoverLinks = (links: string[], via: "link" | "canonical", nofollow: boolean): string[] => {
    const found = { ...fromThisPage, via, nofollow, isFromUnchangedPage };
    let allowed: string[] = [];
    const addAllowed = () => allowed.length > 0 && settlement.addDiscovered({ ...found, urls: allowed });
    const refuse = (url: string, refusal: Refusal) => {
      // URLs get their ids in the order of the page.
      addAllowed();
      allowed = [];
      settlement.addDiscovered({ ...found, url, refusal });
    };
    const urls = links.map((link) => {
      const rewritten = withoutSessionId(link);
      // The link is stored as it stands too, in case its token turns out to matter.
      if (rewritten && !nofollow && !isSessionCopy) refuse(link, rewritten.refusal);
      const url = rewritten?.url ?? link;
      const refusal = pathTrapRefusal && !isDeclaredReal(url, settings) ? pathTrapRefusal(url) : undefined;
      if (refusal) refuse(url, refusal);
      else allowed.push(url);
      return url;
    });
    addAllowed();
    return urls;
  };

  if (page.links.length > LIMITS.linksPerPage) {
    const detail = `only its first ${LIMITS.linksPerPage} links are followed`;
    if (row.reason === null) settlement.urls.edit(row, { reason: "too-many-links", detail });
    settlement.notices.push(`${row.url} has too many links: ${detail}. List the rest in a sitemap.`);
  }
  const links = discoverLinks(page.links.slice(0, LIMITS.linksPerPage), "link", false);
  discoverLinks(page.nofollowLinks, "link", true);
  for (const { url, detail } of page.signedIn?.unsafeLinks ?? []) {
    const refusal = { reason: "unsafe-link", detail } as const;
    settlement.addDiscovered({ ...fromThisPage, url, via: "link", nofollow: false, refusal });
  }
  if (page.canonical !== null && page.canonical !== row.url)
    links.push(...discoverLinks([page.canonical], "canonical", false));
  settlement.setLinks(row, links);
}

async function pathTrapCheck({ urls, guards }: Settlement, duplicate: UrlRow, original: UrlRow): Promise<LinkCheck> {
  const [referrer] = duplicate.foundOn === null ? [] : await urls.load([duplicate.foundOn]);
  const earlierDuplicate = referrer?.reason === "duplicate" && referrer.targetId === original.id ? referrer.url : null;
  const pattern = `${pathOf(directoryOf(original.url))}**`;
  const rule = { kind: "trap-path", pattern, evidence: `the paths below ${original.url} repeat that page` } as const;
  return (link) =>
    deepensDuplicatePath(link, duplicate.url, original.url, earlierDuplicate)
      ? guards.refuseLink(duplicate, link, rule)
      : undefined;
}
