// What becomes of the outside URLs that were found on a site, when the site goes.

import type { Tx } from "../../../db/sql.ts";
import { TallyChanges } from "../urls/tallies.ts";
import { countOutside, deleteOutsideUrls, listedOfSite } from "./outside-lists.ts";
import { unpackIfCovered } from "./unpack.ts";

/** Deletes a batch of them. Those that another site covers get rows, for it to inherit. False if none was left. */
export async function purgeOutsideUrlsOf(tx: Tx, siteId: number): Promise<boolean> {
  const { value: listed } = await listedOfSite(tx, siteId).next();
  if (!listed) return false;
  if (!(await unpackIfCovered(tx, listed))) await deleteOutsideUrls(tx, listed);
  return true;
}

export async function handOverOutsideUrls(tx: Tx, fromId: number, toId: number): Promise<void> {
  const tallies = new TallyChanges();
  for await (const { length } of listedOfSite(tx, fromId)) {
    countOutside(tallies, fromId, -length);
    countOutside(tallies, toId, length);
  }
  await tx.run`UPDATE outside_lists SET site_id = ${toId} WHERE site_id = ${fromId}`;
  await tallies.save(tx);
}
