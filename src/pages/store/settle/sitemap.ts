import { isSameDomain } from "../../../core/domain.ts";
import { originOf } from "../../../core/url.ts";
import { required } from "../../../db/sql.ts";
import { together } from "../../../db/together.ts";
import type { ResponseFacts } from "../../../net/response.ts";
import type { SitemapReading } from "../../../parse/readings.ts";
import { homeOriginOf, namedOrigins, type Site, type SiteLookup, sitesBelow } from "../../../sites/index.ts";
import { BACKING } from "../../policy/urls/priority.ts";
import {
  correctedSitemap,
  MAX_DIRECTORIES_TRIED,
  sitemapsOf,
  spellingsOfEntries,
} from "../../policy/urls/sitemap-addresses.ts";
import { noteFullResponse } from "../content/conditional-requests.ts";
import { actOnLastmodHints } from "../signals/hints.ts";
import { saveLastmods } from "../signals/lastmods.ts";
import { truncateUrl, type UrlRow } from "../urls/url-rows.ts";
import type { Settlement } from "./settlement.ts";

export const AS_LISTED = { hops: 0, backing: BACKING.seedOrSitemap, nofollow: false } as const;
/** How the `detail` of an incomplete sitemap begins. Such a sitemap is reported as soon as it is read. */
export const INCOMPLETE = "it breaks off or is too long";

/** A site with a depth limit reads no sitemaps. Depth is counted in links, so a sitemap would bypass the limit. */
export async function discoverSitemaps(settlement: Settlement, siteId: number, announced: string[]): Promise<void> {
  const site = settlement.sites.get(siteId);
  if (!site || announced.length === 0 || site.settings.maxDepth !== undefined) return;
  const { named, guessed } = await findSitemaps(settlement, site, announced);
  const found = { kind: "sitemap", via: "robots", foundOn: null, siteId, depth: 0, ...AS_LISTED } as const;
  for (const url of named) settlement.addDiscovered({ ...found, url });
  for (const url of guessed) settlement.addDiscovered({ ...found, url, backing: BACKING.none });
}

/** For the `<link rel="sitemap">` of a seed's page. Unlike robots.txt, a page may name only one on its own domain. */
export async function discoverLinkedSitemap(
  settlement: Settlement,
  { id: foundOn, siteId, url: page }: UrlRow,
  link: string,
): Promise<void> {
  const site = settlement.sites.get(siteId);
  if (!site || site.settings.maxDepth !== undefined) return;
  const { named } = await findSitemaps(settlement, site, [link]);
  for (const url of named.filter((url) => isSameDomain(url, page)))
    settlement.addDiscovered({ url, kind: "sitemap", via: "link", foundOn, siteId, depth: 0, ...AS_LISTED });
}

async function findSitemaps({ tx, sites }: Settlement, site: Site, announced: string[]) {
  const [named, onOrigin] = await together([
    namedOrigins(tx, announced.map(originOf)),
    sitesBelow(tx, `${originOf(site.root)}/`, MAX_DIRECTORIES_TRIED),
    sites.lookUp(announced),
  ]);
  return sitemapsOf(site, announced, { sites, namedOrigins: named, sitesOnOrigin: onOrigin.length });
}

export async function settleSitemap(
  settlement: Settlement,
  row: UrlRow,
  asWritten: SitemapReading,
  response: ResponseFacts,
): Promise<void> {
  const { sites } = settlement;
  const site = sites.get(row.siteId);
  const { etag, lastModified } = response;
  await noteFullResponse(settlement, row, required(settlement.index.get(row.id)), response);
  settlement.index.edit(row.id, { etag, lastModified, notModifiedRun: 0 });
  settlement.conclude(row, "read");
  if (!site) return;

  await sites.lookUp(spellingsOfEntries(asWritten, row.url, site));
  const reading = correctedSitemap(asWritten, row.url, site, sites);
  const { kind, entries } = reading;
  await sites.lookUp(entries.map(({ url }) => url));
  settlement.afterDiscovery(async (discovered) => {
    const hasHints = kind !== "index" && (await actOnLastmodHints(settlement, row, reading));
    const hasNewDates = await saveLastmods(settlement, row, reading);
    settlement.noteChange(row, hasHints || hasNewDates || entries.some(({ url }) => discovered.has(url)));
  });
  const skipped =
    kind === "index" ? discoverIndexed(settlement, row, site, reading) : discoverListed(settlement, row, site, reading);

  const remarks = reading.truncated ? [`${INCOMPLETE}, so only its first ${entries.length} entries were read`] : [];
  // Skipped entries are only counted, and not stored, as there can be millions. A feed links elsewhere as it pleases.
  if (kind !== "feed" && skipped[0] !== undefined) {
    const share = `${skipped.length} of ${entries.length} entries`;
    remarks.push(`${share} were skipped as outside the site, such as ${truncateUrl(skipped[0])}`);
  }
  const detail = remarks.join("; ") || null;
  settlement.urls.edit(row, { detail });
  if (reading.truncated) settlement.notices.push(`The sitemap ${row.url} is incomplete: ${detail}`);
}

/** Queues the sitemaps of an index. Returns those that it skips. */
function discoverIndexed(settlement: Settlement, row: UrlRow, site: Site, { entries }: SitemapReading): string[] {
  const found = { kind: "sitemap", via: "sitemap", foundOn: row.id, siteId: site.id, depth: row.depth + 1 } as const;
  const skipped: string[] = [];
  for (const { url } of entries) {
    if (isSameDomain(url, row.url) || isSameDomain(url, site.root))
      settlement.addDiscovered({ ...found, ...AS_LISTED, url });
    else skipped.push(url);
  }
  return skipped;
}

/** Queues the pages of a sitemap or feed. Returns those that it skips. */
function discoverListed(settlement: Settlement, row: UrlRow, site: Site, { entries }: SitemapReading): string[] {
  const skipped: string[] = [];
  for (const { url } of entries) {
    const owner = ownerWithinReach(url, site, settlement.sites);
    if (!owner) skipped.push(url);
    else if (owner.settings.maxDepth === undefined)
      settlement.addDiscovered({
        url,
        kind: "page",
        via: "sitemap",
        foundOn: row.id,
        siteId: site.id,
        depth: 1,
        ...AS_LISTED,
      });
  }
  return skipped;
}

/** A sitemap counts only for its own site, and for the other sites on that site's origin. */
function ownerWithinReach(url: string, site: Site, sites: SiteLookup): Site | undefined {
  const owner = sites.ownerOf(url);
  return owner?.id === site.id || [originOf(site.root), homeOriginOf(site)].includes(originOf(url)) ? owner : undefined;
}
