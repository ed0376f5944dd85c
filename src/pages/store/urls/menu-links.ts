// A site repeats its menus on every page. Once the pages in them are indexed, such a link changes nothing, and needs only
// an id for the link graph. To find a URL by its key and read its whole row costs three times as much as to check an id.

import { LRUCache } from "lru-cache";
import { getOrAdd } from "../../../core/collections.ts";
import { plainColumns, type Tx } from "../../../db/sql.ts";
import type { UrlRow } from "./url-rows.ts";

export type IndexedTarget = Pick<UrlRow, "id" | "url" | "depth" | "backing">;

const COLUMNS = plainColumns`id, url, depth, backing`;
/** Fewer are not worth a query of their own. */
const MIN_GUESSES = 20;
const CACHE_LIMITS = { max: 30_000, maxSize: 3_000_000 };

/**
 * For each connection, the ids of indexed pages that were linked to lately. They are only guesses, which the store has to
 * confirm, so a rollback, a restore or another process can make them useless but never wrong.
 */
const guessesByConnection = new WeakMap<object, LRUCache<string, number>>();

function guessesOf(tx: Tx): LRUCache<string, number> {
  const create = () => new LRUCache<string, number>({ ...CACHE_LIMITS, sizeCalculation: (_, url) => url.length });
  return getOrAdd(guessesByConnection, tx.connection, create);
}

export function rememberTargets(tx: Tx, rows: UrlRow[]): void {
  const guesses = guessesOf(tx);
  for (const { id, url, state, reason } of rows) if (state === "indexed" && reason === null) guesses.set(url, id);
}

/** Indexed pages as they are stored now. They are usually those of `urls` that were remembered, but may be any others. */
export async function findRememberedTargets(tx: Tx, urls: string[]): Promise<IndexedTarget[]> {
  const guesses = guessesOf(tx);
  const ids = urls.map((url) => guesses.get(url)).filter((id) => id !== undefined);
  if (ids.length < MIN_GUESSES) return [];
  return tx.all`SELECT ${COLUMNS} FROM urls WHERE id IN ${ids} AND kind = 'page' AND state = 'indexed' AND reason IS NULL`;
}
