import { putText, withWasm } from "../html/wasm.ts";
import type { Simhash } from "../readings.ts";

/** Charikar's fingerprint over shingles of three words: texts that share most shingles differ in few bits. */
export function simhash(text: string): Simhash {
  const bits = withWasm((wasm) => {
    putText(wasm, text);
    return wasm.simhash();
  });
  return [Number(BigInt.asIntN(32, bits)), Number(BigInt.asIntN(32, bits >> 32n))];
}
