import type { PageReading, Refusal } from "../../core/work.ts";
import { deepensCopy } from "../../policy/duplicates.ts";
import { BACKING } from "../../policy/priority.ts";
import type { Novelty } from "../../policy/traps.ts";
import type { HostMemory } from "../host-knowledge.ts";
import type { UrlRow } from "../url-rows.ts";
import type { Settlement } from "./settlement.ts";

interface Circumstances {
  hostId: number;
  isFirstVisit: boolean;
  /** The page that this one duplicates. */
  original: UrlRow | null;
  refusal: Refusal | null;
}

/** Passes a page's links to the frontier, and learns from the page what is a trap on its host. */
export async function follow(
  settlement: Settlement,
  row: UrlRow,
  page: PageReading,
  { hostId, isFirstVisit, original, refusal }: Circumstances,
): Promise<void> {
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
