// The links that are followed only because of `ignoreNofollow`. They are marked in the link graph, so that what they
// brought can be told from the rest when the setting is turned off.

import { batchesOf } from "../../../core/collections.ts";
import type { Tx } from "../../../db/sql.ts";
import { ignoresAt, lookUpSites } from "../../../sites/index.ts";
import { refusalOf } from "../../policy/urls/admission.ts";
import { BACKING } from "../../policy/urls/priority.ts";
import { decodeIds, encodeIds } from "../importance/link-graph.ts";
import { saveSettlement } from "../settle/save.ts";
import { Settlement } from "../settle/settlement.ts";
import type { UrlRow } from "../urls/url-rows.ts";
import { urlsOnHost } from "../urls/url-scan.ts";

const REMOVAL_BATCH_SIZE = 2000;

interface LinkGraph {
  /** By URL id, the links that are still followed. */
  followed: Map<number, number[]>;
  /** The targets of those that no longer are. */
  withdrawn: number[];
  /** The URLs that need no link: seeds, and those in a sitemap or asked for. */
  independent: Set<number>;
}

/** Call it once the links have ids. The settlement fills in the other targets when it is saved. */
export async function saveNofollowTargets({ tx, urls }: Settlement, from: UrlRow, links: string[]): Promise<void> {
  await tx.insert(
    "links",
    [{ urlId: from.id, targets: encodeIds([]), nofollowTargets: encodeIds(urls.idsOf(links)) }],
    "ON CONFLICT (url_id) DO UPDATE SET nofollow_targets = excluded.nofollow_targets",
  );
}

/** Drops the nofollow links of the pages whose sites now obey them, and the pages that only such links led to. */
export async function withdrawNofollowLinks(tx: Tx, hosts: string[]): Promise<void> {
  const { followed, withdrawn, independent } = await unlinkNofollowTargets(tx, hosts);
  const doubtful = reachableFrom(withdrawn, followed);
  const certain = [...independent, ...[...followed.keys()].filter((id) => !doubtful.has(id))];
  const reachable = reachableFrom(certain, followed);
  const unreachable = [...doubtful].filter((id) => followed.has(id) && !reachable.has(id));

  const refusal = { reason: "nofollow", detail: null } as const;
  for (const ids of batchesOf(unreachable, REMOVAL_BATCH_SIZE)) {
    const settlement = await Settlement.begin(tx);
    const loaded = await settlement.load(ids);
    await settlement.sites.loadFor(loaded);
    const rows = loaded.filter((row) => row.state === "indexed" || !refusalOf(row, settlement.sites.ownerOf(row.url)));
    for (const row of rows) {
      settlement.remove(row, "skipped", refusal);
      settlement.conclude(row, "skipped", refusal);
    }
    await saveSettlement(settlement);
    // As if they had never been fetched, or they would be revisited.
    await tx.run`DELETE FROM pages WHERE url_id IN ${rows.map(({ id }) => id)}`;
    await tx.run`DELETE FROM links WHERE url_id IN ${rows.map(({ id }) => id)}`;
  }
}

/** Returns the graph that remains. It has an entry for every page on the hosts. */
async function unlinkNofollowTargets(tx: Tx, hosts: string[]): Promise<LinkGraph> {
  const graph: LinkGraph = { followed: new Map(), withdrawn: [], independent: new Set() };
  for (const host of hosts) {
    for await (const rows of urlsOnHost(tx, host)) {
      const stored = await tx.all<{ urlId: number; targets: Uint8Array; nofollowTargets: Uint8Array | null }>`
        SELECT * FROM links WHERE url_id IN ${rows.map(({ id }) => id)}`;
      const linksOf = new Map(stored.map((links) => [links.urlId, links]));
      const sites = await lookUpSites(
        tx,
        rows.map(({ url }) => url),
      );
      const obeysNofollow = ({ url }: UrlRow) => !ignoresAt(sites.ownerOf(url), "nofollow", url);
      const edits = [];
      for (const row of rows.filter(({ kind }) => kind === "page")) {
        const links = linksOf.get(row.id);
        const nofollow = new Set(links?.nofollowTargets && obeysNofollow(row) ? decodeIds(links.nofollowTargets) : []);
        const targets = links ? decodeIds(links.targets).filter((id) => !nofollow.has(id)) : [];
        graph.followed.set(row.id, targets);
        for (const id of nofollow) graph.withdrawn.push(id);
        if (row.backing === BACKING.seedOrSitemap || row.via === "request") graph.independent.add(row.id);
        if (nofollow.size > 0)
          edits.push({ urlId: row.id, targets: encodeIds(targets), nofollowTargets: encodeIds([]) });
      }
      await tx.update("links", "urlId", edits);
    }
  }
  return graph;
}

function reachableFrom(starts: number[], links: Map<number, number[]>): Set<number> {
  const reached = new Set(starts);
  // A set's iterator also visits what is added on the way.
  for (const id of reached) for (const target of links.get(id) ?? []) reached.add(target);
  return reached;
}
