// Builds dist/. With --if-changed, which the tests use, it does nothing if neither the sources nor the output have changed
// since the last build.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const INPUTS = [
  "src",
  "web",
  "wasm",
  "scripts",
  "tsconfig.json",
  "package.json",
  // npm rewrites this file whenever it changes what is installed.
  "node_modules/.package-lock.json",
];
const STAMP = "build/stamp";
const STEPS = ["node_modules/typescript/bin/tsc", "scripts/bundle.js", "scripts/bundle-web.js"];

/** What tsc has written to build/. The fuzzer keeps its findings there too. */
function compiledPaths() {
  const paths = existsSync("build") ? readdirSync("build").map((name) => `build/${name}`) : [];
  return paths.filter((path) => path !== STAMP && path !== "build/fuzz").sort();
}

/** A hash of the names and contents of all files at or below `paths`. */
function hashFiles(paths) {
  const hash = createHash("sha256");
  const add = (path) => {
    if (statSync(path).isFile()) hash.update(`${path}\0`).update(readFileSync(path));
    else for (const name of readdirSync(path).sort()) add(join(path, name));
  };
  paths.filter(existsSync).forEach(add);
  return hash.digest("hex");
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
// Hashed before building, so that a file edited during the build causes another.
const inputs = hashFiles(INPUTS);
const stamp = () => `${inputs} ${hashFiles(["dist", ...compiledPaths()])}`;
if (process.argv.includes("--if-changed") && existsSync(STAMP) && readFileSync(STAMP, "utf8") === stamp())
  process.exit(0);

// tsc would leave the output of a source file that has since moved, and imports of the old path would still work.
for (const path of [STAMP, ...compiledPaths()]) rmSync(path, { recursive: true, force: true });
for (const step of STEPS) {
  const { status } = spawnSync(process.execPath, [step], { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}
writeFileSync(STAMP, stamp());
