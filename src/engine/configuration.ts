import { defined } from "../core/collections.ts";
import { SECOND } from "../core/duration.ts";
import type { SiteSettings } from "../core/site.ts";
import { directoryOf, originOf } from "../core/url.ts";
import type { SiteProfile } from "../fetch/context.ts";
import type { PlanSettings } from "../policy/plan.ts";
import type { SiteRequest } from "../store/site-registry.ts";
import { headersOf } from "./setting-values.ts";
import type { CheckedSettings, CheckedSite } from "./settings.ts";

const DEFAULTS = {
  db: "freshet.db",
  concurrency: 256,
  perAddress: 8,
  patience: 15 * SECOND,
  lease: 30 * SECOND,
  renderers: 2,
  warcSize: 1024 ** 3,
  agent: "Freshetbot",
  feedAgent: "Freshet-Feedfetcher",
  host: "127.0.0.1",
  port: 8420,
  rateLimit: 100,
  addUrl: false,
  addUrlPicture: 3,
  addUrlWork: 500_000,
  addUrlPerClient: 20,
  addUrlPerDomain: 5,
  addUrlQueue: 1000,
};
const SITE_DEFAULTS: Omit<SiteProfile, "secretsFor"> = {
  delayMs: 250,
  perHost: 1,
  timeoutMs: 30 * SECOND,
  maxBodyBytes: 15 * 1024 * 1024,
  render: "auto",
  keep: [],
  drop: [],
};

interface Layer {
  settings: CheckedSettings;
  sitesByRoot: Map<string, CheckedSite>;
}

/** Settings in layers, each of which beats those before it. Within a layer, a site's own setting beats the general one. */
export class Configuration {
  readonly general: CheckedSettings & typeof DEFAULTS;
  readonly #layers: Layer[];

  /** The first layer is the configuration file's, even if it is empty. */
  constructor(layers: CheckedSettings[]) {
    this.general = Object.assign({}, DEFAULTS, ...layers.map(defined));
    this.#layers = layers.map((settings) => ({
      settings,
      sitesByRoot: new Map(settings.sites?.map((site) => [directoryOf(site.url), site])),
    }));
  }

  with(settings: CheckedSettings): Configuration {
    return new Configuration([...this.#layers.map((layer) => layer.settings), settings]);
  }

  get seeds(): string[] {
    return this.#layers.flatMap(({ settings }) => settings.sites?.map(({ url }) => url) ?? []);
  }

  /** How a site is fetched unless it has settings of its own. */
  get usualProfile(): SiteProfile {
    return this.profileOf("https://-/", {});
  }

  /** What a host is owed if we die before learning more about it. */
  get leastPauseMs(): number {
    return this.general.delay ?? SITE_DEFAULTS.delayMs;
  }

  /** Where sites see this process's requests come from, as far as it has been told. */
  get addresses(): string[] {
    const { egress, sourceAddress } = this.general;
    return egress ?? (sourceAddress ? [sourceAddress] : []);
  }

  get plan(): PlanSettings {
    const { budget, minInterval, deepInterval, removalGrace, retention, feedInterval, domainQuota, submissionQuota } =
      this.general;
    return defined({
      budget,
      minMs: minInterval,
      deepMs: deepInterval,
      removalGraceMs: removalGrace,
      retentionMs: retention,
      feedIntervalMs: feedInterval,
      domainQuota,
      submissionQuota,
    });
  }

  /** What the store must remember of a site's settings. Those of pace are looked up afresh by each process. */
  requestFor(seed: string): SiteRequest {
    const [general = {}, ...specific] = this.#settingsOf(directoryOf(seed)).map(withoutPace);
    return { seed, general, specific: Object.assign({}, ...specific) };
  }

  profileOf(root: string, stored: SiteSettings): SiteProfile {
    const secretsFor = (url: string) => {
      // The site's own also cover its origin's robots.txt and sitemaps, which lie outside its directory.
      const place = originOf(url) === originOf(root) && !url.startsWith(root) ? root : directoryOf(url);
      const entries = this.#layers.flatMap((layer) => entriesAround(layer, place));
      return Object.assign({}, ...entries.map(headersOf));
    };
    const [general, ...specific] = this.#settingsOf(root);
    return Object.assign({ secretsFor }, SITE_DEFAULTS, general, stored, ...specific);
  }

  /** Weakest first. What `add` has saved for a site beats the first of them, the file's general settings, and no other. */
  #settingsOf(root: string): SiteSettings[] {
    return this.#layers.flatMap((layer) => [
      // At the top level, these are about the whole run.
      toSiteSettings({ ...layer.settings, maxPages: undefined, budget: undefined, region: undefined }),
      ...entriesAround(layer, root).map(toSiteSettings),
    ]);
  }
}

function withoutPace({ delayMs, perHost, timeoutMs, maxBodyBytes, ...rest }: SiteSettings): SiteSettings {
  return rest;
}

/** The layer's entries for this directory and those above it on the same origin, widest first. */
function entriesAround({ sitesByRoot }: Layer, root: string): CheckedSite[] {
  const entries: CheckedSite[] = [];
  if (sitesByRoot.size === 0) return entries;
  for (let end = originOf(root).length; end >= 0; end = root.indexOf("/", end + 1)) {
    const entry = sitesByRoot.get(root.slice(0, end + 1));
    if (entry) entries.push(entry);
  }
  return entries;
}

export function toSiteSettings(settings: Omit<CheckedSite, "url">): SiteSettings {
  const { scope, include, exclude, maxDepth, maxPages, trapLimit, perHost, budget, region, screen } = settings;
  const { delay: delayMs, timeout: timeoutMs, maxBody: maxBodyBytes, boost: boosts, render, keep, drop } = settings;
  const reach = { scope, include, exclude, maxDepth, maxPages, trapLimit, screen };
  const pace = { perHost, delayMs, timeoutMs, maxBodyBytes, budget, boosts, region };
  return defined({ ...reach, ...pace, render, keep, drop });
}
