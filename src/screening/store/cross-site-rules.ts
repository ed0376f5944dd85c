// Gathers the evidence for the rules that need more than a site's own pages: `block-list`, `duplicate-site`,
// `bad-neighbourhood`, and `automated-queries` and `unverified`, which concern the submitter.

import { groupBy } from "../../core/collections.ts";
import { domainOfUrl } from "../../core/domain.ts";
import { DAY } from "../../core/duration.ts";
import { hostOf, originOf } from "../../core/url.ts";
import type { Tx } from "../../db/sql.ts";
import { together } from "../../db/together.ts";
import { outsideLinks, type SiteLink } from "../../pages/index.ts";
import { blocksOn, lookUpSites, sitesBelow } from "../../sites/index.ts";
import { badNeighbourhood, type Neighbour } from "../policy/rules/bad-neighbourhood.ts";
import { type CandidateOriginal, duplicateSite } from "../policy/rules/duplicate-site.ts";
import { VOTES_TO_BE_TRUSTED } from "../policy/trust.ts";
import type { Finding, SampleAnalysis } from "../records.ts";
import { likelyOriginals } from "./fingerprints.ts";
import type { ScreeningRow } from "./rows.ts";

export const FLOOD_REMEMBERED_MS = DAY;

export async function crossSiteFindings(tx: Tx, row: ScreeningRow, { pages }: SampleAnalysis): Promise<Finding[]> {
  const url = pages[0]?.url ?? row.url;
  const findings = await together([
    blockListFindings(tx, url),
    duplicateSiteFindings(tx, pages),
    badNeighbourhoodFindings(tx, url, row.siteId, pages),
    row.siteId === null ? submitterFindings(tx, row) : [],
  ]);
  return findings.flat();
}

export async function blockListFindings(tx: Tx, url: string): Promise<Finding[]> {
  const { name, list } = (await blocksOn(tx, [hostOf(url)])).get(hostOf(url)) ?? {};
  return list
    ? [{ rule: "block-list", verdict: "reject", url, evidence: `The block list "${list}" names ${name}` }]
    : [];
}

async function duplicateSiteFindings(tx: Tx, all: SampleAnalysis["pages"]): Promise<Finding[]> {
  const pages = all.flatMap(({ url, fingerprint }) => (fingerprint ? { url, fingerprint } : []));
  const candidates = new Map<string, CandidateOriginal>();
  for (const [host, ofHost] of groupBy(pages, ({ url }) => hostOf(url))) {
    const fingerprints = ofHost.map(({ fingerprint }) => fingerprint);
    for (const original of await likelyOriginals(tx, host, fingerprints)) candidates.set(original.url, original);
  }
  return duplicateSite(pages, [...candidates.values()]);
}

export async function badNeighbourhoodFindings(
  tx: Tx,
  url: string,
  siteId: number | null,
  pages: SampleAnalysis["pages"],
): Promise<Finding[]> {
  const links = [
    ...pages.flatMap((page) => outsideLinks(page.url, page.links).map((link) => ({ ...link, foundOn: page.url }))),
    ...(siteId === null ? [] : await siteLinksOf(tx, [siteId])),
  ];
  const sites = await lookUpSites(tx, [url, ...links.map((link) => link.url)]);
  const blocks = await blocksOn(
    tx,
    links.map(({ host }) => host),
  );
  const crawled = await tx.all<{ id: number; distrust: number }>`
    SELECT id, distrust FROM sites WHERE id IN ${links.flatMap((link) => sites.ownerOf(link.url)?.id ?? [])} AND distrust > 0`;
  const neighbours = new Map<string, Neighbour & { foundOn: string }>();
  for (const { host, domain, url, foundOn } of links) {
    const owner = sites.ownerOf(url);
    const isKnownSpam = blocks.get(host)?.taints === 1 && owner?.source !== "operator";
    const distrust = isKnownSpam ? 1 : (crawled.find(({ id }) => id === owner?.id)?.distrust ?? 0);
    if (distrust > (neighbours.get(domain)?.distrust ?? -1)) neighbours.set(domain, { domain, distrust, foundOn });
  }
  if ([...neighbours.values()].every(({ distrust }) => distrust === 0)) return [];
  return badNeighbourhood(
    [...neighbours.values()],
    sites.ownerOf(url)?.source === "operator" || (await hasEnoughVotes(tx, url)),
  );
}

async function hasEnoughVotes(tx: Tx, url: string): Promise<boolean> {
  const voters = await tx.all<{ source: string }>`
    SELECT DISTINCT s.id, s.source FROM site_links l JOIN sites s ON s.id = l.site_id
    WHERE l.domain = ${domainOfUrl(url)} AND s.state <> 'removed' AND (s.source = 'operator' OR s.is_trusted = 1)
    LIMIT ${VOTES_TO_BE_TRUSTED}`;
  return voters.length >= VOTES_TO_BE_TRUSTED || voters.some(({ source }) => source === "operator");
}

/**
 * Findings about who submitted the site: a client that flooded the form, or one that skipped the picture
 * challenge. One submitter who did neither clears both. It also holds a submission for a host of which the
 * operator crawls only a part.
 */
async function submitterFindings(tx: Tx, { id, url, name, source }: ScreeningRow): Promise<Finding[]> {
  if (source !== "submission") return [];
  const submissions = await tx.all<{ isUnverified: number; flood: string | null }>`
    SELECT s.is_unverified, f.evidence AS flood FROM submissions s
    LEFT JOIN floods f ON f.client = s.client AND f.at > ${tx.now - FLOOD_REMEMBERED_MS} WHERE s.screening_id = ${id}`;
  const toReview = (rule: Finding["rule"], evidence: string): Finding => ({ rule, verdict: "review", url, evidence });
  const findings = submissions.map(({ isUnverified, flood }) => {
    if (flood !== null) return toReview("automated-queries", flood);
    return isUnverified ? toReview("unverified", "Whoever submitted it could not read the picture.") : null;
  });
  const [own] = name === null ? [] : await sitesBelow(tx, `${originOf(url)}/`, 1);
  return [
    ...(findings[0] && !findings.includes(null) ? [findings[0]] : []),
    ...(own ? [toReview("operator", `Of this host, only ${own.root} has been chosen for crawling.`)] : []),
  ];
}

/**
 * These sites' links to other domains, which carry trust and distrust. Links from pages that are gone are left out, and
 * those marked nofollow, ugc or sponsored are never stored.
 */
function siteLinksOf(tx: Tx, siteIds: number[]): Promise<(SiteLink & { siteId: number; foundOn: string })[]> {
  return tx.all`
    SELECT l.site_id, l.host, l.domain, l.url, u.url AS found_on FROM site_links l JOIN urls u ON u.id = l.found_on
    WHERE l.site_id IN ${siteIds} AND u.state <> 'failed' ORDER BY l.site_id, l.host`;
}
