import type { Progress } from "../core/records.ts";
import type { LoopParts } from "./lease-loop.ts";
import type { RunOptions } from "./settings.ts";

export interface Listeners {
  /** Stops it cleanly. Everything fetched is kept, and the next run goes on from there. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  /** Something that the operator should know, as a sentence. */
  onNotice?(message: string): void;
}

/** What any run of the lease loop is given. */
export type RunParts = Pick<LoopParts, "store" | "outages" | "clock" | "network" | "configuration">;

export interface WorkOptions extends RunOptions, Listeners {}

/** Starts a run with these options over the store's own. */
export type Runner = <Result>(
  options: WorkOptions,
  start: (parts: RunParts, listeners: Listeners) => Promise<Result>,
) => Promise<Result>;
