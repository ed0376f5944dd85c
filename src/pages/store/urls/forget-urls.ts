// Deletes URLs that are no longer of use. A site of adverts or vacancies leaves dead URLs behind without end. Kept for
// ever, each would cost the store a row, and the site a request in every deep crawl.

import { readCounter, setCounter } from "../../../db/counters.ts";
import { retainedFrom } from "../../../db/plan.ts";
import { sql, type Tx } from "../../../db/sql.ts";
import { linksFrom } from "../importance/link-graph.ts";
import { deleteOutsideUrls, LIST_BATCH_SIZE, type OutsideList, urlsIn } from "../outside/outside-lists.ts";
import { subtractFromTallies } from "./tallies.ts";
import { URL_COLUMNS, type UrlRow } from "./url-rows.ts";

const DEAD = sql`
  SELECT u.id FROM pages p CROSS JOIN urls u
  WHERE u.id = p.url_id AND p.hash IS NULL AND u.state = 'failed' AND u.reason IN ('not-found', 'gone')
    AND u.kind = 'page' AND u.depth > 0 AND u.ready_at IS NULL`;
const LAST_ALIVE_AT = sql`coalesce(p.checked_at, u.found_at)`;

const SWEEP_BATCH_SIZE = 20_000;

/** URLs, other than seeds, that return 404 or 410 and have not returned a page within the retention period. */
export async function longDeadIdsAfter(tx: Tx, after: number, limit: number): Promise<number[]> {
  const rows = await tx.all<{ id: number }>`
    ${DEAD} AND ${LAST_ALIVE_AT} < ${await retainedFrom(tx)} AND p.url_id > ${after} ORDER BY p.url_id LIMIT ${limit}`;
  return rows.map(({ id }) => id);
}

/** Skips any URL that has since been queued, or has come back. */
export async function forgetDeadUrls(tx: Tx, ids: number[]): Promise<void> {
  const rows = await tx.all<UrlRow>`
    DELETE FROM urls WHERE id IN (${DEAD} AND ${LAST_ALIVE_AT} < ${await retainedFrom(tx)} AND p.url_id IN ${ids})
    RETURNING ${URL_COLUMNS}`;
  const forgotten = rows.map(({ id }) => id);
  await tx.run`DELETE FROM pages WHERE url_id IN ${forgotten}`;
  await tx.run`DELETE FROM listings WHERE url_id IN ${forgotten}`;
  await tx.run`DELETE FROM links WHERE url_id IN ${forgotten}`;
  await subtractFromTallies(tx, rows);
}

/**
 * Deletes a batch of old out-of-scope URLs that the page they were found on no longer links to. Otherwise a page with
 * ever-changing external links would fill the store. Each call continues from the last, and wraps around.
 */
export async function forgetOutOfScopeUrls(tx: Tx): Promise<void> {
  const foundBefore = await retainedFrom(tx);
  await sweepLists(tx, foundBefore);
  await sweepRows(tx, foundBefore);
}

async function sweepLists(tx: Tx, foundBefore: number): Promise<void> {
  let after = await readCounter(tx, "lists_swept_through");
  // One short list may stand for one URL, so a fixed number of lists could fall behind the crawl.
  for (let swept = 0, isAtEnd = false; swept < SWEEP_BATCH_SIZE && !isAtEnd; ) {
    const lists = await tx.all<OutsideList>`
      SELECT * FROM outside_lists WHERE last_id > ${after} ORDER BY last_id LIMIT ${LIST_BATCH_SIZE}`;
    const old = lists.filter(({ foundAt }) => foundAt < foundBefore);
    const linked = await linkedFrom(tx, old);
    const listed = old.flatMap(urlsIn);
    await deleteOutsideUrls(
      tx,
      listed.filter(({ id }) => !linked.has(id)),
    );
    swept += listed.length;
    isAtEnd = old.length < LIST_BATCH_SIZE;
    after = isAtEnd ? 0 : (old.at(-1)?.lastId ?? 0);
  }
  await setCounter(tx, "lists_swept_through", after);
}

async function sweepRows(tx: Tx, foundBefore: number): Promise<void> {
  const after = await readCounter(tx, "swept_through");
  const next = await tx.get<{ foundAt: number }>`SELECT found_at FROM urls WHERE id > ${after} ORDER BY id LIMIT 1`;
  if (after === 0 && (next?.foundAt ?? Infinity) >= foundBefore) return;
  const rows = await tx.all<{ id: number; foundOn: number | null; foundAt: number; isOutside: number }>`
    SELECT id, found_on, found_at, CASE WHEN reason = 'out-of-scope' AND queue_id IS NULL THEN 1 ELSE 0 END AS is_outside
    FROM urls WHERE id > ${after} ORDER BY id LIMIT ${SWEEP_BATCH_SIZE}`;
  const old = rows.filter(({ foundAt }) => foundAt < foundBefore);
  await setCounter(tx, "swept_through", old.length === SWEEP_BATCH_SIZE ? (old.at(-1)?.id ?? 0) : 0);

  const outside = old.filter(({ isOutside }) => isOutside);
  const linked = await linkedFrom(tx, outside);
  const dropped =
    await tx.all<UrlRow>`DELETE FROM urls WHERE id IN ${outside.flatMap(({ id }) => (linked.has(id) ? [] : id))} RETURNING ${URL_COLUMNS}`;
  await subtractFromTallies(tx, dropped);
}

async function linkedFrom(tx: Tx, found: { foundOn: number | null }[]): Promise<Set<number>> {
  const links = await linksFrom(tx, [...new Set(found.flatMap(({ foundOn }) => foundOn ?? []))]);
  return new Set([...links.values()].flat());
}
