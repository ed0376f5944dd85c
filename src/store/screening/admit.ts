// How what the gate has accepted enters the crawl.

import type { SiteSettings } from "../../core/site.ts";
import { hostOf, originOf } from "../../core/url.ts";
import type { Sample } from "../../core/work.ts";
import { BACKING } from "../../policy/priority.ts";
import { findHost } from "../frontier/hosts.ts";
import { loadPlan } from "../plan.ts";
import { settleVisits } from "../settle/settle.ts";
import { Settlement } from "../settle/settlement.ts";
import { seeSitemaps } from "../settle/sitemap.ts";
import { registerSites } from "../site-registry.ts";
import { loadSites } from "../sites.ts";
import { required, type Tx } from "../sql.ts";
import { spendQuota } from "./quotas.ts";
import type { ScreeningRow } from "./rows.ts";

/** Makes a site of an accepted address, and returns its id. */
export async function admit(tx: Tx, { source, name }: ScreeningRow, seed: string, samples: Sample[]): Promise<number> {
  const owner = (await loadSites(tx)).ownerOf(seed);
  if (owner && (owner.source === "operator" || source === "submission")) {
    await enterPages(tx, owner.id, [seed], samples);
    return owner.id;
  }
  const general: SiteSettings =
    source === "link" ? { ...(await inheritedSettings(tx, name ?? "")), scope: "domain" } : { scope: "host" };
  await registerSites(tx, [{ seed, general, specific: {}, isRemote: true, source }]);
  const { id } = required((await loadSites(tx)).withSeed(seed));
  const { domainQuota, submissionQuota } = await loadPlan(tx);
  await tx.run`UPDATE sites SET quota = ${source === "link" ? domainQuota : submissionQuota} WHERE id = ${id}`;
  await enterPages(tx, id, [`${originOf(seed)}/`], samples);
  await spendQuota(tx, id);
  return id;
}

/** What the operator keeps out of a crawl stays out of the domains that it leads to. */
async function inheritedSettings(tx: Tx, domain: string): Promise<SiteSettings> {
  const sites = await loadSites(tx);
  const linking = await tx.all<{
    siteId: number;
  }>`SELECT site_id FROM site_links WHERE domain = ${domain} ORDER BY site_id LIMIT 100`;
  const parent = linking
    .map(({ siteId }) => sites.get(siteId))
    .find((site) => site?.settings.scope === "web" || site?.source === "link");
  const { exclude, maxDepth, trapLimit } = parent?.settings ?? {};
  return { exclude, maxDepth, trapLimit };
}

/** Queues these addresses, and records the gate's fetches as the crawler's, so that no page is fetched twice. */
export async function enterPages(tx: Tx, siteId: number, urls: string[], samples: Sample[]): Promise<void> {
  let settlement = await Settlement.begin(tx);
  const asked = { kind: "page", via: "request", foundOn: null, depth: 1, hops: 0, nofollow: false } as const;
  for (const url of urls) settlement.see({ ...asked, url, siteId, backing: BACKING.listed });
  await settlement.save();

  // In the order of their fetches, since each was found by an earlier one.
  for (const { role, url, outcome, response, sitemaps } of samples) {
    if ((role !== "entry" && role !== "page") || response === null) continue;
    settlement = await Settlement.begin(tx);
    await settlement.urls.lookUp([url]);
    const row = settlement.urls.withUrl(url);
    const host = await findHost(tx, hostOf(url));
    if (!host || row?.state !== "new" || row.readyAt === null) continue;
    await settleVisits(settlement, [{ visit: { taskId: row.id, outcome, response }, hostId: host.id }]);
    if (outcome.type === "page") seeSitemaps(settlement, row.siteId, sitemaps);
    await settlement.save();
  }
}
