import { saveBodies } from "../bodies/bodies.ts";
import { recheckDuplicates } from "../duplicates/recheck-duplicates.ts";
import { encodeIds } from "../importance/link-graph.ts";
import { retestGuesses } from "../junk/retest-guesses.ts";
import { scheduleNextVisits } from "../revisits/next-visit.ts";
import { actOnNewLinks } from "../signals/hints.ts";
import { updateSignals } from "../signals/update-signals.ts";
import { saveSiteLinks } from "../sites/site-links.ts";
import { saveAdvertisedFeeds } from "../urls/advertised-feeds.ts";
import { discover, propagateDepth } from "../urls/discovery.ts";
import type { Settlement } from "./settlement.ts";

/** Queues the discovered URLs, schedules the next visits, and writes everything. Returns whether a queue was woken. */
export async function saveSettlement(settlement: Settlement, busyQueueIds?: ReadonlySet<number>): Promise<boolean> {
  const { tx, urls, index } = settlement;
  const importanceOf = (urlId: number) => index.get(urlId)?.importance ?? 1;
  const depths = new Map([...settlement.observations.keys()].map((row) => [row, row.depth]));
  const discovered = await discover(tx, urls, settlement.sites, settlement.discoveredUrls, importanceOf);
  const newIds = new Set([...discovered].flatMap((url) => urls.withUrl(url)?.id ?? []));
  for (const followUp of settlement.followUps) await followUp(discovered);
  await settlement.guards.learn(settlement.links, discovered, settlement.sites);

  const links = new Map([...settlement.links].map(([id, targets]) => [id, urls.idsOf(targets)]));
  await actOnNewLinks(settlement, links, newIds);
  await updateSignals(settlement);
  await scheduleNextVisits(settlement);
  await recheckDuplicates(settlement);
  await retestGuesses(settlement);

  await tx.upsert(
    "links",
    "urlId",
    [...links].map(([urlId, ids]) => {
      const excess = settlement.excessLinks.get(urlId);
      return { urlId, targets: encodeIds(ids), excessHashes: excess ? encodeIds(excess) : null };
    }),
  );
  // These pages are now closer to a seed, but their links were admitted or refused at the old depth.
  const nearer = [...depths].flatMap(([row, depth]) => (row.depth < depth ? row : []));
  await propagateDepth(tx, urls, settlement.sites, nearer);
  await saveSiteLinks(tx, urls, settlement.links);
  settlement.newlyAdvertised.push(...(await saveAdvertisedFeeds(tx, settlement.advertisedFeeds)));
  await settlement.pendingRemovals.save();
  await settlement.trust.save();
  const woke = await urls.save(busyQueueIds);
  await index.save();
  await saveBodies(tx, settlement.bodies);
  await settlement.signals.save();
  const queuedByRules = await settlement.guards.save(busyQueueIds);
  return woke || queuedByRules;
}
