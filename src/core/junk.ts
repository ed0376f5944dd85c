// The evidence by which traps and soft 404s are known.
import type { Simhash } from "./work.ts";

/** What a page says that a page generator could not have filled in from its address or the date. */
export interface Gist {
  /** Hashes of its longest lines. */
  lines: number[];
  /** A hash of its figures and codes, if it has any. */
  codes: number | null;
}

export interface ErrorPage {
  /** The probe's address, or where it was redirected. */
  url: string;
  redirected: boolean;
  title: string | null;
  opening: string;
  canonical: string | null;
  simhash: Simhash;
}
