import { isoTime } from "../core/duration.ts";
import { unpackContent } from "../core/packing.ts";
import type { Page } from "../core/records.ts";
import type { Simhash } from "../core/work.ts";
import type { Tx } from "./sql.ts";

/** A row of `pages`: what is known of a URL that has answered at least once. */
export interface PageRow {
  urlId: number;
  siteId: number;
  fetchedAt: number;
  status: number;
  etag: string | null;
  lastModified: string | null;
  canonical: string | null;
  hash: string | null;
  simhashLow: number | null;
  simhashHigh: number | null;
  changedAt: number | null;
}

export interface ContentRow {
  urlId: number;
  title: string | null;
  description: string | null;
  language: string | null;
  packed: Uint8Array;
}

export function simhashOf(page: Pick<PageRow, "simhashLow" | "simhashHigh">): Simhash {
  return [page.simhashLow ?? 0, page.simhashHigh ?? 0];
}

/** The indexed pages in a stable order, from after the page that `position` marks. */
export async function pagesAfter(tx: Tx, position: number, limit: number): Promise<{ page: Page; position: number }[]> {
  const rows = await tx.all<ContentRow & { url: string; fetchedAt: number; changedAt: number; hash: string }>`
    SELECT c.*, u.url, p.fetched_at, p.changed_at, p.hash
    FROM contents c JOIN pages p ON p.url_id = c.url_id JOIN urls u ON u.id = c.url_id
    WHERE c.url_id > ${position} ORDER BY c.url_id LIMIT ${limit}`;
  return rows.map((row) => ({
    position: row.urlId,
    page: {
      url: row.url,
      title: row.title,
      description: row.description,
      ...unpackContent(row.packed),
      language: row.language,
      fetchedAt: isoTime(row.fetchedAt),
      changedAt: isoTime(row.changedAt),
      hash: row.hash,
      importance: 1,
    },
  }));
}
