import type { Outcome, ResponseFacts } from "../../core/work.ts";
import type { UrlRow } from "../url-rows.ts";
import { foldIntoOriginal } from "./fold.ts";
import { follow } from "./follow.ts";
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
  await follow(settlement, row, page, { hostId, isFirstVisit, original, refusal });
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
