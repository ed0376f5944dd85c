// Which URLs belong to which site.

import { getOrAdd } from "../../core/collections.ts";
import { domainOfUrl } from "../../core/domain.ts";
import { hasPrefix, hostOf, originOf } from "../../core/url.ts";
import type { Site } from "../records.ts";
import { anchoredIncludes, directoriesOf, type KeyKind, keysOf, type SiteKey } from "./keys.ts";
import { matchesPattern } from "./patterns.ts";

/** A host with more than this counts as covered all over, which is quicker than to try them all. */
const MAX_PREFIXES = 8;

/** Finds the site that a URL belongs to, among those that it has been given. Where sites overlap, that is the narrowest. */
export class SiteLookup {
  protected readonly byId = new Map<number, Site>();
  /** The ids are ascending, so the oldest site comes first. */
  readonly #idsByKey = new Map<KeyKind, Map<string, number[]>>();
  /** By host, what a URL must start with to match any key but a domain. Most links can be turned away by this alone. */
  readonly #prefixesByHost = new Map<string, string[]>();

  constructor(sites: Site[] = []) {
    for (const site of sites) {
      this.byId.set(site.id, site);
      for (const key of keysOf(site)) this.addKey(key, site.id);
    }
  }

  get(id: number | null): Site | undefined {
    return id === null ? undefined : this.byId.get(id);
  }

  /** The site that has this URL as a seed, or else one with a seed that redirects to it. */
  withSeed(url: string): Site | undefined {
    const sites = this.#withKey("seed", url);
    return sites?.[1] ? (sites.find(({ seeds }) => seeds.some((seed) => seed.url === url)) ?? sites[0]) : sites?.[0];
  }

  ownerOf(url: string): Site | undefined {
    const mayMatch = this.#prefixesByHost.get(hostOf(url))?.some((prefix) => hasPrefix(url, prefix));
    if (!mayMatch) return this.#domainOwner(url);
    return this.withSeed(url) ?? this.#firstAt(directoriesOf(url)) ?? this.#widerOwner(url);
  }

  /** Whether a site is one of these, or lies inside one. */
  liesWithin(site: Site, ids: ReadonlySet<number>): boolean {
    const passed = new Set<Site>();
    for (let next: Site | undefined = site; next && !passed.has(next); ) {
      if (ids.has(next.id)) return true;
      passed.add(next);
      next = this.#firstAt(directoriesOf(next.root).slice(1)) ?? this.#widerOwner(next.root);
    }
    return false;
  }

  protected addKey({ kind, key }: Pick<SiteKey, "kind" | "key">, id: number): void {
    const ofKind = getOrAdd(this.#idsByKey, kind, () => new Map<string, number[]>());
    const ids = getOrAdd(ofKind, key, () => []);
    const before = ids.findLastIndex((older) => older <= id);
    if (ids[before] !== id) ids.splice(before + 1, 0, id);
    if (kind === "host") this.#addPrefix(key, "");
    else if (kind === "include") this.#addPrefix(hostOf(`${key}/`), key);
    else if (kind === "seed") this.#addPrefix(hostOf(key), key);
    // /docs/ also matches /docs.
    else if (kind === "directory") this.#addPrefix(hostOf(key), key.slice(0, -1));
  }

  protected removeKey({ kind, key }: Pick<SiteKey, "kind" | "key">, id: number): void {
    const ofKind = this.#idsByKey.get(kind);
    const others = ofKind?.get(key)?.filter((other) => other !== id) ?? [];
    if (others.length > 0) ofKind?.set(key, others);
    else ofKind?.delete(key);
  }

  #addPrefix(host: string, prefix: string): void {
    const known = this.#prefixesByHost.get(host) ?? [];
    if (known.some((shorter) => hasPrefix(prefix, shorter))) return;
    const prefixes = [...known.filter((longer) => !hasPrefix(longer, prefix)), prefix];
    this.#prefixesByHost.set(host, prefixes.length > MAX_PREFIXES ? [""] : prefixes);
  }

  #withKey(kind: KeyKind, key: string): Site[] | undefined {
    const ids = this.#idsByKey.get(kind)?.get(key);
    return ids?.map((id) => this.byId.get(id) as Site);
  }

  #firstAt(directories: string[]): Site | undefined {
    for (const root of directories) {
      const sites = this.#withKey("directory", root);
      // A site whose own root is this directory wins over one that was redirected here.
      if (sites) return sites.find((site) => site.root === root) ?? sites[0];
    }
    return undefined;
  }

  /** A site that reaches beyond its directory: by an `include` pattern, or by its scope. */
  #widerOwner(url: string): Site | undefined {
    const includes = (site: Site) => anchoredIncludes(site).some((pattern) => matchesPattern(pattern, url));
    return (
      this.#withKey("include", originOf(url))?.find(includes) ??
      this.#withKey("host", hostOf(url))?.[0] ??
      this.#domainOwner(url)
    );
  }

  #domainOwner(url: string): Site | undefined {
    return this.#idsByKey.has("domain") ? this.#withKey("domain", domainOfUrl(url))?.[0] : undefined;
  }
}
