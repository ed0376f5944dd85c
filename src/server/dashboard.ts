// The web pages hold no data, so anyone may fetch them. All that they show comes from the API.

import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { pathToFileURL } from "node:url";
import type { Hono } from "hono";
import { etag } from "hono/etag";
import { packageFile } from "../core/package.ts";
import type { Env, RequestContext } from "./context.ts";
import { Problem } from "./problems.ts";

const FOLDER = new URL("dist/web/", pathToFileURL(packageFile("package.json")));
const ASSETS = [
  "app.js",
  "app.css",
  "public.css",
  "favicon.svg",
  "add-url.js",
  "add-url-worker.js",
  "add-url-status.js",
];
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

export function addDashboard(app: Hono<Env>): void {
  app.get("/", etag(), (c) => send(c, "index.html"));
  app.get("/assets/:name", etag(), (c) => {
    const name = c.req.param("name");
    if (!ASSETS.includes(name)) throw new Problem(404, "There is no such file.");
    return send(c, `assets/${name}`);
  });
}

async function send(c: RequestContext, path: string): Promise<Response> {
  const text = await readFile(new URL(path, FOLDER), "utf8").catch((error) => {
    throw error.code === "ENOENT" ? new Problem(404, 'The web pages have not been built. Run "npm run build".') : error;
  });
  return c.body(text, 200, {
    "content-type": `${TYPES[extname(path)]}; charset=utf-8`,
    // The names stay the same from one version to the next, so a browser must always ask.
    "cache-control": "no-cache",
    etag: `"${hash("sha256", text, "base64url")}"`,
  });
}
