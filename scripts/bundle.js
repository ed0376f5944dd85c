// Bundles src/ into dist/. Each thread loads its own copy of the code, and a few files load twice as fast as 200.
// Dependencies stay outside, so that their fixes reach users without a release of ours. Only zod goes in:
// it is 95 files, most of them translations, which would add a seventh to the start of every command.
import { copyFile, readFile, rm } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = new URL("..", import.meta.url);
const { dependencies } = JSON.parse(await readFile(new URL("package.json", root), "utf8"));
const PROGRAMS = [
  "index",
  "cli/main",
  "engine/importance-thread",
  "parse/thread",
  "parse/pdf/process",
  "parse/pdf/watchdog",
  "screening/thread",
  "store/postgres/thread",
  "store/sqlite/thread",
  "warc/thread",
];

await rm(new URL("dist/chunks", root), { recursive: true, force: true });
await build({
  absWorkingDir: fileURLToPath(root),
  entryPoints: PROGRAMS.map((name) => `src/${name}.ts`),
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  external: Object.keys(dependencies).filter((name) => name !== "zod"),
  platform: "node",
  format: "esm",
  target: "node20.19",
  logLevel: "warning",
});
await copyFile(new URL("node_modules/zod/LICENSE", root), new URL("dist/chunks/LICENSE-zod", root));
