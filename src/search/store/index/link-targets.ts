import { normalizePageUrl } from "../../../core/url.ts";
import type { Tx } from "../../../db/sql.ts";
import { decodeIds, lookUpIds } from "../../../pages/index.ts";
import type { IndexedLink } from "../../policy/index/segment-builder.ts";
import type { TextLink } from "../../policy/outline.ts";

/** A fragment that names a place in a page, and is no route. */
const PLACE = /#(?![!/]).*/;

/** The ids of the URLs that a batch of pages link to. Each is looked up once, since pages mostly share them. */
export class LinkTargets {
  readonly #ids = new Map<string, number | undefined>();

  async lookUp(tx: Tx, links: TextLink[]): Promise<void> {
    const targets = new Map<string, string>();
    for (const link of links) {
      const url = link.url.replace(PLACE, "");
      if (this.#ids.has(url)) continue;
      this.#ids.set(url, undefined);
      const target = normalizePageUrl(url);
      if (target !== null) targets.set(url, target);
    }
    const idOf = await lookUpIds(tx, new Set(targets.values()));
    for (const [url, target] of targets) this.#ids.set(url, idOf(target));
  }

  /** Leaves out a page's links to itself, and those that are not among its `targets` because they are `nofollow`. */
  followed(links: TextLink[], { urlId, targets }: { urlId: number; targets: Uint8Array | null }): IndexedLink[] {
    const followed = new Set(links.length > 0 && targets ? decodeIds(targets) : []);
    const found: IndexedLink[] = [];
    for (const { url, text, isListed } of links) {
      const targetId = this.#ids.get(url.replace(PLACE, "")) ?? urlId;
      if (targetId !== urlId && followed.has(targetId)) found.push({ targetId, text, isListed });
    }
    return found;
  }
}
