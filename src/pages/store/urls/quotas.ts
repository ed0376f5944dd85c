// A site that came through the spam gate has a quota of URLs. A URL is charged when it is queued and not when it is
// fetched. Otherwise a thousand subdomains could all start before the first was counted.

import { getOrAdd } from "../../../core/collections.ts";
import type { Reason, Refusal } from "../../../core/reasons.ts";
import { hostOf } from "../../../core/url.ts";
import { required, type Tx } from "../../../db/sql.ts";
import { together } from "../../../db/together.ts";
import { blocksOn, type Site } from "../../../sites/index.ts";
import { REVERSIBLE_REFUSALS } from "../../policy/urls/admission.ts";
import { UrlBatch } from "./url-batch.ts";
import { READY_BY_PRIORITY, URL_COLUMNS, type UrlRow } from "./url-rows.ts";

/** Refusals that cost no request. */
const UNCHARGED_REFUSALS: Reason[] = [
  ...REVERSIBLE_REFUSALS,
  "url-too-long",
  "nofollow",
  "error-page-link",
  "unsafe-link",
  "file-type",
  "trap-path",
  "trap-pattern",
  "wasteful-pattern",
  "session-id",
];
/** Each additional host costs requests for its robots.txt, its sitemap and a soft 404 probe. */
const COST_PER_EXTRA_HOST = 3;
const QUOTA_PER_SITEMAP = 20;
const ADMIT_BATCH_SIZE = 5000;

interface RemainingQuota {
  page: number;
  sitemap: number;
  hosts: Set<string>;
}

/** Tracks each site's remaining quota within one transaction. */
export class Quotas {
  readonly #tx: Tx;
  readonly #remainingBySite = new Map<number, Promise<RemainingQuota>>();
  readonly #blocked = new Map<string, Promise<boolean>>();

  constructor(tx: Tx) {
    this.#tx = tx;
  }

  /** Charges a site for a URL and returns null, or returns the refusal. */
  async charge({ id }: Pick<Site, "id">, { url, kind }: Pick<UrlRow, "url" | "kind">): Promise<Refusal | null> {
    const remaining = await getOrAdd(this.#remainingBySite, id, () => remainingQuotaOf(this.#tx, id));
    const host = hostOf(url);
    const account = kind === "sitemap" ? kind : "page";
    const isExtraHost = account === "page" && remaining.hosts.size > 0 && !remaining.hosts.has(host);
    const cost = isExtraHost ? 1 + COST_PER_EXTRA_HOST : 1;
    if (remaining[account] < cost) return { reason: "quota", detail: null };
    if (await getOrAdd(this.#blocked, host, async () => (await blocksOn(this.#tx, [host])).has(host)))
      return { reason: "rejected", detail: null };
    remaining[account] -= cost;
    remaining.hosts.add(host);
    return null;
  }
}

/**
 * Queues the highest-priority URLs that were over the site's quota, as far as the quota now allows. Returns how many.
 */
export async function queueWithinQuota(tx: Tx, siteId: number): Promise<number> {
  if ((await remainingQuotaOf(tx, siteId)).page <= 0) return 0;
  const rows = await tx.all<UrlRow>`
    SELECT ${URL_COLUMNS} FROM urls WHERE site_id = ${siteId} AND reason = 'quota' ORDER BY priority LIMIT ${ADMIT_BATCH_SIZE}`;
  const quotas = new Quotas(tx);
  const batch = new UrlBatch(tx);
  let queued = 0;
  for (const row of rows) {
    const refusal = await quotas.charge({ id: siteId }, row);
    if (refusal?.reason === "quota") continue;
    batch.edit(batch.adopt(row), refusal ?? { state: "new", reason: null, detail: null, readyAt: READY_BY_PRIORITY });
    queued += Number(!refusal);
  }
  await batch.save();
  return queued;
}

async function remainingQuotaOf(tx: Tx, siteId: number): Promise<RemainingQuota> {
  const [counts, hosts] = await together([
    tx.get<{ quota: number; pages: number; sitemaps: number }>`
      SELECT coalesce(quota, 1) AS quota,
        (SELECT coalesce(sum(count), 0) FROM tallies WHERE site_id = s.id AND state <> 'queued' AND NOT (reason IN ${UNCHARGED_REFUSALS})) AS pages,
        (SELECT count(*) FROM urls WHERE site_id = s.id AND kind = 'sitemap') AS sitemaps
      FROM sites s WHERE id = ${siteId}`,
    tx.all<{ name: string }>`SELECT h.name FROM queues q JOIN hosts h ON h.id = q.host_id WHERE q.site_id = ${siteId}`,
  ]);
  const { quota, pages, sitemaps } = required(counts);
  return {
    page: quota - pages - COST_PER_EXTRA_HOST * Math.max(0, hosts.length - 1),
    sitemap: Math.ceil(quota / QUOTA_PER_SITEMAP) - sitemaps,
    hosts: new Set(hosts.map(({ name }) => name)),
  };
}
