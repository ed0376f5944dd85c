// Keeps an inverter for each collection from one segment to the next, since it knows the words that it has met.

import { randomInt } from "node:crypto";
import { instantiateWasm } from "../../../core/wasm.ts";
import { Inverter, type InverterExports } from "../../policy/index/inverter.ts";
import type { Collection } from "../../policy/index/segment.ts";

/** About 150,000 distinct words. Its memory cannot shrink, so a larger one is given up. */
const MAX_KEPT_BYTES = 32 * 1024 * 1024;

const kept = new Map<Collection, Inverter>();

/** No one else has it until it is released. One whose segment is never finished is not released. */
export function acquireInverter(collection: Collection): Inverter {
  const inverter = kept.get(collection) ?? new Inverter(instantiate);
  kept.delete(collection);
  return inverter;
}

export function releaseInverter(collection: Collection, inverter: Inverter): void {
  if (inverter.allocatedBytes <= MAX_KEPT_BYTES) kept.set(collection, inverter);
}

function instantiate(host: object): InverterExports {
  const exports = instantiateWasm<InverterExports>("search", host);
  exports.initialize();
  exports.seed(randomInt(2 ** 32), randomInt(2 ** 32));
  return exports;
}
