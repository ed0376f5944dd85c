// Most links of a real page lead outside every site, and are never fetched. A row in `urls` for each would cost more than
// all the rest of the page, so these outside URLs are packed into lists, with a small key each to find them by.
//
// - An outside URL has an id from the series of `urls`, so the link graph names it like any other.
// - It gets a row with that id, and leaves its list, once anything more happens to it: a site comes to cover it, or a
//   redirect leads to it. See unpack.ts.
// - A row may be out of scope too: one of those, one that a site has ceased to cover, or one from format 1.

import { batchesOf, groupBy } from "../../../core/collections.ts";
import type { Reason, Refusal } from "../../../core/reasons.ts";
import { reserveIds } from "../../../db/ids.ts";
import { Pairs, type Tx } from "../../../db/sql.ts";
import type { TallyChanges } from "../urls/tallies.ts";
import type { UrlRow } from "../urls/url-rows.ts";
import { findOutsideKeys, type OutsideKey, outsideKeyOf } from "./outside-keys.ts";
import { countOutside, FULL_LIST, type OutsideList } from "./outside-lists.ts";

export interface OutsideLink extends Pick<UrlRow, "url" | "siteId" | "via" | "foundOn" | "depth" | "backing"> {
  /** The backing that the link gives to a URL which is known already. */
  backingIfKnown: number;
  nofollow: boolean;
  refusal?: Refusal;
}

/** A learnt rule's refusal is not kept. The rule is applied again before a fetch, if it still stands. */
const KEPT_REFUSALS: readonly Reason[] = ["error-page-link", "unsafe-link"];
/** See `INSERT_BATCH_SIZE` in url-batch.ts. */
const INSERT_BATCH_SIZE = 10_000;

/** The outside URLs that one transaction works on. */
export class OutsideBatch {
  readonly #tx: Tx;
  readonly #tallies: TallyChanges;
  readonly #keys = new Map<string, OutsideKey>();

  constructor(tx: Tx, tallies: TallyChanges) {
    this.#tx = tx;
    this.#tallies = tallies;
  }

  /** Loads whichever of these are outside URLs, so that `idOf` finds them. */
  async lookUp(urls: string[]): Promise<void> {
    for (const [url, key] of await findOutsideKeys(this.#tx, urls)) this.#keys.set(url, key);
  }

  idOf(url: string): number | undefined {
    return this.#keys.get(url)?.urlId;
  }

  /** For a URL that has got a row. */
  forget(url: string): void {
    this.#keys.delete(url);
  }

  /** Stores new URLs, and better routes to known ones. They must be distinct, and have been looked up. */
  async record(links: OutsideLink[]): Promise<void> {
    const added: OutsideLink[] = [];
    const improved: OutsideKey[] = [];
    for (const link of links) {
      const key = this.#keys.get(link.url);
      if (!key) added.push(link);
      else if (improve(key, link)) improved.push(key);
    }
    for (const some of batchesOf(added, INSERT_BATCH_SIZE)) await this.#add(some);
    for (const keys of groupBy(improved, (key) => `${key.depth} ${key.backing} ${key.linkRefusal}`).values()) {
      const { depth, backing, linkRefusal } = keys[0] as OutsideKey;
      await this.#tx.run`
        UPDATE outside_keys SET depth = ${depth}, backing = ${backing}, link_refusal = ${linkRefusal}
        WHERE (host_key, url_hash) IN ${new Pairs(keys.map(({ hostKey, urlHash }) => [hostKey, urlHash]))}`;
    }
  }

  async #add(links: OutsideLink[]): Promise<void> {
    const tx = this.#tx;
    const ids = await reserveIds(tx, "urls", links.length);
    const keys = links.map((link, index): OutsideKey => {
      const [hostKey, urlHash] = outsideKeyOf(link.url);
      const { depth, backing } = link;
      const key = { hostKey, urlHash, urlId: ids[index] as number, depth, backing, linkRefusal: refusalOf(link) };
      this.#keys.set(link.url, key);
      return key;
    });
    const lists: OutsideList[] = [];
    for (let start = 0, end = 0; start < links.length; start = end) {
      const { siteId, via, foundOn } = links[start] as OutsideLink;
      const belongs = (at: number) =>
        links[at]?.foundOn === foundOn && links[at].via === via && ids[at] === (ids[start] as number) + at - start;
      for (let size = 0; size < FULL_LIST.characters && end - start < FULL_LIST.urls && belongs(end); end++)
        size += (links[end] as OutsideLink).url.length;
      const urls = links.slice(start, end).map(({ url }) => url);
      const lastId = ids[end - 1] as number;
      lists.push({ lastId, siteId, via, foundOn: foundOn as number, foundAt: tx.now, urls: urls.join("\n") });
      countOutside(this.#tallies, siteId, urls.length);
    }
    // If another worker has just added one of them, this clause makes PostgreSQL start the transaction again.
    await tx.insert("outside_keys", keys, "ON CONFLICT DO NOTHING");
    await tx.insert("outside_lists", lists);
  }
}

function refusalOf({ refusal, nofollow }: OutsideLink): Reason | null {
  if (refusal && KEPT_REFUSALS.includes(refusal.reason)) return refusal.reason;
  return nofollow ? "nofollow" : null;
}

/** Gives a known URL whatever is better about this link. Returns whether anything was. */
function improve(key: OutsideKey, link: OutsideLink): boolean {
  if (link.nofollow || link.refusal) return false;
  if (link.depth >= key.depth && link.backingIfKnown <= key.backing && key.linkRefusal === null) return false;
  // A nofollow link was no route.
  key.depth = key.linkRefusal === "nofollow" ? link.depth : Math.min(key.depth, link.depth);
  key.backing = Math.max(key.backing, link.backingIfKnown);
  key.linkRefusal = null;
  return true;
}
