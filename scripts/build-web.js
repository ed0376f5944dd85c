// Compiles web/ into dist/web, which src/server/dashboard.ts serves.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = new URL("..", import.meta.url);
const preactLicence = readFileSync(new URL("node_modules/preact/LICENSE", root), "utf8");

await build({
  absWorkingDir: fileURLToPath(root),
  entryPoints: [
    { in: "web/index.html", out: "index" },
    { in: "web/main.tsx", out: "assets/app" },
    { in: "web/styles/app.css", out: "assets/app" },
    { in: "web/styles/public.css", out: "assets/public" },
    { in: "web/favicon.svg", out: "assets/favicon" },
  ],
  outdir: "dist/web",
  loader: { ".html": "copy", ".svg": "copy" },
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome120", "firefox121", "safari17.5"],
  banner: { js: `/*! This file includes Preact.\n\n${preactLicence}*/` },
  logLevel: "warning",
});
