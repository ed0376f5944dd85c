// Search is a reader of the change log like any other, with its cursor in `counters`.

import { unpackText } from "../core/packing.ts";
import type { SearchHit } from "../core/records.ts";
import { parseQuery } from "../core/search/query.ts";
import { makeSnippet } from "../core/search/snippet.ts";
import { indexText } from "../core/search/terms.ts";
import { pathOf } from "../core/site.ts";
import { hostOf } from "../core/url.ts";
import { isNearDuplicate } from "../policy/duplicates.ts";
import { searchWeight } from "../policy/importance.ts";
import { lockCounter, raiseCounter, readCounter } from "./counters.ts";
import { type ContentRow, type PageRow, simhashOf } from "./pages.ts";
import { required, type Tx } from "./sql.ts";

const CHANGES_AT_ONCE = 500;
/** Enough matches to fill the results even where many are grouped. */
const CANDIDATES_A_HIT = 5;
const LEAST_CANDIDATES = 200;

/** How many changes search has yet to see. */
export async function searchLag(tx: Tx): Promise<number> {
  return (await readCounter(tx, "last_change")) - (await readCounter(tx, "last_searchable_change"));
}

/** Applies the next few changes, and returns how many. */
export async function updateSearch(tx: Tx): Promise<number> {
  const cursor = await lockCounter(tx, "last_searchable_change");
  const changes = await tx.all<{ cursor: number; urlId: number; url: string }>`
    SELECT cursor, url_id, url FROM changes WHERE cursor > ${cursor} ORDER BY cursor LIMIT ${CHANGES_AT_ONCE}`;
  if (changes.length === 0) return 0;

  const latest = new Map(changes.map((change) => [change.urlId, change]));
  const urlIds = [...latest.keys()];
  const outdated = await tx.all<{ id: number }>`DELETE FROM search_documents WHERE url_id IN ${urlIds} RETURNING id`;
  await tx.fullText.remove(outdated.map(({ id }) => id));

  const documents = (
    await tx.all<ContentRow>`SELECT url_id, title, description, packed FROM contents WHERE url_id IN ${urlIds}`
  )
    .map((content) => ({ ...content, ...required(latest.get(content.urlId)) }))
    .sort((a, b) => a.cursor - b.cursor);
  await tx.insert(
    "search_documents",
    documents.map(({ cursor, urlId, url }) => ({ id: cursor, urlId, host: hostOf(url), path: pathOf(url) })),
  );
  await tx.fullText.add(documents.map((document) => toSearchable(document.cursor, document)));
  await raiseCounter(tx, "last_searchable_change", required(changes.at(-1)).cursor - cursor);
  return changes.length;
}

export function toSearchable(
  id: number,
  { title, description, packed }: ContentRow,
): { id: number; title: string; body: string } {
  return { id, title: indexText(title ?? ""), body: indexText(`${unpackText(packed)}\n${description ?? ""}`) };
}

type Candidate = Pick<PageRow, "urlId" | "simhashLow" | "simhashHigh" | "importance"> & { url: string; siteId: number };

export async function search(tx: Tx, text: string, limit: number): Promise<SearchHit[]> {
  const query = parseQuery(text);
  const matches = await tx.fullText.match(query, Math.max(LEAST_CANDIDATES, limit * CANDIDATES_A_HIT));
  const rows = await tx.all<Candidate>`
    SELECT p.url_id, p.simhash_low, p.simhash_high, p.importance, u.url, u.site_id FROM pages p JOIN urls u ON u.id = p.url_id
    WHERE p.url_id IN ${matches.map(({ urlId }) => urlId)} AND p.hash IS NOT NULL`;
  const candidates = new Map(rows.map((row) => [row.urlId, row]));
  const ranked = matches
    .flatMap(({ urlId, score }) => {
      const page = candidates.get(urlId);
      return page ? { page, score: score * searchWeight(page.importance) } : [];
    })
    .sort((a, b) => b.score - a.score);

  const groups: { best: Candidate; score: number; similar: string[] }[] = [];
  for (const { page, score } of ranked) {
    const group = groups.find(
      ({ best }) => best.siteId === page.siteId && isNearDuplicate(simhashOf(best), simhashOf(page)),
    );
    if (group) group.similar.push(page.url);
    else if (groups.length < limit) groups.push({ best: page, score, similar: [] });
  }

  const hits: SearchHit[] = [];
  for (const { best, score, similar } of groups) {
    const { title, description, packed } = required(
      await tx.get<ContentRow>`SELECT * FROM contents WHERE url_id = ${best.urlId}`,
    );
    const inText = makeSnippet(unpackText(packed), query);
    const inDescription = inText.highlights.length === 0 && description ? makeSnippet(description, query) : null;
    const { text: snippet, highlights } = inDescription?.highlights.length ? inDescription : inText;
    hits.push({ url: best.url, title, snippet, highlights, score, similar });
  }
  return hits;
}
