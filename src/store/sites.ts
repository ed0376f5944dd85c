import { groupBy } from "../core/collections.ts";
import { FreshetError } from "../core/errors.ts";
import type { Site } from "../core/site.ts";
import { SiteDirectory } from "../policy/scope.ts";
import { raiseCounter, readCounter } from "./counters.ts";
import type { Tx } from "./sql.ts";

const directories = new WeakMap<object, { version: number; sites: SiteDirectory }>();

/** All sites, read again only when they have changed. */
export async function loadSites(tx: Tx): Promise<SiteDirectory> {
  const version = await readCounter(tx, "sites_version");
  const cached = directories.get(tx.connection);
  if (cached?.version === version) return cached.sites;

  const rows = await tx.all<{
    id: number;
    root: string;
    settings: string;
    state: string;
    source: Site["source"];
  }>`SELECT id, root, settings, state, source FROM sites WHERE id > 0 AND state <> 'removed' ORDER BY id`;
  const seedRows = await tx.all<{
    url: string;
    siteId: number;
    redirects: string;
    isNamed: number;
  }>`SELECT * FROM seeds ORDER BY url`;
  const seeds = groupBy(
    seedRows.map((row) => ({ ...row, isNamed: row.isNamed === 1, redirects: JSON.parse(row.redirects) as string[] })),
    ({ siteId }) => siteId,
  );
  const sites = new SiteDirectory(
    rows.map(({ id, root, settings, state, source }) => ({
      id,
      root,
      source,
      settings: JSON.parse(settings),
      paused: state === "paused",
      seeds: seeds.get(id) ?? [],
    })),
  );
  directories.set(tx.connection, { version, sites });
  return sites;
}

/** Makes every process read the sites again. The step is random, so that a version rolled back is not reused. */
export async function noteSitesChanged(tx: Tx): Promise<void> {
  await raiseCounter(tx, "sites_version", 1 + Math.floor(Math.random() * 1e6));
}

export async function listSites(tx: Tx): Promise<Omit<Site, "seeds">[]> {
  return (await loadSites(tx)).all().map(({ seeds: _, ...site }) => site);
}

/** By its name, or any of its seeds. */
export async function findSite(tx: Tx, url: string): Promise<{ id: number; seed: string }> {
  const sites = await loadSites(tx);
  const site = sites.all().find(({ root }) => root === url || root === `${url}/`) ?? sites.withSeed(url);
  if (site) return { id: site.id, seed: site.seeds[0]?.url ?? site.root };
  const owner = sites.ownerOf(url);
  throw new FreshetError(
    "not-found",
    `There is no site ${url}. ${owner ? `It lies within ${owner.root}.` : '"freshet sites" lists them.'}`,
  );
}
