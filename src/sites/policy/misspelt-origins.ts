// Sites often give their own addresses with the wrong origin: http:// for https://, with or without `www.`, or with the
// host name that their generator had before anyone configured it. Those addresses are read on the site's real origin.

import { isIP } from "node:net";
import { isSameDomain, withoutPort, withoutWww } from "../../core/domain.ts";
import { hasPrefix, hostOf, originOf, pathOf } from "../../core/url.ts";
import type { Site } from "../records.ts";
import { landingOf } from "./roots.ts";
import type { SiteLookup } from "./scope.ts";

/** Names that RFC 2606 and RFC 6762 keep from use on the web. */
const RESERVED_NAME = /(?:^|\.)(?:localhost|local|invalid|example|example\.(?:com|net|org))$/;
const OWN_MACHINE = /^(?:127\.|0\.0\.0\.0$|\[::1?\]$)/;

/** The origin that serves the site, once its seed's redirects have been followed. */
export function homeOriginOf({ root, seeds: [seed] }: Site): string {
  return originOf(seed ? landingOf(seed) : root);
}

/** A link of a page on `origin`. It moves there only if it would otherwise be lost as out of scope. */
export function correctedLink(url: string, origin: string, sites: SiteLookup): string {
  if (!isOnTwinOf(url, origin) || sites.ownerOf(url)) return url;
  return sites.ownerOf(origin + pathOf(url)) ? origin + pathOf(url) : url;
}

/** The URLs whose sites `correctedLink` needs for these links. */
export function spellingsOfLinks(links: string[], origin: string): string[] {
  return links.filter((url) => isOnTwinOf(url, origin)).flatMap((url) => [url, origin + pathOf(url)]);
}

function isOnTwinOf(url: string, origin: string): boolean {
  if (hasPrefix(url, origin) && url[origin.length] === "/") return false;
  const [host, own] = [hostOf(url), origin.slice(origin.indexOf("/") + 2)];
  const mayDifferByWww = Math.abs(host.length - own.length) === "www.".length;
  return host === own || (mayDifferByWww && withoutWww(host) === withoutWww(own));
}

/** A page that a sitemap lists for a site on one of these origins. */
export function correctedEntry(url: string, origins: string[], sites: SiteLookup): string {
  const moved = onTwinOrigin(url, origins);
  if (moved === url) return url;
  const [owner, newOwner] = [sites.ownerOf(url), sites.ownerOf(moved)];
  if (!owner || !newOwner) return newOwner ? moved : url;
  // Both are in scope. Asking on an origin that the site has left would cost a redirect for every page.
  const hasLeft = originOf(url) === originOf(owner.root) && originOf(moved) === homeOriginOf(owner);
  return owner === newOwner && !sites.withSeed(url) && (hasLeft || isUpgrade(url, moved)) ? moved : url;
}

/** The URL on the first of these origins that differs from its own only in the scheme, `www.` or a missing port. */
export function onTwinOrigin(url: string, origins: string[]): string {
  if (originOf(url) === origins[0]) return url;
  const host = withoutWww(hostOf(url));
  const twin = origins.find((origin) => {
    const other = withoutWww(hostOf(`${origin}/`));
    return host === other || host === withoutPort(other);
  });
  return twin === undefined ? url : twin + pathOf(url);
}

/** Whether `moved` is `url` over HTTPS, on the same host name. */
export function isUpgrade(url: string, moved: string): boolean {
  const hasSameName = withoutPort(hostOf(url)) === withoutPort(hostOf(moved));
  return hasSameName && url.startsWith("http:") && moved.startsWith("https:");
}

/** Whether a URL's host is one such as localhost or example.com, which only stands in for that of the site at `origin`. */
export function hasPlaceholderHost(url: string, origin: string): boolean {
  if (originOf(url) === origin) return false;
  const name = withoutPort(hostOf(url));
  if (name === "localhost" || name.startsWith("[") || isIP(name)) return name === "localhost" || OWN_MACHINE.test(name);
  return RESERVED_NAME.test(name) && !isSameDomain(url, `${origin}/`);
}
