import type { Tx } from "../../db/sql.ts";
import { together } from "../../db/together.ts";
import { listAdvertisedFeeds, settleDownloads, settlePolls } from "../../feeds/index.ts";
import { checkLeases, type SettleOutcome, saveHosts } from "../../frontier/index.ts";
import { finishCrawls, Settlement, saveSettlement, settleCrawls } from "../../pages/index.ts";
import { settleSamples } from "../../screening/index.ts";
import type { TurnReport } from "../loop/results.ts";

/**
 * Records what many leases have done, in one transaction: pages and their links, feeds and their entries, the changes
 * to both, and the hosts' health. A report under a lease that is no longer held can only lengthen a pause.
 */
export async function settle(tx: Tx, allReports: TurnReport[]): Promise<SettleOutcome> {
  const [{ held, lapsed }, settlement] = await together([checkLeases(tx, allReports), Settlement.begin(tx)]);
  const reports = held.map(({ report }) => report);
  const busyQueueIds = new Set(reports.flatMap(({ lease }) => lease.queueId ?? []));

  await settleCrawls(settlement, reports);
  await settleSamples(
    tx,
    reports.flatMap(({ samples }) => samples),
  );
  const wokeFeeds = await settlePolls(
    settlement,
    reports.flatMap(({ polls }) => polls),
    busyQueueIds,
  );
  const wokeDownloads = await settleDownloads(
    tx,
    reports.flatMap(({ downloads }) => downloads),
  );
  const wokePages = await saveSettlement(settlement, busyQueueIds);
  await listAdvertisedFeeds(tx, settlement.newlyAdvertised);
  await finishCrawls(settlement, held);

  return {
    counts: settlement.index.counts,
    revisits: settlement.revisits,
    haltedHostIds: await saveHosts(tx, settlement.sites, { held, lapsed }),
    woke: wokePages || wokeFeeds || wokeDownloads,
    notices: settlement.notices,
  };
}
