import type { Query } from "../../core/search/query.ts";
import { type FullText, TITLE_WEIGHT } from "../full-text.ts";
import type { Tx } from "../sql.ts";
import { matchExpression } from "./match-expression.ts";

// The text itself is kept compressed in `contents`, and `indexText` has done all that a cleverer tokenizer would.
export const FULL_TEXT_SCHEMA = `
  CREATE VIRTUAL TABLE search_index USING fts5(title, body, content = '', contentless_delete = 1, tokenize = 'ascii');
  INSERT INTO search_index (search_index, rank) VALUES ('hashsize', 8000000);`;

export class Fts5 implements FullText {
  readonly #tx: Tx;

  constructor(tx: Tx) {
    this.#tx = tx;
  }

  async add(documents: { id: number; title: string; body: string }[]): Promise<void> {
    for (const { id, title, body } of documents) {
      await this.#tx.run`INSERT INTO search_index (rowid, title, body) VALUES (${BigInt(id)}, ${title}, ${body})`;
    }
  }

  async remove(ids: number[]): Promise<void> {
    for (const id of ids.toSorted((a, b) => a - b)) {
      await this.#tx.run`DELETE FROM search_index WHERE rowid = ${BigInt(id)}`;
    }
  }

  async match(query: Query, limit: number): Promise<{ urlId: number; score: number }[]> {
    const expression = matchExpression(query);
    if (expression === null) return [];
    // A host matches on any port unless one is given, and with its subdomains.
    return this.#tx.all`
      SELECT d.url_id, -bm25(search_index, ${TITLE_WEIGHT}, 1) AS score
      FROM search_index CROSS JOIN search_documents d ON d.id = search_index.rowid
      WHERE search_index MATCH ${expression} AND (${query.sites.length} = 0 OR EXISTS (
        SELECT 1 FROM json_each(${JSON.stringify(query.sites)}) site
        WHERE (instr('.' || d.host || '/', '.' || (site.value ->> 'host') || '/')
            OR instr('.' || d.host, '.' || (site.value ->> 'host') || ':'))
          AND instr(replace(d.path, '?', '/') || '/', replace(site.value ->> 'path', '?', '/') || '/') = 1))
      ORDER BY score DESC, d.id LIMIT ${limit}`;
  }
}
