import type { Phrase, Query, Site } from "../../core/search/query.ts";
import { type FullText, TITLE_WEIGHT } from "../full-text.ts";
import { required } from "../sql.ts";
import { toNeedle, toTsquery, toVector } from "./text-vectors.ts";
import type { PostgresTransaction } from "./transaction.ts";

export const FULL_TEXT_SCHEMA = `
  CREATE TABLE search_index (id BIGINT PRIMARY KEY, length INTEGER NOT NULL, terms TSVECTOR NOT NULL, overflow TEXT)
    WITH (toast_tuple_target = 8160);
  ALTER TABLE search_index ALTER terms SET STORAGE EXTERNAL;
  CREATE INDEX search_terms ON search_index USING gin (terms)`;

/** Ranking reads every match, so a query of only very common words is answered from this many of them. */
const MOST_RANKED = 20_000;
// As in FTS5.
const BM25 = { k1: 1.2, b: 0.75, leastIdf: 1e-6 };

/** PostgreSQL's full-text index, ranked by the same BM25 as SQLite's. */
export class TextSearch implements FullText {
  readonly #tx: PostgresTransaction;

  constructor(tx: PostgresTransaction) {
    this.#tx = tx;
  }

  async add(documents: { id: number; title: string; body: string }[]): Promise<void> {
    await this.#tx.insert(
      "search_index",
      documents.map(({ id, title, body }) => ({ id, ...toVector(title, body) })),
    );
  }

  async remove(ids: number[]): Promise<void> {
    if (ids.length > 0) await this.#tx.run`DELETE FROM search_index WHERE id IN ${ids}`;
  }

  async match(query: Query, limit: number): Promise<{ urlId: number; score: number }[]> {
    if (query.required.length === 0) return [];
    // A GIN index can be read in no other way.
    await this.#tx.once("SET LOCAL enable_bitmapscan = on");
    const phrases = query.required.flat();
    const { idfs, meanLength } = await this.#statistics(phrases);

    const values: unknown[] = [];
    const bind: Bind = (value, type) => `$${values.push(value)}::${type}`;
    const candidates = query.required
      .map((group) => `(${group.map((phrase) => toTsquery(phrase, "&")).join(" | ")})`)
      .join(" & ");
    const conditions = [
      ...query.required.map((group) => group.map((phrase) => holds(phrase, bind)).join(" OR ")),
      ...query.excluded.map((phrase) => `NOT ${holds(phrase, bind)}`),
      ...(query.sites.length > 0 ? [query.sites.map((site) => liesOn(site, bind)).join(" OR ")] : []),
    ];
    const frequencies = phrases.map((phrase, index) => `${frequencyOf(phrase, bind)} AS f${index}`);
    const { k1, b } = BM25;
    const damping = `${k1} * (${1 - b} + ${b} * length / ${bind(meanLength, "float8")})`;
    const score = idfs
      .map((idf, index) => `${bind(idf * (k1 + 1), "float8")} * f${index} / (f${index} + ${damping})`)
      .join(" + ");
    return this.#tx.once(
      `SELECT url_id, ${score} AS score FROM (
        SELECT d.id, d.url_id, i.length, ${frequencies} FROM search_index i JOIN search_documents d ON d.id = i.id
        WHERE i.terms @@ ${bind(candidates, "tsquery")} AND (${conditions.join(") AND (")}) LIMIT ${MOST_RANKED}) matches
      ORDER BY score DESC, id LIMIT ${bind(limit, "int")}`,
      values,
    );
  }

  async #statistics(phrases: Phrase[]): Promise<{ idfs: number[]; meanLength: number }> {
    const { total, meanLength } = required(
      await this.#tx.get<{ total: number; meanLength: number }>`
        SELECT (SELECT coalesce(sum(count), 0) FROM tallies WHERE state = 'indexed') AS total,
          (SELECT coalesce(avg(length), 1) FROM (SELECT length FROM search_index ORDER BY id DESC LIMIT 2000) latest) AS mean_length`,
    );
    if (phrases.length === 1) return { idfs: [1], meanLength };
    const counts = await this.#tx.once<{ pages: number }>(
      `SELECT (SELECT count(*) FROM (SELECT FROM search_index WHERE terms @@ phrase LIMIT ${10 * MOST_RANKED}) some_pages) AS pages
      FROM unnest($1::tsquery[]) phrase`,
      [phrases.map((phrase) => toTsquery(phrase, "&"))],
    );
    const idfOf = (pages: number) =>
      Math.max(BM25.leastIdf, Math.log((Math.max(0, total - pages) + 0.5) / (pages + 0.5)));
    return { idfs: counts.map(({ pages }) => idfOf(pages)), meanLength };
  }
}

/** Returns the placeholder for a value. */
type Bind = (value: unknown, type: string) => string;

function holds(phrase: Phrase, bind: Bind): string {
  // As a function, so that the planner does not ask the index again for what the candidates' query has settled.
  const byPosition = `ts_match_vq(i.terms, ${bind(toTsquery(phrase, "<->"), "tsquery")})`;
  if (phrase.terms.length === 1) return byPosition;
  return `CASE WHEN i.overflow IS NULL THEN ${byPosition} ELSE strpos(i.overflow, ${bind(toNeedle(phrase), "text")}) > 0 END`;
}

/** Each occurrence is one cover, which counts with the weight of the title or of the body. */
function frequencyOf(phrase: Phrase, bind: Bind): string {
  return `${TITLE_WEIGHT} * ts_rank_cd('{${1 / TITLE_WEIGHT}, 0, 0, 1}', i.terms, ${bind(toTsquery(phrase, "<->"), "tsquery")})`;
}

/** A host matches on any port unless one is given, and with its subdomains. */
function liesOn({ host, path }: Site, bind: Bind): string {
  const name = bind(`.${host}`, "text");
  return `(strpos('.' || d.host || '/', ${name} || '/') > 0 OR strpos('.' || d.host, ${name} || ':') > 0)
    AND starts_with(replace(d.path, '?', '/') || '/', ${bind(`${path.replaceAll("?", "/")}/`, "text")})`;
}
