// Gives outside URLs rows in `urls`, as they would have had if they had never been packed. The caller then treats them like
// any other row. See outside-batch.ts.

import type { Tx } from "../../../db/sql.ts";
import { type SiteLookup, StoredSites } from "../../../sites/index.ts";
import { priorityOf } from "../../policy/urls/priority.ts";
import { encodeIds, linksFrom } from "../importance/link-graph.ts";
import { UrlBatch } from "../urls/url-batch.ts";
import { hostsWithUrls } from "../urls/url-hosts.ts";
import type { UrlRow } from "../urls/url-rows.ts";
import { deleteOutsideUrls, type ListedUrl, listedOnHost, type OutsideUrl } from "./outside-lists.ts";

/** The URLs must have been looked up in `sites`. */
export async function unpackUrls(tx: Tx, batch: UrlBatch, sites: SiteLookup, listed: ListedUrl[]): Promise<void> {
  const deleted = await deleteOutsideUrls(tx, listed);
  for (const { url } of deleted) batch.outside.forget(url);
  const added = new Set((await batch.add(deleted.map((one) => rowOf(one, sites)))).map(({ id }) => id));
  for (const one of deleted) if (!added.has(one.id)) await linkToRow(tx, batch, one);
}

/** Unpacks the outside URLs on these hosts that a site now covers. `isWanted` spares looking up the sites of the rest. */
export async function unpackCoveredUrls(
  tx: Tx,
  hosts: Iterable<string>,
  isWanted: (listed: ListedUrl) => boolean,
): Promise<void> {
  for (const host of (await hostsWithUrls(tx, [...hosts])).withOutsideUrls) {
    for await (const all of listedOnHost(tx, host)) await unpackIfCovered(tx, all.filter(isWanted));
  }
}

/** Returns whether any was. */
export async function unpackIfCovered(tx: Tx, listed: ListedUrl[]): Promise<boolean> {
  const sites = await new StoredSites(tx).lookUp(listed.map(({ url }) => url));
  const covered = listed.filter(({ url }) => sites.ownerOf(url));
  if (covered.length === 0) return false;
  const batch = new UrlBatch(tx);
  await unpackUrls(tx, batch, sites, covered);
  await batch.save();
  return true;
}

function rowOf({ id, url, list, key }: OutsideUrl, sites: SiteLookup): UrlRow & { foundAt: number } {
  const { depth, backing, linkRefusal } = key;
  const { siteId, via, foundOn, foundAt } = list;
  // A wider scope is no reason to follow a link that is marked nofollow, or that signs the crawler out.
  const owner = linkRefusal === null ? undefined : sites.ownerOf(url);
  const inlinks = linkRefusal === "nofollow" ? 0 : 1;
  return {
    id,
    url,
    kind: "page",
    siteId: owner?.id ?? siteId,
    state: "skipped",
    reason: owner ? linkRefusal : "out-of-scope",
    detail: null,
    targetId: null,
    via,
    foundOn,
    foundAt,
    depth,
    hops: 0,
    inlinks,
    backing,
    queueId: null,
    readyAt: null,
    priority: priorityOf({ depth, inlinks, backing }),
    attempts: 0,
  };
}

/** On PostgreSQL one worker may pack a URL by the old scope while another gives it a row by the new. The row wins. */
async function linkToRow(tx: Tx, batch: UrlBatch, { id, url, list }: OutsideUrl): Promise<void> {
  await batch.lookUp([url]);
  const row = batch.withUrl(url);
  const targets = (await linksFrom(tx, [list.foundOn])).get(list.foundOn);
  if (!row || !targets?.includes(id)) return;
  await tx.update("links", "urlId", [
    { urlId: list.foundOn, targets: encodeIds(targets.map((target) => (target === id ? row.id : target))) },
  ]);
}
