// The `site_links` table: one link from each site to each outside host, for the spam gate and for changes of scope.

import { getOrAdd } from "../../../core/collections.ts";
import { domainOf, domainOfUrl } from "../../../core/domain.ts";
import { LIMITS } from "../../../core/limits.ts";
import { groupByHost, hasPrefix, originOf } from "../../../core/url.ts";
import { required, type Tx } from "../../../db/sql.ts";
import type { UrlBatch } from "../urls/url-batch.ts";

export interface SiteLink {
  host: string;
  domain: string;
  url: string;
}

const MAX_PER_PAGE = { hosts: 500, hostsOfADomain: 3 };

/**
 * Replaces the rows that came from these pages. If several pages link to a host, the row belongs to the first. It is
 * lost if that page drops the link, until another of them is parsed.
 */
export async function saveSiteLinks(tx: Tx, urls: UrlBatch, links: Map<number, string[]>): Promise<void> {
  if (links.size === 0) return;
  const rows = new Map<string, SiteLink & { siteId: number; foundOn: number }>();
  for (const [foundOn, targets] of links) {
    const { url, siteId } = required(urls.withId(foundOn));
    for (const link of outsideLinks(url, targets))
      getOrAdd(rows, `${siteId} ${link.host}`, () => ({ ...link, siteId, foundOn }));
  }
  await tx.run`DELETE FROM site_links WHERE found_on IN ${[...links.keys()]}`;
  // Insert in sorted order, so that two workers adding the same rows cannot deadlock.
  await tx.insert(
    "site_links",
    [...rows.keys()].sort().map((key) => required(rows.get(key))),
    "ON CONFLICT DO NOTHING",
  );
}

/** The first link to each host on another domain. */
export function outsideLinks(from: string, targets: string[]): SiteLink[] {
  const inside = `${originOf(from)}/`;
  const outside = targets.filter((url) => !hasPrefix(url, inside) && url.length <= LIMITS.urlLength);
  if (outside.length === 0) return [];
  const hostsOf = new Map([[domainOfUrl(from), Number.POSITIVE_INFINITY]]);
  const links = new Map<string, SiteLink>();
  for (const [host, [url = ""]] of groupByHost(outside)) {
    const domain = domainOf(host);
    hostsOf.set(domain, (hostsOf.get(domain) ?? 0) + 1);
    if ((hostsOf.get(domain) ?? 0) <= MAX_PER_PAGE.hostsOfADomain) links.set(host, { host, domain, url });
    if (links.size === MAX_PER_PAGE.hosts) break;
  }
  return [...links.values()];
}
