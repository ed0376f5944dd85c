import { domainOf, domainOfUrl } from "../../core/domain.ts";
import { directoryOf, groupByHost, hostOf, originOf } from "../../core/url.ts";
import type { Tx } from "../../db/sql.ts";
import { directoriesOf, keysOf } from "../policy/keys.ts";
import { rootNamedBy } from "../policy/roots.ts";
import { SiteLookup } from "../policy/scope.ts";
import type { Seed, Site } from "../records.ts";
import { findKeys, findOldestKeys, type KeyRow, keysOnHosts, updateSiteKeys } from "./site-keys.ts";
import { newSeedsVersion, rememberSeeds, sitesWithIds } from "./site-rows.ts";

/** Most hosts have one site or none, so all their keys are read at once. Past this, each URL's own keys are read. */
const MAX_KEYS = { inAll: 50, perHost: 8 };

/**
 * The sites that one transaction needs. Like the batches of URLs and pages, it reads in bulk and then answers from
 * memory: call `load` before `get`, and `lookUp` before `ownerOf` or `withSeed`. It throws if that was forgotten, since
 * "no site" would be a wrong answer.
 */
export class StoredSites extends SiteLookup {
  readonly #tx: Tx;
  readonly #absentIds = new Set<number>();
  /** The hosts for which every URL can be answered, and the URLs on other hosts that can be. */
  readonly #knownHosts = new Set<string>();
  readonly #knownUrls = new Set<string>();
  /** By site id, the last version of its seeds that this transaction wrote. */
  readonly #writtenVersions = new Map<number, number>();
  /** The site whose stored keys are ignored. */
  #supposedId = 0;

  constructor(tx: Tx) {
    super();
    this.#tx = tx;
  }

  /** The sites as they would be if this one were replaced by `site`, or with null were removed. */
  static supposing(tx: Tx, id: number, site: Site | null): StoredSites {
    const sites = new StoredSites(tx);
    sites.#supposedId = id;
    if (site) sites.byId.set(id, site);
    for (const key of site ? keysOf(site) : []) sites.addKey(key, id);
    return sites;
  }

