// The ids in the link graph, which stand for rows of `urls` and for outside URLs alike.

import type { Tx } from "../../../db/sql.ts";
import { listedWithIds } from "../outside/outside-lists.ts";
import { UrlBatch } from "./url-batch.ts";
import { urlsWithIds } from "./url-rows.ts";

/** In the order of `ids`, without those that have been deleted. */
export async function urlsOfIds(tx: Tx, ids: number[]): Promise<string[]> {
  const urls = await urlsWithIds(tx, ids);
  const others = ids.filter((id) => !urls.has(id));
  for (const { id, url } of await listedWithIds(tx, others)) urls.set(id, url);
  return ids.flatMap((id) => urls.get(id) ?? []);
}

/** Returns the function that gives the id of any of these URLs, if the store knows it. */
export async function lookUpIds(tx: Tx, urls: Iterable<string>): Promise<(url: string) => number | undefined> {
  const batch = new UrlBatch(tx);
  await batch.lookUpLinks(urls);
  return (url) => batch.idOf(url);
}
