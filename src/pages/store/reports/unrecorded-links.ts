// Explains the links that have no row in `urls`, because there could be no end to them.

import { isoTime } from "../../../core/duration.ts";
import { hash32 } from "../../../core/hash.ts";
import { LIMITS } from "../../../core/limits.ts";
import { withoutKeys } from "../../../core/link-keys.ts";
import type { Refusal } from "../../../core/reasons.ts";
import { hostOf } from "../../../core/url.ts";
import { required, type Tx } from "../../../db/sql.ts";
import type { Site } from "../../../sites/index.ts";
import type { Inspection } from "../../records.ts";
import { decodeIds } from "../importance/link-graph.ts";
import { loadGuards } from "../junk/guard-memory.ts";
import { refusalBy } from "../junk/rule-ledger.ts";
import { findOutsideUrl } from "../outside/outside-lists.ts";
import { findUrls, truncateUrl, type UrlRow, urlsWithIds } from "../urls/url-rows.ts";

export type UnrecordedLink = Pick<Inspection, "found" | "target"> & { refusal: Refusal };

export async function findUnrecordedLink(tx: Tx, url: string, site: Site | undefined): Promise<UnrecordedLink | null> {
  return (
    (await findOutsideLink(tx, url)) ??
    (await findExcessLink(tx, url)) ??
    (site ? findSessionLink(tx, url, site) : null)
  );
}

/** How a URL that has a row was first found. */
export async function discoveryOf(tx: Tx, { id, via, depth }: UrlRow): Promise<Inspection["found"]> {
  const { foundAt, source } = required(
    await tx.get<{ foundAt: number; source: string | null }>`
      SELECT found_at, (SELECT url FROM urls WHERE id = u.found_on) AS source FROM urls u WHERE id = ${id}`,
  );
  return { via, on: source, at: isoTime(foundAt), depth };
}

async function findOutsideLink(tx: Tx, url: string): Promise<UnrecordedLink | null> {
  const outside =
    (await findOutsideUrl(tx, truncateUrl(url))) ?? (await findOutsideUrl(tx, truncateUrl(withoutKeys(url))));
  if (!outside) return null;
  const { via, foundOn, foundAt } = outside.list;
  const on = (await urlsWithIds(tx, [foundOn])).get(foundOn) ?? null;
  const found = { via, on, at: isoTime(foundAt), depth: outside.key.depth };
  return { refusal: { reason: "out-of-scope", detail: null }, found, target: null };
}

/** Looks among the links that came after a page's limit. Few pages have any, and they are kept only as hashes. */
async function findExcessLink(tx: Tx, url: string): Promise<UnrecordedLink | null> {
  const hash = hash32(url) >>> 0;
  const pages = await tx.all<{ id: number; source: string; depth: number; triedAt: number }>`
    SELECT u.id, u.url AS source, u.depth, p.tried_at FROM links l CROSS JOIN urls u CROSS JOIN pages p
    WHERE l.excess_hashes IS NOT NULL AND u.id = l.url_id AND p.url_id = l.url_id ORDER BY l.url_id`;
  for (const { id, source, depth, triedAt } of pages) {
    const links = await tx.get<{
      excessHashes: Uint8Array | null;
    }>`SELECT excess_hashes FROM links WHERE url_id = ${id}`;
    if (!links?.excessHashes || !decodeIds(links.excessHashes).includes(hash)) continue;
    const detail = `only a page's first ${LIMITS.linksPerPage} links are followed; a sitemap can list the rest`;
    const found = { via: "link", on: source, at: isoTime(triedAt), depth: depth + 1 } as const;
    return { refusal: { reason: "link-limit", detail }, found, target: null };
  }
  return null;
}

/** Only a page's latest session ids are stored. A link with any other counts as found where the plain address was. */
async function findSessionLink(tx: Tx, url: string, site: Site): Promise<UnrecordedLink | null> {
  const queue = await tx.get<{ id: number }>`
    SELECT q.id FROM queues q JOIN hosts h ON h.id = q.host_id WHERE q.site_id = ${site.id} AND h.name = ${hostOf(url)}`;
  const rewritten = queue && (await loadGuards(tx, queue.id)).withoutSessionId(url, site.settings);
  const [plain] = rewritten ? await findUrls(tx, [rewritten.url]) : [];
  if (!rewritten || !plain) return null;
  return { refusal: refusalBy(rewritten.rule, plain.url), found: await discoveryOf(tx, plain), target: plain.url };
}
