import { getOrAdd } from "../core/collections.ts";
import { coversDomain, directoryOf, pathOf, type Seed, type Site } from "../core/site.ts";
import { hostOf, originOf } from "../core/url.ts";
import { domainOf } from "./domain.ts";
import { isAnchored, matchesPattern } from "./patterns.ts";

/** The directories that a site covers: its seeds', and their counterparts where the seeds have moved. */
export function rootsOf(site: Site): string[] {
  return [...new Set(site.seeds.flatMap(rootsOfSeed))];
}

function rootsOfSeed({ url, redirects }: Seed): string[] {
  const movedTo = redirects.at(-1);
  if (movedTo === undefined) return [directoryOf(url)];
  const target = pathOf(movedTo);
  // `/docs` that leads into `/docs/` meant that directory, and `/` that leads to `/en/` still means everything.
  const directory = [`${pathOf(url)}/`, pathOf(directoryOf(url))].find((path) => target.startsWith(path));
  if (directory === undefined) return [directoryOf(url), directoryOf(movedTo)];
  return [originOf(url) + directory, originOf(movedTo) + directory];
}

/** Finds the site that a URL belongs to. Where sites overlap, that is the narrowest. */
export class SiteDirectory {
  readonly #byId = new Map<number, Site>();
  readonly #byRoot = new Map<string, Site>();
  readonly #includersByOrigin = new Map<string, Site[]>();
  readonly #byHost = new Map<string, Site>();
  readonly #byDomain = new Map<string, Site>();
  readonly #namedOrigins = new Set<string>();
  readonly #bySeed = new Map<string, Site>();

  constructor(sites: Site[]) {
    for (const site of sites) this.#add(site);
  }

  get(id: number): Site | undefined {
    return this.#byId.get(id);
  }

  all(): Site[] {
    return [...this.#byId.values()];
  }

  /** Whether the operator typed this origin, rather than a link or a redirect leading to it. */
  isNamed(origin: string): boolean {
    return this.#namedOrigins.has(origin);
  }

  /** The site of which this is a seed, or the place that a seed has moved to. */
  withSeed(url: string): Site | undefined {
    return this.#bySeed.get(url);
  }

  ownerOf(url: string): Site | undefined {
    return this.#bySeed.get(url) ?? this.#byDirectory(url) ?? this.#widerOwner(url);
  }

  /** The site that would own this site's root if it did not exist. */
  enclosing(site: Site): Site | undefined {
    const parent = pathOf(site.root) === "/" ? undefined : this.#byDirectory(site.root.slice(0, -1));
    const owner = parent ?? this.#widerOwner(site.root);
    return owner === site ? undefined : owner;
  }

  #byDirectory(url: string): Site | undefined {
    const pathStart = originOf(url).length;
    for (let end = directoryOf(url).length - 1; end >= pathStart; end = url.lastIndexOf("/", end - 1)) {
      const site = this.#byRoot.get(url.slice(0, end + 1));
      if (site) return site;
    }
    return undefined;
  }

  #widerOwner(url: string): Site | undefined {
    const includes = (site: Site) => anchoredIncludes(site).some((pattern) => matchesPattern(pattern, url));
    return (
      this.#includersByOrigin.get(originOf(url))?.find(includes) ??
      this.#byHost.get(hostOf(url)) ??
      (this.#byDomain.size > 0 ? this.#byDomain.get(domainOf(hostOf(url))) : undefined)
    );
  }

  #add(site: Site): void {
    this.#byId.set(site.id, site);
    for (const { url, redirects, isNamed } of site.seeds) {
      if (isNamed) this.#namedOrigins.add(originOf(url));
      this.#bySeed.set(url, site);
      for (const hop of redirects) getOrAdd(this.#bySeed, hop, () => site);
    }
    for (const root of rootsOf(site)) {
      // A site named for this directory outranks one that was redirected here.
      if (root === site.root || !this.#byRoot.has(root)) this.#byRoot.set(root, site);
      if (anchoredIncludes(site).length > 0) getOrAdd(this.#includersByOrigin, originOf(root), () => []).push(site);
      if (site.settings.scope === "host") getOrAdd(this.#byHost, hostOf(root), () => site);
      if (coversDomain(site)) getOrAdd(this.#byDomain, domainOf(hostOf(root)), () => site);
    }
  }
}

/** These name a place, so they may reach outside the seed's directory. */
function anchoredIncludes(site: Site): string[] {
  return site.settings.include?.filter(isAnchored) ?? [];
}
