// The table `outside_keys`, which finds an outside URL by its address or its host. See outside-batch.ts.

import { batchesOf } from "../../../core/collections.ts";
import { hash32, hash52 } from "../../../core/hash.ts";
import type { Reason } from "../../../core/reasons.ts";
import { Pairs, plainColumns, type Tx } from "../../../db/sql.ts";
import { hostKeyOf } from "../urls/url-rows.ts";

export interface OutsideKey {
  hostKey: number;
  urlHash: number;
  urlId: number;
  depth: number;
  backing: number;
  /** Why no link so far could be followed, even if the URL were in scope. */
  linkRefusal: Reason | null;
}

const KEY_COLUMNS = plainColumns`host_key, url_hash, url_id, depth, backing, link_refusal`;
const BATCH_SIZE = 5000;

/** Of a host's million URLs, any two share a key with one chance in 9,000. The second is then taken for the first. */
export function outsideKeyOf(url: string): [hostKey: number, urlHash: number] {
  return [hostKeyOf(url), hash52(url)];
}

export async function findOutsideKeys(tx: Tx, urls: string[]): Promise<Map<string, OutsideKey>> {
  const found = new Map<string, OutsideKey>();
  for (const some of batchesOf(urls, BATCH_SIZE)) {
    const pairs = new Pairs(some.map(outsideKeyOf));
    const keys =
      await tx.all<OutsideKey>`SELECT ${KEY_COLUMNS} FROM outside_keys WHERE (host_key, url_hash) IN ${pairs}`;
    if (keys.length === 0) continue;
    const byHash = new Map(keys.map((key) => [key.urlHash, key]));
    for (const [index, [, urlHash]] of pairs.values.entries()) {
      const key = byHash.get(urlHash as number);
      if (key) found.set(some[index] as string, key);
    }
  }
  return found;
}

/** In ascending order. A few may belong to another host whose name has the same hash. */
export async function outsideIdsOnHost(tx: Tx, host: string): Promise<number[]> {
  const ids: number[] = [];
  for (let after: number | undefined = -1; after !== undefined; ) {
    const keys: OutsideKey[] = await tx.all`
      SELECT ${KEY_COLUMNS} FROM outside_keys WHERE host_key = ${hash32(host)} AND url_hash > ${after}
      ORDER BY url_hash LIMIT ${BATCH_SIZE}`;
    for (const { urlId } of keys) ids.push(urlId);
    after = keys[BATCH_SIZE - 1]?.urlHash;
  }
  return ids.sort((a, b) => a - b);
}

/** Returns the deleted keys by URL id. */
export async function deleteOutsideKeys(tx: Tx, urls: string[]): Promise<Map<number, OutsideKey>> {
  const keys = await tx.all<OutsideKey>`
    DELETE FROM outside_keys WHERE (host_key, url_hash) IN ${new Pairs(urls.map(outsideKeyOf))} RETURNING ${KEY_COLUMNS}`;
  return new Map(keys.map((key) => [key.urlId, key]));
}
