// Loads the WebAssembly that scripts/bundle-wasm.js builds from wasm/.

import { readFileSync } from "node:fs";
import { getOrAdd } from "./collections.ts";
import { packageFile } from "./package.ts";

/** TypeScript has its types only among those of browsers. */
declare const WebAssembly: {
  validate(code: Uint8Array): boolean;
  Module: new (code: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: object };
};

const modules = new Map<string, object>();

/** A new instance, with memory of its own. The module is compiled on first use. `host` has the functions that it calls. */
export function instantiateWasm<Exports>(name: "html" | "search", host: object): Exports {
  const module = getOrAdd(modules, name, () => {
    const code = readFileSync(packageFile(`dist/${name}.wasm`));
    return new WebAssembly.Module(
      WebAssembly.validate(code) ? code : readFileSync(packageFile(`dist/${name}-no-simd.wasm`)),
    );
  });
  return new WebAssembly.Instance(module, { host }).exports as Exports;
}
