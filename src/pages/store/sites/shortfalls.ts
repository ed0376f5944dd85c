// What a finished crawl has left out of the sites of its seeds.

import { hostOf, originOf } from "../../../core/url.ts";
import type { Tx } from "../../../db/sql.ts";
import {
  type Directive,
  ignores,
  landingOf,
  lookUpSites,
  rootNamedBy,
  rootsOf,
  type Site,
} from "../../../sites/index.ts";
import { refusalOf } from "../../policy/urls/admission.ts";
import {
  isNearlyEmpty,
  MAX_PAGES_OF_A_FRAGMENT,
  type WiderScope,
  widerScopeFor,
} from "../../policy/urls/shortfalls.ts";
import type { Tally } from "../../records.ts";
import { listedOfSite } from "../outside/outside-lists.ts";
import { INCOMPLETE } from "../settle/sitemap.ts";
import { type TallyRow, toTally } from "../urls/tallies.ts";
import { hostKeyOf } from "../urls/url-rows.ts";

export interface Shortfall {
  root: string;
  seed: string;
  indexed: number;
  /** Set if directives have left the site nearly empty. `toIgnore` includes those that it ignores already. */
  directives: (Record<Directive, number> & { toIgnore: Directive[] }) | null;
  /** Set if the seed seems to be a part of something larger. `isPlain`: the site has no settings or credentials. */
  wider: (WiderScope & { isPlain: boolean }) | null;
  /** The sitemaps that had entries skipped. */
  sitemaps: { url: string; detail: string }[];
}

const SAMPLE_SIZE = 5000;
const MAX_SITEMAPS_SHOWN = 3;

export async function shortfallsOf(tx: Tx, seeds: string[]): Promise<Shortfall[]> {
  const sites = await lookUpSites(tx, seeds);
  const seedsBySite = new Map(seeds.toReversed().map((seed) => [sites.withSeed(seed), seed]));
  const shortfalls: Shortfall[] = [];
  for (const [site, seed] of [...seedsBySite].toReversed()) {
    if (!site || site.paused) continue;
    const tally = toTally(
      await tx.all<TallyRow>`
        SELECT state, reason, sum(count) AS count FROM tallies WHERE site_id = ${site.id} GROUP BY state, reason`,
    );
    const own = site.seeds.find(({ url }) => url === seed);
    const landing = own ? landingOf(own) : seed;
    shortfalls.push({
      root: site.root,
      seed,
      indexed: tally.indexed,
      directives: await directivesAgainst(tx, site, landing, tally),
      wider: await widerScopeOf(tx, site, landing, tally),
      sitemaps: await tx.all`
        SELECT url, detail FROM urls WHERE kind = 'sitemap' AND site_id = ${site.id} AND state = 'read'
          AND reason IS NULL AND detail NOT LIKE ${`${INCOMPLETE}%`} ORDER BY id LIMIT ${MAX_SITEMAPS_SHOWN}`,
    });
  }
  return shortfalls;
}

async function directivesAgainst(
  tx: Tx,
  site: Site,
  landing: string,
  { indexed, skipped: { noindex = 0, nofollow = 0 } }: Tally,
): Promise<Shortfall["directives"]> {
  if (noindex + nofollow <= indexed) return null;
  // Links to other hosts of the domain are left out, since the settings would not reach them.
  const withheld = await refusedOnHost(tx, site, landing, ["noindex", "nofollow"]);
  const counts = { noindex, nofollow };
  const found = (["noindex", "nofollow"] as const).filter((name) => withheld.some(({ reason }) => reason === name));
  const plain = withheld.filter(({ url, reason }) => reason === "noindex" && !url.includes("?")).length;
  const includesSeed = withheld.some(({ url }) => url === landing);
  if (found.every((name) => ignores(site, name)) || !isNearlyEmpty(indexed, { ...counts, plain, includesSeed }))
    return null;
  const toIgnore = (["noindex", "nofollow"] as const).filter((name) => found.includes(name) || ignores(site, name));
  return { ...counts, toIgnore };
}

async function widerScopeOf(tx: Tx, site: Site, landing: string, { indexed }: Tally): Promise<Shortfall["wider"]> {
  const { scope = "path", include = [], maxDepth, maxPages } = site.settings;
  const isLimitedOnPurpose = include.length > 0 || maxDepth !== undefined || maxPages !== undefined;
  if (scope !== "path" || isLimitedOnPurpose || indexed === 0 || indexed > MAX_PAGES_OF_A_FRAGMENT) return null;
  const [root] = rootsOf(site)
    .filter((root) => rootNamedBy(landing).startsWith(root))
    .sort((a, b) => a.length - b.length);
  if (root === undefined) return null;
  const refused = (await outOfScopeOnHost(tx, site, landing)).filter(
    (url) => originOf(url) === originOf(root) && !refusalOf({ url, kind: "page", depth: 1, hops: 0 }, site),
  );
  const sitemaps = await tx.all<{ url: string }>`
    SELECT url FROM urls WHERE kind = 'sitemap' AND site_id = ${site.id} AND state = 'read' AND via = 'robots'`;
  const wider = widerScopeFor({ root, indexed, refused, sitemaps: sitemaps.map(({ url }) => url) });
  const isSignedIn = await tx.get`SELECT 1 FROM signed_in_roots LIMIT 1`;
  return wider && { ...wider, isPlain: !isSignedIn && Object.keys(site.settings).length === 0 };
}

async function outOfScopeOnHost(tx: Tx, site: Site, onHost: string): Promise<string[]> {
  const urls = (await refusedOnHost(tx, site, onHost, ["out-of-scope"])).map(({ url }) => url);
  for await (const listed of listedOfSite(tx, site.id)) {
    for (const { url } of listed) if (hostOf(url) === hostOf(onHost)) urls.push(url);
    if (urls.length >= SAMPLE_SIZE) break;
  }
  return urls;
}

function refusedOnHost(
  tx: Tx,
  site: Site,
  onHost: string,
  reasons: string[],
): Promise<{ url: string; reason: string }[]> {
  return tx.all`
    SELECT url, reason FROM urls
    WHERE host_key = ${hostKeyOf(onHost)} AND site_id = ${site.id} AND state = 'skipped' AND reason IN ${reasons}
    LIMIT ${SAMPLE_SIZE}`;
}
