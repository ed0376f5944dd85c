import { required } from "../../../db/sql.ts";
import { together } from "../../../db/together.ts";
import { affordsSpotChecks } from "../../policy/signals/costs.ts";
import type { Settlement } from "../settle/settlement.ts";
import { updateDeploys } from "./deploys.ts";
import { loadListings, updateListing, watchSitemap } from "./sitemap-listings.ts";

/**
 * Updates the signals from each visit, and decides which signal now covers the page. Must precede `scheduleNextVisits`.
 */
export async function updateSignals(settlement: Settlement): Promise<void> {
  const { tx, sites, index, observations, signals } = settlement;
  const rows = [...observations.keys()];
  const revisitedQueueIds = rows.flatMap((row) => (observations.get(row)?.changed === null ? [] : (row.queueId ?? [])));
  const [listings] = await together([loadListings(settlement, rows), ...revisitedQueueIds.map((id) => signals.of(id))]);
  for (const [row, observation] of observations) {
    const page = required(index.get(row.id));
    const site = sites.get(row.siteId);
    if (!site || row.queueId === null) continue;
    const isEdited = observation.changed === true && page.changedAt === tx.now;
    const visit = { row, page, site, queueId: row.queueId, observation, isEdited };
    const listing = listings.get(row.id);
    const byListing = listing && row.readyAt === null ? await updateListing(settlement, visit, listing) : null;
    if (row.kind === "sitemap") {
      if (row.readyAt === null) await watchSitemap(settlement, visit, byListing?.withinMs ?? null);
      continue;
    }
    const byDeploysMs = await updateDeploys(tx, signals, visit);
    const coverage = byListing ?? (byDeploysMs === null ? null : { kind: "deploys" as const, withinMs: byDeploysMs });
    if (
      coverage &&
      coverage.kind !== "index" &&
      row.state === "indexed" &&
      affordsSpotChecks(await signals.budgetOf(site))
    )
      index.edit(row.id, { signal: coverage.kind, signalMs: coverage.withinMs });
    else index.edit(row.id, { signal: null, signalMs: null });
  }
}
