import { hasRoute, withoutRoute, withRouteOf } from "../../../core/url.ts";
import type { Tx } from "../../../db/sql.ts";
import { linksFrom } from "../importance/link-graph.ts";
import { lookUpIds, urlsOfIds } from "./url-ids.ts";
import { truncateUrl } from "./url-rows.ts";

/**
 * The URL under which the store knows an address that was copied from a browser. An unknown route may name a place in a
 * known one, as `#/guide?id=setup` does, or a place in a page that has no routes at all.
 */
export async function storedUrlOf(tx: Tx, url: string): Promise<string> {
  if (!hasRoute(url)) return url;
  const document = withoutRoute(url);
  const withoutPlace = withRouteOf(url.slice(document.length).split("?")[0] ?? "", document);
  const idOf = await lookUpIds(tx, [url, withoutPlace, document].map(truncateUrl));
  const known = [url, withoutPlace].find((one) => idOf(one) !== undefined);
  const id = idOf(truncateUrl(document));
  if (known !== undefined || id === undefined) return known ?? url;

  const links = await urlsOfIds(tx, (await linksFrom(tx, [id])).get(id) ?? []);
  return links.some((link) => link.startsWith(`${document}#`)) ? url : document;
}
