import { getOrAdd } from "../../../core/collections.ts";
import type { Tx } from "../../../db/sql.ts";
import { together } from "../../../db/together.ts";
import {
  type Neighbourhood,
  type RateGroup,
  type RateGroups,
  UNKNOWN_SITE,
} from "../../policy/revisits/neighbourhoods.ts";

export interface NeighbourhoodRow extends Neighbourhood {
  id: number;
  origin: string;
  directory: string;
  firstUrl: string;
  isOutdated: number;
}

export interface StoredRateGroups extends RateGroups {
  neighbourhood: NeighbourhoodRow;
  site: RateGroup & { origin: string };
}

/** The `neighbourhoodId` of a page that has not been assigned one yet. */
export const NO_NEIGHBOURHOOD = 0;

/** By neighbourhood id. Neighbourhoods of one origin share the same `site` object. */
export async function loadRateGroups(tx: Tx, ids: number[]): Promise<Map<number, StoredRateGroups>> {
  const wanted = [...new Set(ids)].filter((id) => id !== NO_NEIGHBOURHOOD);
  if (wanted.length === 0) return new Map();
  const [rows, known] = await together([
    tx.all<NeighbourhoodRow>`SELECT * FROM neighbourhoods WHERE id IN ${wanted}`,
    tx.all<StoredRateGroups["site"]>`
      SELECT * FROM origin_paces WHERE origin IN (SELECT origin FROM neighbourhoods WHERE id IN ${wanted})`,
  ]);
  const sites = new Map(known.map((site) => [site.origin, site]));
  const siteOf = (origin: string) => getOrAdd(sites, origin, () => ({ origin, ...UNKNOWN_SITE }));
  return new Map(
    rows.map((neighbourhood) => [neighbourhood.id, { neighbourhood, site: siteOf(neighbourhood.origin) }]),
  );
}

export async function saveRateGroups(tx: Tx, changed: StoredRateGroups[]): Promise<void> {
  await tx.update(
    "neighbourhoods",
    "id",
    changed.map(({ neighbourhood }) => neighbourhood),
  );
  await tx.upsert("origin_paces", "origin", [...new Set(changed.map(({ site }) => site))]);
}

export async function markOriginsOutdated(tx: Tx, origins: string[]): Promise<void> {
  if (origins.length > 0)
    await tx.run`UPDATE neighbourhoods SET is_outdated = 1 WHERE origin IN ${origins} AND is_outdated = 0`;
}

export async function dropEmptyNeighbourhoods(tx: Tx): Promise<void> {
  await tx.run`
    DELETE FROM neighbourhoods WHERE NOT EXISTS (
      SELECT 1 FROM pages WHERE neighbourhood_id = neighbourhoods.id AND hash IS NOT NULL)`;
  await tx.run`DELETE FROM origin_paces WHERE NOT EXISTS (SELECT 1 FROM neighbourhoods WHERE origin = origin_paces.origin)`;
}
