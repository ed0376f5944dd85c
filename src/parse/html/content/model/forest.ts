import { withWasm } from "../../wasm.ts";
import { LEAF_UNIT } from "./forest-format.ts";
import type { FeatureTable } from "./table.ts";

/** Gradient-boosted oblivious decision trees. They need no branches, so wasm/forest.ts applies them to 16 rows at once. */
export class Forest {
  readonly bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  /** The log odds for each row. */
  score({ values, rows, stride }: FeatureTable): Float32Array {
    const scores = withWasm((wasm) => {
      wasm.startForest(this.bytes.length, values.length, stride);
      const memory = new Uint8Array(wasm.memory.buffer);
      memory.set(this.bytes, wasm.forestTrees.value);
      memory.set(values, wasm.forestTable.value);
      wasm.sumForest(this.bytes.length, stride);
      return new Float32Array(new Int32Array(memory.buffer, wasm.forestSums.value, rows));
    });
    for (let row = 0; row < rows; row++) (scores[row] as number) *= LEAF_UNIT;
    return scores;
  }
}
