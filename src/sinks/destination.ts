import type { Clock } from "../core/clock.ts";
import type { Change } from "../core/records.ts";
import type { Update } from "../core/sink-records.ts";
import type { Network } from "../net/network.ts";

/** Tells that an update is safely there; or with a reason, that it will not be taken as it is. */
export type Settle = (update: Update, refusal?: string) => void;

/** The far end of a sink. */
export interface Destination {
  /**
   * Settles every update, or throws, and those not settled come again later. Any update may come twice. Those of one
   * page or entry must take effect in the order given.
   */
  deliver(updates: Update[], settle: Settle): Promise<void>;
  close?(): Promise<void>;
}

export interface Surroundings {
  network: Network;
  clock: Clock;
  /** Aborts when the delivery must stop. */
  signal: AbortSignal;
}

export interface Remote {
  /** Without credentials, which are among the headers. */
  url: string;
  headers: Record<string, string>;
  /** Whether the operator named it in person, so that it may have a private address. */
  isNamed: boolean;
}

/** A sink's settings, checked and complete. Those that are set by API are stored in this form. */
export type SinkDefinition = {
  name: string;
  events: Change["type"][];
  backfill: boolean;
  chunks: boolean;
} & (
  | ({ type: "opensearch" | "elasticsearch" | "meilisearch"; index: string } & Remote)
  | ({ type: "webhook"; secrets: string[]; content: boolean; concurrency: number } & Remote)
  | { type: "folder"; path: string }
);

/** The destination is not taking anything just now. */
export class SinkTrouble extends Error {
  readonly retryAfterMs: number | null;

  constructor(message: string, retryAfterMs: number | null = null) {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}
