import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "./support/crawler.ts";

test.each([
  [{ "store/a.ts": 'import {\n  b,\n} from "../core/b.ts";', "core/b.ts": "" }, ""],
  [{ "core/a.ts": 'import type { B } from "../store/b.ts";' }, "core/a.ts may not import store/b.ts.\n"],
  [{ "net/a.ts": 'await import("../store/b.ts");' }, "net/a.ts may not import store/b.ts.\n"],
  [
    { "core/a.ts": 'import "./b.ts";', "core/b.ts": 'export { a } from "./a.ts";' },
    "Circular: core/a.ts > core/b.ts > core/a.ts\n",
  ],
])("the import check on %j", (files, complaint) => {
  const root = scratchFolder();
  for (const [path, source] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), source);
  }
  const { status, stderr } = spawnSync(process.execPath, ["scripts/check-imports.js", root], { encoding: "utf8" });
  expect({ status, stderr }).toEqual({ status: complaint ? 1 : 0, stderr: complaint });
});
