import { isIP } from "node:net";
import { z } from "zod";
import { DAY, parseDuration } from "../core/duration.ts";
import { FreshetError } from "../core/errors.ts";
import type { RenderMode, Scope } from "../core/site.ts";
import { parseRange } from "../net/address.ts";
import { parseSeed, whyNotSeed } from "../parse/seeds.ts";

/** `250ms`, `10s`, `1h`, `30d`. */
export type Duration = string | 0;

/** These may be set for all sites, or for one. docs/settings.md explains each. */
export interface SiteOptions {
  scope?: Scope;
  include?: string[];
  exclude?: string[];
  maxDepth?: number;
  trapLimit?: number;
  delay?: Duration;
  perHost?: number;
  timeout?: Duration;
  /** `10MB`, or a number of bytes. */
  maxBody?: string | number;
  /** Each is `PATTERN=FACTOR`, or a bare factor for every page. */
  boost?: string[];
  screen?: boolean;
  render?: RenderMode;
  /** CSS selectors. */
  keep?: string[];
  drop?: string[];
}

/** Revisits a day, or in another period: `500/h`, `2/s`. */
export type Rate = number | string;

export interface OneSiteOptions extends SiteOptions {
  /** The most pages of this site to keep in the index. */
  maxPages?: number;
  /** For this site alone. */
  budget?: Rate;
  /** Pins it to the workers of this region, while there are any. */
  region?: string;
}

export interface SiteConfig extends OneSiteOptions {
  url: string;
  /** Sent to this site's origin and to no other. */
  headers?: Record<string, string>;
  auth?: { username: string; password: string } | { token: string };
}

export interface RunOptions extends SiteOptions {
  /** The most pages to fetch in one crawl. */
  maxPages?: number;
  maxTime?: Duration;
  /** For all sites together. */
  budget?: Rate;
  minInterval?: Duration;
  deepInterval?: Duration;
  removalGrace?: Duration;
  retention?: Duration;
  feedInterval?: Duration;
  domainQuota?: number;
  submissionQuota?: number;
  concurrency?: number;
  perAddress?: number;
  patience?: Duration;
  lease?: Duration;
  /** Where this worker is. */
  region?: string;
  sourceAddress?: string;
  /** The addresses or ranges that sites see this worker's requests come from. */
  egress?: string[];
  contact?: string;
  agent?: string;
  feedAgent?: string;
  allowNet?: string[];
  resolve?: string[];
  proxy?: string;
  noProxy?: string;
  /** The browser's program. By default it is looked for in the usual places. */
  chromium?: string;
  /** The most pages in the browser at once. */
  renderers?: number;
  /** A folder for WARC files, and the size at which each is closed. */
  warc?: string;
  warcSize?: string | number;
}

export interface Settings extends RunOptions {
  db?: string;
  /** These are for `serve`. */
  host?: string;
  port?: number;
  publicUrl?: string;
  openHub?: boolean;
  trustProxy?: string[];
  rateLimit?: number;
  addUrl?: boolean;
  addUrlPicture?: number;
  addUrlWork?: number;
  addUrlPerClient?: number;
  addUrlPerDomain?: number;
  addUrlQueue?: number;
  sites?: SiteConfig[];
}

/** Flags and the environment give only text, so each kind of value also reads its written form. */
function reading<Value>(expected: string, read: (text: string) => Value | null) {
  return z.unknown().transform((input, context) => {
    const isScalar = typeof input === "string" || typeof input === "number";
    const value = isScalar ? read(String(input).trim()) : null;
    if (value === null) context.addIssue(`expected ${expected}${isScalar ? `, but got ${JSON.stringify(input)}` : ""}`);
    return value as Value;
  });
}

const whole = (least: number) =>
  reading(`a whole number from ${least}`, (text) =>
    /^\d{1,15}$/.test(text) && Number(text) >= least ? Number(text) : null,
  );
const duration = (leastMs: number) =>
  reading(`a duration${leastMs > 0 ? ` from ${leastMs}ms` : ""} with a unit, such as 250ms, 10s, 1h or 30d`, (text) => {
    const ms = parseDuration(text);
    return ms !== null && ms >= leastMs ? ms : null;
  });
const bytes = (most: string, mostBytes: number) =>
  reading(`a size up to ${most}, such as 500kB or 10MB`, (text) => {
    const [, amount, prefix = ""] = /^(\d+(?:\.\d+)?) ?(?:([kmg])i?)?b?$/i.exec(text) ?? [];
    const size = Math.round(Number(amount) * 1024 ** ["", "k", "m", "g"].indexOf(prefix.toLowerCase()));
    return size >= 1 && size <= mostBytes ? size : null;
  });
