import { getOrAdd } from "../../core/collections.ts";
import { LIMITS } from "../../core/limits.ts";
import { withoutKeys } from "../../core/link-keys.ts";
import { lazyRequire } from "../../core/package.ts";
import { normalizeSearch, normalizeUrl, withRouteOf } from "../../core/url.ts";
import { codecs } from "../decode/encodings.ts";
import { ExpansionLimit } from "../limits.ts";
import type { RawLink } from "./metadata.ts";

const whatwg = lazyRequire<typeof import("@exodus/bytes/whatwg.js")>("@exodus/bytes/whatwg.js");

export interface Link {
  url: string;
  /** Every link to this address is marked nofollow, ugc or sponsored. */
  nofollow: boolean;
}

/**
 * An address whose path is normal as it stands: it has no escape, and no segment that starts with a dot. The groups are
 * a host that is normal too (in lower case, with no port, and neither an IP address nor Punycode), or else the way to a
 * directory; and a query that the URL parser would leave as it is.
 */
const PLAIN_ADDRESS = new RegExp(
  [
    String.raw`^(?:(https?://(?:[a-z\d]{1,63}(?:-[a-z\d]{1,63}){0,8}\.){1,8}[a-z]{2,24}/)`,
    String.raw`|(/(?!/)|(?:\.\.?/){1,9})|(?=[\w~-][\w.~-]*(?:[/?]|$)))`,
    String.raw`(?!\.)(?:[\w.~:+,=-]|/(?!\.))*`,
    String.raw`(\?[\w.~:+,=/%&;-]*)?$`,
  ].join(""),
);
const NON_ASCII_RUN = /[\u0080-\uFFFF]+/g;
/** The URL Standard's special-query percent-encode set. */
const QUERY_ESCAPES = " \"#'<>";

/** Whether a link stays in its page. A route such as `#/guide` does not, unless it goes on to name a place. */
export function isInPageLink(href: string): boolean {
  return href.startsWith("#") && !/^#[/!][^?#]*$/.test(href);
}

/** Resolves a page's addresses as a browser would, each distinct one once. */
export class LinkResolver {
  readonly base: string;
  /** Null where queries are sent as UTF-8. */
  private readonly queryEncoding: string | null;
  private readonly resolved = new Map<string, string | null>();
  private readonly directories = new Map<string, string | null>();
  private readonly expansion = new ExpansionLimit("addresses");

  constructor(pageUrl: string, baseHref: string | null, encoding: string) {
    this.base = baseUrl(pageUrl, baseHref);
    this.queryEncoding = encoding.startsWith("UTF-") || encoding === "replacement" ? null : encoding;
  }

  /** The normalised address, or null if it is not one that can be crawled. */
  resolve(href: string): string | null {
    const hash = href.indexOf("#");
    // After a space the "#" is kept, or the space would be trimmed as if it ended the address.
    const target = hash < 0 ? href : href.slice(0, href[hash - 1] === " " ? hash + 1 : hash);
    let url = this.resolved.get(target);
    if (url === undefined) {
      url = this.resolvePlain(target) ?? normalizeUrl(this.encodeQuery(target), this.base);
      this.resolved.set(target, url);
    }
    return this.expansion.add(url);
  }

  /** Like `resolve`, but keeps a route. */
  resolvePage(href: string): string | null {
    const url = this.resolve(href);
    return url && withRouteOf(href, url);
  }

  /** Like `resolve`, but keeps the fragment, for a link in Markdown. */
  resolveWithFragment(href: string): string | null {
    const url = this.resolve(href);
    const hash = href.indexOf("#");
    return url === null || hash < 0 || hash === href.length - 1 ? url : url + href.slice(hash).trimEnd();
  }

  /** One link for each address, in order of first appearance. */
  distinctLinks(rawLinks: RawLink[], pages: Pick<LinkResolver, "resolve"> = this): Link[] {
    const links = new Map<string, Link>();
    for (const { href, nofollow } of rawLinks) {
      const url = pages.resolve(href);
      if (url === null) continue;
      const link = links.get(url);
      if (link) link.nofollow &&= nofollow;
      else links.set(url, { url, nofollow });
    }
    return [...links.values()];
  }

  /** Most links are normal already, or need only be joined to the base, which costs a fraction of parsing them. */
  private resolvePlain(href: string): string | null {
    const parts = href.length <= LIMITS.urlLength ? PLAIN_ADDRESS.exec(href) : null;
    if (parts === null) return null;
    const { 1: site, 2: way = "", 3: search } = parts;
    const address = search ? href.slice(0, -search.length) + normalizeSearch(search) : href;
    if (site) return address;
    const directory = getOrAdd(this.directories, way, () => normalizeUrl(way || ".", this.base));
    return directory && directory + address.slice(way.length);
  }

  /** A path is always sent as UTF-8, but a query in the page's own encoding. */
  private encodeQuery(href: string): string {
    const encoding = this.queryEncoding;
    const query = encoding === null ? -1 : href.indexOf("?");
    if (encoding === null || query < 0) return href;
    const encode = (run: string) => {
      // Loading the decoders registers the East Asian encodings, which the call below needs.
      codecs();
      return whatwg().percentEncodeAfterEncoding(encoding, run, QUERY_ESCAPES);
    };
    return href.slice(0, query) + href.slice(query).replace(NON_ASCII_RUN, encode);
  }
}

/** Resolves the addresses that are written into a signed-in page's Markdown. */
export class KeylessResolver extends LinkResolver {
  override resolve(href: string): string | null {
    const url = super.resolve(href);
    return url && withoutKeys(url);
  }
}

function baseUrl(pageUrl: string, baseHref: string | null): string {
  // An overlong base would be copied into every link, and none of them could be fetched.
  if (baseHref === null || baseHref.length > LIMITS.urlLength || !URL.canParse(baseHref, pageUrl)) return pageUrl;
  const base = new URL(baseHref, pageUrl);
  return base.protocol === "data:" || base.protocol === "javascript:" ? pageUrl : base.href;
}
