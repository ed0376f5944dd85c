// The table `outside_lists`, which has the addresses of the outside URLs, and where each was found. See outside-batch.ts.

import { batchesOf, groupBy } from "../../../core/collections.ts";
import { Numbers, type Tx } from "../../../db/sql.ts";
import type { FoundVia } from "../../records.ts";
import { TallyChanges } from "../urls/tallies.ts";
import { deleteOutsideKeys, findOutsideKeys, type OutsideKey, outsideIdsOnHost } from "./outside-keys.ts";

export interface OutsideList {
  lastId: number;
  /** The site of the page that they were found on. */
  siteId: number;
  via: FoundVia;
  foundOn: number;
  foundAt: number;
  urls: string;
}

export interface ListedUrl {
  id: number;
  url: string;
  list: OutsideList;
}

export interface OutsideUrl extends ListedUrl {
  key: OutsideKey;
}

/** To read one URL takes its whole list, so a list ends when it fills about one page of the database. */
export const FULL_LIST = { urls: 200, characters: 14_000 };
/** How many lists to hold at once. */
export const LIST_BATCH_SIZE = 500;

export function countOutside(tallies: TallyChanges, siteId: number, by: number): void {
  tallies.count({ kind: "page", siteId, state: "skipped", reason: "out-of-scope", readyAt: null }, by);
}

export function urlsIn(list: OutsideList): ListedUrl[] {
  const lines = list.urls.split("\n");
  const firstId = list.lastId - lines.length + 1;
  return lines.map((url, index) => ({ id: firstId + index, url, list })).filter(({ url }) => url !== "");
}

export async function findOutsideUrl(tx: Tx, url: string): Promise<OutsideUrl | undefined> {
  const key = (await findOutsideKeys(tx, [url])).get(url);
  const [listed] = key ? await listedWithIds(tx, [key.urlId]) : [];
  return key && listed?.url === url ? { ...listed, key } : undefined;
}

/** Those of these ids that belong to outside URLs. */
export async function listedWithIds(tx: Tx, ids: number[]): Promise<ListedUrl[]> {
  const listed: ListedUrl[][] = [];
  for (const some of batchesOf(ids, LIST_BATCH_SIZE)) {
    const lists = await tx.all<OutsideList>`
      SELECT * FROM outside_lists WHERE last_id IN (
        SELECT (SELECT min(last_id) FROM outside_lists WHERE last_id >= value) FROM ${new Numbers(some)})
      ORDER BY last_id`;
    const wanted = new Set(some);
    for (const list of lists) listed.push(urlsIn(list).filter(({ id }) => wanted.has(id)));
  }
  return listed.flat();
}

/** Yields a host's outside URLs in batches, oldest first. */
export async function* listedOnHost(tx: Tx, host: string): AsyncGenerator<ListedUrl[]> {
  for (const ids of batchesOf(await outsideIdsOnHost(tx, host), LIST_BATCH_SIZE)) yield listedWithIds(tx, ids);
}

/** Yields the outside URLs that were found on a site, in batches, oldest first. */
export async function* listedOfSite(tx: Tx, siteId: number, afterId = 0): AsyncGenerator<ListedUrl[]> {
  for (let after: number | undefined = afterId; after !== undefined; ) {
    const lists: OutsideList[] = await tx.all`
      SELECT * FROM outside_lists WHERE site_id = ${siteId} AND last_id > ${after} ORDER BY last_id LIMIT 50`;
    if (lists.length > 0) yield lists.flatMap(urlsIn).filter(({ id }) => id > afterId);
    after = lists.at(-1)?.lastId;
  }
}

/** `listed` must have been read since its lists last changed. Returns all that was known of the URLs. */
export async function deleteOutsideUrls(tx: Tx, listed: ListedUrl[]): Promise<OutsideUrl[]> {
  if (listed.length === 0) return [];
  const ids = new Set(listed.map(({ id }) => id));
  const lists = [...new Map(listed.map(({ list }) => [list.lastId, list])).values()].map(({ lastId, urls }) => {
    const lines = urls.split("\n").map((url, index, { length }) => (ids.has(lastId - length + 1 + index) ? "" : url));
    return { lastId, urls: lines.join("\n").trimStart() };
  });
  await tx.run`DELETE FROM outside_lists WHERE last_id IN ${lists.flatMap(({ lastId, urls }) => (urls ? [] : lastId))}`;
  await tx.update(
    "outside_lists",
    "lastId",
    lists.filter(({ urls }) => urls !== ""),
  );
  const tallies = new TallyChanges();
  for (const [siteId, { length }] of groupBy(listed, ({ list }) => list.siteId)) countOutside(tallies, siteId, -length);
  await tallies.save(tx);
  const keys = await deleteOutsideKeys(
    tx,
    listed.map(({ url }) => url),
  );
  return listed.flatMap(({ id, url, list }) => {
    const key = keys.get(id);
    return key ? { id, url, list, key } : [];
  });
}
