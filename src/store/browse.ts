// Lists for people who are looking into one site or one page.
import { isoTime } from "../core/duration.ts";
import type { PageChange } from "../core/records.ts";
import type { RefusedUrl } from "../core/service-records.ts";
import { required, type Tx } from "./sql.ts";
import { findUrls, storable } from "./url-rows.ts";

/** No index leads from a site to its URLs, so one call looks at no more of them than this. */
const IDS_SCANNED = 300_000;
const HISTORY_SHOWN = 50;

/** A site's URLs that have a reason, or this one. `next` is where to go on from, even after an empty list. */
export async function refusedUrlsAfter(
  tx: Tx,
  siteId: number,
  reason: string | null,
  after: number,
  limit: number,
): Promise<{ urls: RefusedUrl[]; next: number | null }> {
  const rows = await tx.all<RefusedUrl & { id: number }>`
    SELECT id, url, state, reason, detail FROM urls
    WHERE id > ${after} AND id <= ${after + IDS_SCANNED} AND site_id = ${siteId} AND kind = 'page' AND reason = coalesce(${reason}, reason)
    ORDER BY id LIMIT ${limit}`;
  const { last } = required(await tx.get<{ last: number }>`SELECT coalesce(max(id), 0) AS last FROM urls`);
  const next = rows.length === limit ? required(rows.at(-1)).id : after + IDS_SCANNED;
  return { urls: rows.map(({ id: _, ...url }) => url), next: next < last ? next : null };
}

/** A page's latest changes, newest first. */
export async function historyOf(tx: Tx, url: string): Promise<PageChange[]> {
  const [row] = await findUrls(tx, [storable(url)]);
  const changes = await tx.all<Omit<PageChange, "at"> & { at: number }>`
    SELECT cursor, type, url, at, reason, cause FROM changes WHERE subject_id = ${row?.id ?? 0} AND entry IS NULL
    ORDER BY cursor + 0 DESC LIMIT ${HISTORY_SHOWN}`;
  return changes.map((change) => ({ ...change, at: isoTime(change.at) }));
}

/** Those of these entries whose feeds a subscriber has, or any subscriber whose id is that one's and a slash. */
export async function entriesFollowedBy(tx: Tx, subscriber: string, entryIds: number[]): Promise<number[]> {
  const rows = await tx.all<{ id: number }>`
    SELECT id FROM entries WHERE id IN ${entryIds} AND EXISTS (
      SELECT 1 FROM subscriptions WHERE feed_id = entries.feed_id
        AND (subscriber = ${subscriber} OR (subscriber > ${`${subscriber}/`} AND subscriber < ${`${subscriber}0`})))`;
  return rows.map(({ id }) => id);
}