  async load(ids: Iterable<number | null>): Promise<this> {
    const missing = new Set<number>();
    for (const id of ids) if (id !== null && !this.#isLoaded(id)) missing.add(id);
    for (const site of await sitesWithIds(this.#tx, [...missing])) {
      this.byId.set(site.id, site);
      missing.delete(site.id);
    }
    for (const id of missing) this.#absentIds.add(id);
    return this;
  }

  /** Loads the sites that these URLs belong to. */
  async lookUp(urls: string[]): Promise<this> {
    const isMissing = (url: string) => !this.#knownUrls.has(url);
    const unknown = [...groupByHost(urls)].filter(
      ([host, urls]) => !this.#knownHosts.has(host) && urls.some(isMissing),
    );
    if (unknown.length === 0) return this;
    const hosts = unknown.map(([host]) => host);
    const names = [...new Set([...hosts, ...hosts.map(domainOf)])];
    const keys = await keysOnHosts(this.#tx, names, MAX_KEYS.inAll + MAX_KEYS.perHost * hosts.length);
    if (keys) {
      await this.#addKeys(keys);
      for (const host of hosts) this.#knownHosts.add(host);
    } else await this.#lookUpEach(unknown.flatMap(([, urls]) => urls.filter(isMissing)));
    return this;
  }

  /** Loads the sites of these rows of `urls`, and those that would own them now. */
  async loadFor(rows: { url: string; siteId: number | null }[]): Promise<this> {
    await this.lookUp(rows.map(({ url }) => url));
    return this.load(rows.map(({ siteId }) => siteId));
  }

  override get(id: number | null): Site | undefined {
    if (id !== null && !this.#isLoaded(id)) throw new Error(`The site ${id} was not loaded.`);
    return super.get(id);
  }

  override withSeed(url: string): Site | undefined {
    this.#checkKnown(url);
    return super.withSeed(url);
  }

  override ownerOf(url: string): Site | undefined {
    this.#checkKnown(url);
    return super.ownerOf(url);
  }

  saveRedirects(site: Site, seed: Seed, redirects: string[]): Promise<void> {
    return this.#moveSeed(site, seed, { ...seed, redirects });
  }

  /** Has a seed stand for `directory` too. A site that was named after the seed alone takes that name, if it is free. */
  async saveWidenedSeed(site: Site, seed: Seed, directory: string): Promise<void> {
    const isRenamed =
      site.root === rootNamedBy(seed.url) &&
      directory === directoryOf(seed.url) &&
      (await this.#tx.runAndCount`
        UPDATE sites SET root = ${directory}
        WHERE id = ${site.id} AND NOT EXISTS (SELECT 1 FROM sites WHERE root = ${directory})`) > 0;
    const widened = { ...seed, widenedTo: [...seed.widenedTo, directory] };
    await this.#moveSeed(isRenamed ? { ...site, root: directory } : site, seed, widened);
  }

  /** In a long list most seeds redirect, so this does not touch the site's other seeds. */
  async #moveSeed(site: Site, from: Seed, to: Seed): Promise<void> {
    const tx = this.#tx;
    const seedsVersion = newSeedsVersion();
    await tx.update("sites", "id", [{ id: site.id, seedsVersion }]);
    await tx.update("seeds", "url", [
      { url: to.url, redirects: JSON.stringify(to.redirects), widenedTo: JSON.stringify(to.widenedTo) },
    ]);
    const seeds = site.seeds.with(site.seeds.indexOf(from), to);
    this.byId.set(site.id, { ...site, seeds });
    rememberSeeds(tx, seedsVersion, seeds, this.#writtenVersions.get(site.id));
    this.#writtenVersions.set(site.id, seedsVersion);

    const changed = await updateSiteKeys(tx, [{ ...site, seeds: [from] }], [{ ...site, seeds: [to] }]);
    for (const key of changed) {
      if (key.isKept) this.addKey(key, site.id);
      else this.removeKey(key, site.id);
    }
    // A URL that the site has left may belong to a wider one, which was not needed until now.
    if (changed.some(({ isKept }) => !isKept)) await this.#lookUpEach([...this.#knownUrls]);
  }

  async #lookUpEach(urls: string[]): Promise<void> {
    const tx = this.#tx;
    const narrow = [
      ...(await findKeys(tx, "seed", urls)),
      ...(await findKeys(tx, "directory", urls.flatMap(directoriesOf))),
    ].filter(({ siteId }) => siteId !== this.#supposedId);
    const found = new Set(narrow.map(({ kind, key }) => `${kind} ${key}`));
    const others = urls.filter(
      (url) => !found.has(`seed ${url}`) && !directoriesOf(url).some((root) => found.has(`directory ${root}`)),
    );
    await this.#addKeys([
      ...narrow,
      ...(await findOldestKeys(tx, "include", others.map(originOf), this.#supposedId)),
      ...(await findOldestKeys(tx, "host", others.map(hostOf), this.#supposedId)),
      ...(await findOldestKeys(tx, "domain", others.map(domainOfUrl), this.#supposedId)),
    ]);
    for (const url of urls) this.#knownUrls.add(url);
  }

  async #addKeys(keys: KeyRow[]): Promise<void> {
    await this.load(keys.map(({ siteId }) => siteId));
    for (const key of keys)
      if (this.byId.has(key.siteId) && key.siteId !== this.#supposedId) this.addKey(key, key.siteId);
  }

  #isLoaded(id: number): boolean {
    return this.byId.has(id) || this.#absentIds.has(id);
  }

  #checkKnown(url: string): void {
    if (!this.#knownHosts.has(hostOf(url)) && !this.#knownUrls.has(url))
      throw new Error(`The site of a URL on ${hostOf(url)} was not looked up.`);
  }
}

/** The sites with these ids. Use it to `get` them. */
export function loadSites(tx: Tx, ids: Iterable<number | null>): Promise<StoredSites> {
  return new StoredSites(tx).load(ids);
}

/** The sites that these URLs belong to. Use it to find the `ownerOf` each. */
export function lookUpSites(tx: Tx, urls: string[]): Promise<StoredSites> {
  return new StoredSites(tx).lookUp(urls);
}

export async function ownerOf(tx: Tx, url: string): Promise<Site | undefined> {
  return (await lookUpSites(tx, [url])).ownerOf(url);
}
