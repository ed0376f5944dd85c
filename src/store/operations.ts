import { changesAfter } from "./changes.ts";
import { claim } from "./frontier/claim.ts";
import { take } from "./frontier/take.ts";
import { inspect } from "./inspect.ts";
import { pagesAfter } from "./pages.ts";
import { beginPass, finishPass, passOutlook } from "./passes.ts";
import { search, searchLag, updateSearch } from "./search.ts";
import { settle } from "./settle/settle.ts";
import { registerSites, siteSeeds } from "./sites.ts";
import type { Tx } from "./sql.ts";
import { status } from "./status.ts";
import { workerTally } from "./tallies.ts";
import { joinAsWorker, listWorkers, renewWorker, retireWorkers } from "./workers.ts";

const READS = {
  changesAfter,
  inspect,
  listWorkers,
  pagesAfter,
  passOutlook,
  search,
  searchLag,
  siteSeeds,
  status,
  workerTally,
};
const WRITES = {
  beginPass,
  claim,
  finishPass,
  joinAsWorker,
  registerSites,
  renewWorker,
  retireWorkers,
  settle,
  take,
  updateSearch,
};
const OPERATIONS = { ...READS, ...WRITES };

export type Operations = typeof OPERATIONS;
export type OperationName = keyof Operations;

export function writes(name: OperationName): boolean {
  return name in WRITES;
}

export function perform(name: OperationName, tx: Tx, input: unknown[]): Promise<unknown> {
  return (OPERATIONS[name] as (tx: Tx, ...input: unknown[]) => Promise<unknown>)(tx, ...input);
}
