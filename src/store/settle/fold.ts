import type { Refusal } from "../../core/work.ts";
import { displaces, isNearlyIdentical } from "../../policy/duplicates.ts";
import { type PageRow, simhashOf } from "../pages.ts";
import { required } from "../sql.ts";
import type { UrlRow } from "../url-rows.ts";
import type { Verdict } from "./doubt-book.ts";
import type { Indexable } from "./index-book.ts";
import type { Settlement } from "./settlement.ts";

/**
 * Keeps one copy of each content within a site. Returns the original if this page is the one to go;
 * if it has the better claim, the indexed copies go instead.
 */
export async function foldIntoOriginal(settlement: Settlement, row: UrlRow, page: Indexable): Promise<UrlRow | null> {
  const newcomer = { url: row.url, depth: row.depth, canonical: page.canonical };
  for (const twin of await twinsOf(settlement, row, page)) {
    const other = required((await settlement.load([twin.urlId]))[0]);
    const doubt = settlement.doubts.open(other.id);
    const verdict: Verdict | undefined = doubt && JSON.parse(doubt.verdict);
    if (verdict && verdict.state !== "indexed" && row.state !== "indexed") {
      // Its content has moved here, so there is nothing left to protect.
      settlement.remove(other, verdict.state, verdict.refusal);
    } else if (displaces(newcomer, { url: other.url, depth: other.depth, canonical: twin.canonical })) {
      settlement.remove(other, "skipped", asCopyOf(row));
      settlement.urls.edit(other, { targetId: row.id });
    } else {
      settlement.exclude(row, "skipped", asCopyOf(other));
      settlement.urls.edit(row, { targetId: other.id });
      return other;
    }
  }
  return null;
}

function asCopyOf(original: UrlRow): Refusal {
  return { reason: "duplicate", detail: `the same as ${original.url}` };
}

/** Pages with the same content; and with nearly the same, if one of the two names the other as canonical. */
async function twinsOf({ index, urls }: Settlement, row: UrlRow, page: Indexable): Promise<PageRow[]> {
  let canonicalId: number | undefined;
  if (page.canonical !== null && page.canonical !== row.url) {
    await urls.lookUp([page.canonical]);
    canonicalId = urls.withUrl(page.canonical)?.id;
    if (canonicalId !== undefined) await index.load([canonicalId]);
  }
  const isHinted = (other: PageRow) => other.urlId === canonicalId || other.canonical === row.url;

  const twins: PageRow[] = [];
  for (const other of index.rivalsOf(row, (other) => other.hash === page.hash || isHinted(other))) {
    const isTwin =
      other.hash === page.hash ||
      (isNearlyIdentical(simhashOf(other), page.simhash) && (await index.titleOf(other.urlId)) === page.title);
    if (isTwin) twins.push(other);
  }
  return twins;
}
