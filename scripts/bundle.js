// Bundles src/ into dist/. Each thread loads its own copy of the code, and a few files load twice as fast as 200.
// Dependencies stay outside, so that their fixes reach users without a release of ours. Two go in, as
// devDependencies. zod is 95 files, most of them translations, which would add a seventh to the start of every command.
// The MCP SDK would add 24 MB to an install, a second zod included.
import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { bundleSnowball } from "./bundle-snowball.js";
import { bundleTypes } from "./bundle-types.js";
import { bundleWasm } from "./bundle-wasm.js";
import { licencesOf } from "./licences.js";
import { restoreConstants } from "./restore-constants.js";
import { shareShapes } from "./share-shapes.js";
import { skipEntries } from "./skip-entries.js";

const root = new URL("..", import.meta.url);
const { dependencies } = JSON.parse(await readFile(new URL("package.json", root), "utf8"));
const PROGRAMS = [
  "index",
  "cli/main",
  "pages/importance-thread",
  "parse/thread",
  "parse/pdf/process",
  "parse/pdf/watchdog",
  "screening/thread",
  "sinks/destinations/module/process",
  "engine/store/postgres-thread",
  "engine/store/sqlite-thread",
  "warc/thread",
];

// All of dist/ is packed, so nothing of an earlier build may stay.
for (const name of await readdir(new URL("dist", root)).catch(() => [])) {
  if (name !== "web") await rm(new URL(`dist/${name}`, root), { recursive: true });
}
const { metafile } = await build({
  absWorkingDir: fileURLToPath(root),
  entryPoints: PROGRAMS.map((name) => `src/${name}.ts`),
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  external: Object.keys(dependencies),
  alias: { "@modelcontextprotocol/server/_shims": "./scripts/mcp-shims.js" },
  plugins: [skipEntries],
  metafile: true,
  platform: "node",
  format: "esm",
  target: "node20.19",
  logLevel: "warning",
});
for (const path of Object.keys(metafile.outputs)) {
  const file = new URL(path, root);
  await writeFile(file, shareShapes(restoreConstants(await readFile(file, "utf8"))));
}
// PDF character maps, with their licence. unpdf, which is PDF.js without its 35 MB of extras, leaves them out.
await cp(new URL("node_modules/pdfjs-dist/cmaps", root), new URL("dist/cmaps", root), { recursive: true });
const bundled = [...Object.keys(metafile.inputs), ...(await bundleSnowball(root)), ...(await bundleWasm(root))];
await writeFile(new URL("dist/LICENSES.txt", root), licencesOf(bundled, root));
await writeFile(new URL("dist/index.d.ts", root), bundleTypes(fileURLToPath(new URL("build/index.d.ts", root))));
