// The records of the hand-off that users see. Times are ISO 8601 in UTC.
import type { FeedEntry } from "./feed-records.ts";
import type { Change, EntryChange, Page, PageChange } from "./records.ts";

interface Common {
  /** Of the page or the entry: 32 hexadecimal digits that never change. */
  id: string;
  /** Null within a backfill. */
  cursor: number | null;
}

/**
 * A change with its content, as that stands when the update is read. `entry` is null once it has passed the retention,
 * or its feed has lost its last subscriber.
 */
export type Update =
  | (Common &
      Pick<PageChange, "url" | "at" | "cause"> & { type: "page.added" | "page.changed"; backfill: boolean; page: Page })
  | (Common & Pick<PageChange, "url" | "at" | "reason"> & { type: "page.removed" })
  | (Common & Omit<EntryChange, "cursor"> & { entry: FeedEntry | null });

export const SINK_TYPES = ["opensearch", "elasticsearch", "meilisearch", "webhook", "folder"] as const;
export type SinkType = (typeof SINK_TYPES)[number];

export interface SinkStatus {
  name: string;
  type: SinkType;
  /** Never with credentials. */
  target: string;
  /** One from the `settings` is served only by the processes that have them. */
  source: "settings" | "store";
  state: "ok" | "backfilling" | "failing";
  /** Whether it is still owed some of what the index held when it began. */
  backfilling: boolean;
  /** It has had every change up to here. */
  cursor: number;
  /** The changes after that, and the time of the first of them. */
  lag: number;
  behindSince: string | null;
  /** Updates that it has accepted, and when it last did. */
  delivered: number;
  deliveredAt: string | null;
  /** Updates that it has refused, and those of them that wait for another try. */
  refused: number;
  retrying: number;
  error: string | null;
  failingSince: string | null;
}

/** An update that a sink would not take. */
export interface RefusedUpdate {
  id: string;
  type: Change["type"];
  url: string;
  at: string;
  reason: string;
}

export function isDrained({ backfilling, lag, retrying }: SinkStatus): boolean {
  return !backfilling && lag + retrying === 0;
}