const rate = reading("a number of revisits a day, or a rate such as 500/h", (text) => {
  const [, amount, unit = "d"] = /^(\d{1,12}(?:\.\d+)?)(?: ?\/ ?([smhd]|min))?$/.exec(text) ?? [];
  return amount === undefined ? null : (Number(amount) * DAY) / (parseDuration(`1${unit}`) ?? DAY);
});
const boost = reading(
  "a factor from 0.001 to 1000, alone or after a pattern, such as /news/*=5",
  (text): [string, number] | null => {
    const [, pattern = "*", factor] = /^(?:(.+)=)?(\d+(?:\.\d+)?)$/.exec(text) ?? [];
    return Number(factor) >= 0.001 && Number(factor) <= 1000 ? [pattern, Number(factor)] : null;
  },
);
// RFC 9309 section 2.2.1.
const agentName = reading("a name of letters, - and _", (text) => (/^[a-z_-]{1,60}$/i.test(text) ? text : null));
const text = reading("some text", (text) => text || null);
const flag = z.preprocess(
  String,
  reading("true or false", (text) => ({ true: true, false: false, 1: true, 0: false })[text.toLowerCase()] ?? null),
);
const asList = (input: unknown) => (Array.isArray(input) ? input : [input]);
const list = z.preprocess(asList, z.array(text));
const ranges = z.preprocess(
  asList,
  z.array(reading("an IP address or a range such as 192.0.2.0/28", (text) => (parseRange(text) ? text : null))),
);
/** No message quotes the value, which may be a password. */
const secret = z.union([z.string(), z.number()], "expected some text").transform(String);
const headerValue = secret.refine(
  (value) => /^[\t\x20-\x7e\x80-\xff]*$/.test(value),
  "it holds a character that a header cannot",
);

const siteOptions = {
  scope: z.enum(["path", "host", "domain", "web"], "expected path, host, domain or web"),
  include: list,
  exclude: list,
  maxDepth: whole(0),
  trapLimit: whole(1),
  maxPages: whole(1),
  delay: duration(0),
  perHost: whole(1),
  timeout: duration(1),
  maxBody: bytes("256MB", 2 ** 28),
  budget: rate,
  region: reading("a name of letters, digits, - and _", (text) =>
    /^\w[\w.-]{0,62}$/.test(text) ? text.toLowerCase() : null,
  ),
  boost: z.preprocess(asList, z.array(boost)),
  screen: flag,
  render: z.enum(["auto", "always", "never"], "expected auto, always or never"),
  keep: list,
  drop: list,
};

const siteSchema = z
  .strictObject({
    ...siteOptions,
    headers: z.record(
      z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/),
      headerValue,
      "expected header names with their values",
    ),
    auth: z.union(
      [z.strictObject({ username: secret, password: secret }), z.strictObject({ token: headerValue })],
      "expected either username and password, or token",
    ),
  })
  .partial()
  .extend({
    url: z.string("expected the site's address").transform((url, context) => {
      const seed = parseSeed(url);
      if (seed === null) context.addIssue(whyNotSeed(url));
      return seed as string;
    }),
  });

const settingsSchema = z
  .strictObject(
    {
      ...siteOptions,
      db: secret.refine((location) => location.trim() !== "", "expected a file's path, or a postgres:// address"),
      maxTime: duration(1),
      minInterval: duration(1),
      deepInterval: duration(100),
      removalGrace: duration(0),
      retention: duration(1),
      feedInterval: duration(100),
      domainQuota: whole(1),
      submissionQuota: whole(1),
      concurrency: whole(1),
      perAddress: whole(1),
      patience: duration(1),
      lease: duration(100),
      contact: reading("a web or e-mail address in ASCII", (text) => (/^[\x20-\x7e]{1,200}$/.test(text) ? text : null)),
      agent: agentName,
      feedAgent: agentName,
      sourceAddress: reading("an IP address", (text) => (isIP(text) ? text : null)),
      egress: ranges,
      trustProxy: ranges,
      host: text,
      port: whole(0).refine((port) => port <= 65_535, "expected a port up to 65535"),
      publicUrl: reading("an address such as https://freshet.example.com", (text) => {
        const url = URL.parse(text);
        const isPlain = /^https?:$/.test(url?.protocol ?? "") && !/[?#@]/.test(text);
        return url && isPlain ? url.href.replace(/\/+$/, "") : null;
      }),
      openHub: flag,
      addUrl: flag,
      addUrlPicture: whole(0),
      addUrlWork: whole(1),
      addUrlPerClient: whole(1),
      addUrlPerDomain: whole(1),
      addUrlQueue: whole(1),
      rateLimit: whole(1),
      allowNet: list,
      resolve: list,
      chromium: text,
      renderers: whole(1),
      warc: text,
      warcSize: bytes("1024GB", 2 ** 40),
      proxy: secret,
      noProxy: list.transform((hosts) => hosts.join(",")),
      sites: z.array(
        z.preprocess((site) => (typeof site === "string" ? { url: site } : site), siteSchema),
        "expected a list of sites, each starting with - url:",
      ),
    },
    "expected settings, each as name: value",
  )
  .partial();

/** Durations are in milliseconds here, and sizes in bytes. */
export type CheckedSettings = z.output<typeof settingsSchema>;
export type CheckedSite = z.output<typeof siteSchema>;
export type SettingPath = PropertyKey[];

/** `locate` names a setting as its author knows it: a flag, a variable, or a line of a file. */
export function checkSettings(input: unknown, locate = (path: SettingPath) => path.join(".")): CheckedSettings {
  const result = settingsSchema.safeParse(input);
  if (result.success) return result.data;
  const problems = result.error.issues.flatMap((issue) => {
    if (issue.code !== "unrecognized_keys") return `${locate(issue.path)}: ${issue.message}`;
    const known = Object.keys((issue.path.length > 0 ? siteSchema : settingsSchema).shape);
    return issue.keys.map(
      (key) => `${locate([...issue.path, key])}: there is no such setting here. Known: ${known.join(", ")}`,
    );
  });
  throw new FreshetError("usage", problems.join("\n"));
}

export const SETTING_NAMES = Object.keys(settingsSchema.shape);
