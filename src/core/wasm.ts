// Loads the WebAssembly that scripts/bundle-wasm.js builds from wasm/.

import { readFileSync } from "node:fs";
import { getOrAdd } from "./collections.ts";
import { FreshetError } from "./errors.ts";
import { packageFile } from "./package.ts";

/** TypeScript has its types only among those of browsers. */
declare const WebAssembly: {
  validate(code: Uint8Array): boolean;
  Module: new (code: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: object };
};

/** V8 reserves 10 GiB of addresses for each instance, though it uses few of them. */
const OUT_OF_ADDRESS_SPACE =
  "This process has too little address space. Lift its limit with ulimit -v, or LimitAS under systemd, or set " +
  "NODE_OPTIONS=--disable-wasm-trap-handler.";

const modules = new Map<string, object>();

/** A new instance, with memory of its own. The module is compiled on first use. `host` has the functions that it calls. */
export function instantiateWasm<Exports>(name: "html" | "search", host: object): Exports {
  const module = getOrAdd(modules, name, () => {
    const code = readFileSync(packageFile(`dist/${name}.wasm`));
    return new WebAssembly.Module(
      WebAssembly.validate(code) ? code : readFileSync(packageFile(`dist/${name}-no-simd.wasm`)),
    );
  });
  try {
    return new WebAssembly.Instance(module, { host }).exports as Exports;
  } catch (error) {
    throw error instanceof RangeError ? new FreshetError("usage", OUT_OF_ADDRESS_SPACE, { cause: error }) : error;
  }
}

/** Between threads, an error keeps only its message. */
export function isAddressSpaceError(error: unknown): boolean {
  return error instanceof Error && error.message === OUT_OF_ADDRESS_SPACE;
}
