import { normalizePageUrl } from "../../../core/url.ts";
import type { Tx } from "../../../db/sql.ts";
import { decodeIds, lookUpIds } from "../../../pages/index.ts";
import type { IndexedLink } from "../../policy/index/segment-builder.ts";
import type { TextLink } from "../../policy/outline.ts";

export interface LinkingPage {
  urlId: number;
  url: string;
  /** The links that may be followed. */
  targets: Uint8Array | null;
  links: TextLink[];
}

/** A link whose target has yet to be looked up. */
interface OpenLink {
  link: IndexedLink;
  url: string;
  followed: Set<number>;
}

const NO_TARGET = 0;
const MAX_KEPT_URLS = 20_000;

/** Finds the ids of the URLs that pages link to. It remembers them, since the pages of a site mostly share them. */
export class LinkTargets {
  /** By normalised URL. An id is believed only if the page has it among its targets, so it may be out of date. */
  readonly #ids = new Map<string, number>();

  /** For each page. Leaves out its links to itself, and those that are not among its targets, being `nofollow`. */
  async followed(tx: Tx, pages: LinkingPage[]): Promise<IndexedLink[][]> {
    if (this.#ids.size > MAX_KEPT_URLS) this.#ids.clear();
    for (const { url, urlId } of pages) this.#ids.set(url, urlId);
    const open: OpenLink[] = [];
    const found = pages.map((page) => this.#linksOf(page, open));
    if (open.length === 0) return found;
    this.#complete(open, await lookUpIds(tx, new Set(open.map(({ url }) => url))));
    return found.map((links) => links.filter(({ targetId }) => targetId !== NO_TARGET));
  }

  #linksOf({ urlId, url: ownUrl, targets, links }: LinkingPage, open: OpenLink[]): IndexedLink[] {
    const found: IndexedLink[] = [];
    if (links.length === 0 || !targets) return found;
    const followed = new Set(decodeIds(targets));
    followed.delete(urlId);
    for (const { url: written, text, isListed } of links) {
      const bare = withoutPlace(written);
      if (bare === ownUrl) continue;
      // Most links are written in their normal form.
      const known = this.#ids.get(bare);
      const url = known === undefined ? normalizePageUrl(bare) : bare;
      if (url === null || url === ownUrl) continue;
      const link = { targetId: known ?? this.#ids.get(url) ?? NO_TARGET, text, isListed };
      if (!followed.has(link.targetId)) open.push({ link, url, followed });
      found.push(link);
    }
    return found;
  }

  #complete(open: OpenLink[], idOf: (url: string) => number | undefined): void {
    for (const { link, url, followed } of open) {
      const id = idOf(url) ?? NO_TARGET;
      this.#ids.set(url, id);
      link.targetId = followed.has(id) ? id : NO_TARGET;
    }
  }
}

/** Without a fragment that names a place in the page, and is no route. */
function withoutPlace(url: string): string {
  let at = url.indexOf("#");
  while (at >= 0 && (url[at + 1] === "!" || url[at + 1] === "/")) at = url.indexOf("#", at + 1);
  return at < 0 ? url : url.slice(0, at);
}
