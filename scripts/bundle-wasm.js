// Compiles wasm/ with AssemblyScript. A module that uses SIMD is also built for processors without it, such as the default
// one of older QEMU. That takes seconds, so the results are kept until a source changes.
import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, mkdir, readdir, readFile, rename } from "node:fs/promises";
import { fileURLToPath } from "node:url";

const BUILDS = {
  "html.wasm": ["wasm/index.ts", "--enable", "simd"],
  "html-no-simd.wasm": ["wasm/index.ts"],
  "search.wasm": ["wasm/search/index.ts"],
};
const OPTIONS = ["-O3", "--noAssert", "--runtime", "stub", "--use", "abort=", "--exportStart", "initialize"];
/** 2 GiB, in pages. Addresses then fit in a signed integer, and Node can reserve less where address space is short. */
const MEMORY_LIMIT = ["--maximumMemory", "32768"];
/** What the result depends on, besides wasm/ and the files of constants that it imports from src/. */
const OTHER_INPUTS = ["scripts/bundle-wasm.js", "node_modules/assemblyscript/package.json"];
const IMPORT_FROM_SRC = /(?<=from "(?:\.\.\/)+)src\/[^"]+/g;

/** Returns the paths, from `root`, of what is compiled in from packages. */
export async function bundleWasm(root) {
  const cache = new URL(`node_modules/.cache/freshet/${await hashInputs(root)}/`, root);
  await mkdir(cache, { recursive: true });
  for (const [name, options] of Object.entries(BUILDS)) {
    const cached = new URL(name, cache);
    if (!existsSync(cached)) await compile(root, fileURLToPath(cached), options);
    await cp(cached, new URL(`dist/${name}`, root));
  }
  return ["node_modules/assemblyscript/std/assembly/index.ts"];
}

async function hashInputs(root) {
  const names = await readdir(new URL("wasm", root), { recursive: true });
  const sources = names.filter((name) => name.endsWith(".ts")).map((name) => `wasm/${name}`);
  const read = (paths) => Promise.all(paths.map((path) => readFile(new URL(path, root), "utf8")));
  const code = (await read(sources.sort())).join("");
  const imported = [...new Set(code.match(IMPORT_FROM_SRC))].map((path) => `${path}.ts`);
  return hash("sha1", code + (await read([...imported, ...OTHER_INPUTS])).join(""));
}

async function compile(root, path, options) {
  const { default: asc } = await import("assemblyscript/asc");
  const partial = `${path}.${process.pid}.wasm`;
  const args = ["--baseDir", fileURLToPath(root), "--outFile", partial, ...OPTIONS, ...MEMORY_LIMIT, ...options];
  const { error } = await asc.main(args, { stderr: process.stderr });
  if (error) throw error;
  await rename(partial, path);
}
