import type { Outcome, PageReading, Refusal, ResponseFacts } from "../../core/work.ts";
import { deepensCopy } from "../../policy/duplicates.ts";
import { BACKING } from "../../policy/priority.ts";
import type { Novelty } from "../../policy/traps.ts";
import type { HostMemory } from "../host-knowledge.ts";
import type { UrlRow } from "../url-rows.ts";
import { foldIntoOriginal } from "./fold.ts";
import { moveSeed } from "./redirect.ts";
import type { Settlement } from "./settlement.ts";

export async function settlePage(
  settlement: Settlement,
  row: UrlRow,
  { page, refusal }: Outcome & { type: "page" },
  { etag, lastModified }: ResponseFacts,
  hostId: number,
): Promise<void> {
  const isFirstVisit = row.state === "new";
  settlement.index.edit(row.id, { etag, lastModified, canonical: page.canonical });
  if (row.depth === 0) await moveSeed(settlement, row, null);

  const original = refusal ? null : await foldIntoOriginal(settlement, row, page);
  if (refusal) {
    settlement.exclude(row, "skipped", refusal);
  } else if (!original) {
    settlement.index.put(row, page);
    settlement.conclude(row, "indexed");
  }
  // An error page's relative links would make up a new directory of error pages.
  if (refusal?.reason === "soft-404") return settlement.link(row, []);

  const memory = await settlement.memoryOf(hostId);
  if (original) memory.parameters.noteCopy(row.url, original.url);
  const novelty = original ? "copy" : memory.traps.noveltyOf(page.gist);
  const links = followLinks(settlement, row, page, { memory, novelty, original });
  if (!isFirstVisit) return;
  settlement.afterDiscovery((discovered) => {
    // Each new URL is credited to the first page that showed it.
    const own = links.filter((url) => discovered.delete(url));
    memory.traps.record(row.url, novelty, own, settlement.tx.now);
  });
}

export function settleNotModified(settlement: Settlement, row: UrlRow, response: ResponseFacts): void {
  const { etag = null, lastModified = null } = settlement.index.get(row.id) ?? {};
  // They were withdrawn while the request was in flight, so it stays queued for a whole answer.
  if (etag === null && lastModified === null) return;
  // RFC 9111 section 4.3.4: a 304 updates only the fields that it carries.
  settlement.index.edit(row.id, { etag: response.etag ?? etag, lastModified: response.lastModified ?? lastModified });
  if (row.state === "indexed") settlement.index.counts.unchanged++;
  if (row.state === "skipped") settlement.urls.edit(row, { readyAt: null, attempts: 0 });
  else settlement.conclude(row, row.state);
}

function followLinks(
  settlement: Settlement,
  row: UrlRow,
  page: PageReading,
  { memory, novelty, original }: { memory: HostMemory; novelty: Novelty; original: UrlRow | null },
): string[] {
  const { id: foundOn, siteId } = row;
  const depth = row.depth + 1;
  const backing = novelty === "new" || row.depth === 0 ? BACKING.linked : BACKING.none;
  const see = (link: string, via: "link" | "canonical", nofollow: boolean): string => {
    const url = memory.parameters.strip(link, row.url);
    const refusal = original ? growthRefusal(url, row, original) : undefined;
    settlement.see({ url, kind: "page", via, foundOn, siteId, depth, hops: 0, backing, nofollow, refusal });
    return url;
  };

  const links = page.links.map((link) => see(link, "link", false));
  for (const link of page.nofollowLinks) see(link, "link", true);
  if (page.canonical !== null && page.canonical !== row.url) links.push(see(page.canonical, "canonical", false));
  settlement.link(row, links);
  return links;
}

function growthRefusal(link: string, copy: UrlRow, original: UrlRow): Refusal | undefined {
  if (!deepensCopy(link, copy.url, original.url)) return undefined;
  return { reason: "trap-path", detail: `the paths below ${original.url} repeat that page` };
}
