// The records that users see, in the library and as JSON. Times are ISO 8601 in UTC.
import type { Reason } from "./reasons.ts";

export interface Page {
  url: string;
  title: string | null;
  description: string | null;
  /** The main content, plain. */
  text: string;
  markdown: string;
  language: string | null;
  fetchedAt: string;
  changedAt: string;
  /** Changes exactly when the page is reported as changed. */
  hash: string;
  /** 1 is an average page. */
  importance: number;
}

export interface SearchHit {
  url: string;
  title: string | null;
  snippet: string;
  /** Where the query matches `snippet`, as [start, end) in UTF-16 units. */
  highlights: [number, number][];
  score: number;
  /** Pages of the same site that match too and say nearly the same. */
  similar: string[];
}

export interface Change {
  cursor: number;
  type: "page.added" | "page.changed" | "page.removed";
  url: string;
  at: string;
  /** Why a page was removed. */
  reason: Reason | null;
}

/** `new` has no verdict yet; `read` is a sitemap that was. */
export type UrlState = "new" | "indexed" | "read" | "skipped" | "failed";
export type FoundVia = "seed" | "link" | "redirect" | "canonical" | "sitemap" | "robots";

export interface Inspection {
  url: string;
  /** `unknown` has never been seen; `reason` then says what would refuse it. */
  state: UrlState | "unknown";
  /** On an indexed page, what went wrong at its last fetch. */
  reason: Reason | null;
  explanation: string | null;
  /** The very rule, status or message. */
  detail: string | null;
  site: string | null;
  found: { via: FoundVia; on: string | null; at: string; depth: number } | null;
  /** What it redirects to, or duplicates. */
  target: string | null;
  title: string | null;
  status: number | null;
  fetchedAt: string | null;
  changedAt: string | null;
  queued: boolean;
  nextFetchAt: string | null;
  nextFetchWhy: string;
}

export type ReasonCounts = Partial<Record<Reason, number>>;

export interface Tally {
  indexed: number;
  queued: number;
  skipped: ReasonCounts;
  /** Includes indexed pages whose last fetch failed. */
  failed: ReasonCounts;
}

export interface SiteStatus extends Tally {
  url: string;
  pass: { startedAt: string; finishedAt: string | null } | null;
}

export interface HostTrouble {
  host: string;
  error: string | null;
  pausedUntil: string | null;
}

export interface Status extends Tally {
  sites: SiteStatus[];
  /** The hosts that are failing or paused, at most 100. */
  hosts: HostTrouble[];
  workers: { id: number; machine: string; pid: number; startedAt: string; leases: number }[];
  /** The end of the change log. */
  cursor: number;
}

export interface Progress {
  /** Pages requested in this run. */
  fetched: number;
  added: number;
  changed: number;
  removed: number;
  unchanged: number;
  /** Requests that failed, whether or not a retry then worked. */
  errors: number;
  queued: number;
  elapsedMs: number;
}

/** `indexed`, `skipped` and `failed` describe the crawled sites as they now stand, earlier runs included. */
export interface CrawlSummary extends Progress, Tally {
  ended: "finished" | "page-limit" | "time-limit" | "interrupted";
  /** False when not one seed's host could be reached. */
  answered: boolean;
  gaveUpOn: HostTrouble[];
}
