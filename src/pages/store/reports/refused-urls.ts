import { required, type Tx } from "../../../db/sql.ts";
import type { RefusedUrl, RuleKind } from "../../records.ts";
import { type ListedUrl, listedOfSite } from "../outside/outside-lists.ts";
import { urlsWithIds } from "../urls/url-rows.ts";

/** One call reads at most this many of the site's URLs. */
const MAX_URLS_SCANNED = 100_000;

export interface RefusedUrls {
  urls: RefusedUrl[];
  /** The `after` for the next call, or null at the end. It may be set even if `urls` is empty. */
  next: number | null;
}

/** Lists a site's URLs that have this reason code, or any reason code if `reason` is null. */
export async function refusedUrlsAfter(
  tx: Tx,
  siteId: number,
  reason: string | null,
  after: number,
  limit: number,
): Promise<RefusedUrls> {
  const last = await tx.get<{ id: number }>`
    SELECT id FROM urls WHERE site_id = ${siteId} AND id > ${after} ORDER BY id LIMIT 1 OFFSET ${MAX_URLS_SCANNED}`;
  const lastId = last?.id ?? Number.MAX_SAFE_INTEGER;
  const rows = await tx.all<RefusedUrl & { id: number }>`
    SELECT id, url, state, reason, detail, (SELECT url FROM urls WHERE id = u.found_on) AS found_on FROM urls u
    WHERE id > ${after} AND id <= ${lastId} AND site_id = ${siteId} AND kind = 'page' AND reason = coalesce(${reason}, reason)
    ORDER BY id LIMIT ${limit + 1}`;
  if (reason === null || reason === "out-of-scope") {
    for (const row of await outsideUrlsAfter(tx, siteId, after, limit + 1)) if (row.id <= lastId) rows.push(row);
    rows.sort((a, b) => a.id - b.id);
  }
  const next = rows.length > limit ? required(rows[limit - 1]).id : (last?.id ?? null);
  return { urls: rows.slice(0, limit).map(({ id: _, ...url }) => url), next };
}

async function outsideUrlsAfter(
  tx: Tx,
  siteId: number,
  after: number,
  limit: number,
): Promise<(RefusedUrl & { id: number })[]> {
  let listed: ListedUrl[] = [];
  for await (const some of listedOfSite(tx, siteId, after)) {
    listed = listed.concat(some).slice(0, limit);
    if (listed.length === limit) break;
  }
  const pages = await urlsWithIds(tx, [...new Set(listed.map(({ list }) => list.foundOn))]);
  const refusal = { state: "skipped", reason: "out-of-scope", detail: null } as const;
  return listed.map(({ id, url, list }) => ({ id, url, ...refusal, foundOn: pages.get(list.foundOn) ?? null }));
}

/** Lists the URLs that one of a site's learnt rules refuses. A site on several hosts may have learnt it on each. */
export async function ruleUrlsAfter(
  tx: Tx,
  siteId: number,
  { kind, pattern }: { kind: RuleKind; pattern: string },
  after: number,
  limit: number,
): Promise<RefusedUrls> {
  const rows = await tx.all<RefusedUrl & { id: number }>`
    SELECT id, url, state, reason, detail, (SELECT url FROM urls WHERE id = u.found_on) AS found_on FROM urls u
    WHERE id IN (
      SELECT url_id FROM rule_urls WHERE url_id > ${after} AND rule_id IN (
        SELECT r.id FROM queues q JOIN learnt_rules r ON r.queue_id = q.id
        WHERE q.site_id = ${siteId} AND r.kind = ${kind} AND r.pattern = ${pattern} AND r.is_undone = 0)
      ORDER BY url_id LIMIT ${limit + 1})
    ORDER BY id`;
  // One that has been queued to test the rule has no reason meanwhile.
  const urls = rows.slice(0, limit).flatMap(({ id: _, ...url }) => (url.reason === null ? [] : url));
  return { urls, next: rows.length > limit ? required(rows[limit - 1]).id : null };
}
