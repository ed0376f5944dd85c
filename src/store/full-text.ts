import type { Query } from "../core/search/query.ts";

/** A word in the title counts as this many in the body. */
export const TITLE_WEIGHT = 12;

/** The one part of the store that each database does in its own way. Text arrives normalised by `indexText`. */
export interface FullText {
  /** Ids are those of `search_documents`, and rise. */
  add(documents: { id: number; title: string; body: string }[]): Promise<void>;
  remove(ids: number[]): Promise<void>;
  /** The best matches first. A higher score is better. */
  match(query: Query, limit: number): Promise<{ urlId: number; score: number }[]>;
}
