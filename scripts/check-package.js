// Installs the package outside the checkout, as a user would, and tries it there.
// Usage: node scripts/check-package.js [--git] [--compile]
//   --git      from this repository's last commit, and not from `npm pack`. It implies --compile.
//   --compile  let better-sqlite3 fetch or compile its binary. Otherwise the checkout's is copied.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { isBuiltin } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs, promisify } from "node:util";
import { connect, overStdio } from "../test/support/mcp.js";

const { values: flags } = parseArgs({ options: { git: { type: "boolean" }, compile: { type: "boolean" } } });
const checkout = fileURLToPath(new URL("..", import.meta.url));
const project = mkdtempSync(join(tmpdir(), "freshet-package-"));
const installed = join(project, "node_modules/freshet");
const freshet = join(project, "node_modules/.bin/freshet");
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(FRESHET_|NODE_PATH$)/.test(name)));
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

const PDF_TEXT = "BT /F 12 Tf 72 720 Td (The culvert was inspected in March.) Tj ET";
const SITE = {
  "/": ["text/html", '<title>Weir</title><p>The weir holds the river back.</p><a href="/report.pdf">Report</a>'],
  "/report.pdf": [
    "application/pdf",
    `%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
2 0 obj << /Type /Pages /Count 1 /Kids [3 0 R] >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R
  /Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >> endobj
4 0 obj << /Length ${PDF_TEXT.length} >> stream\n${PDF_TEXT}\nendstream endobj
trailer << /Root 1 0 R >>`,
  ],
};

const PROGRAM = `
import { type Change, extractPage, Freshet, FreshetError, parseFeed, type SearchHit } from "freshet";

const freshet = await Freshet.open({ db: "freshet.db", create: false });
const hits: SearchHit[] = await freshet.search("weir");
const types: Change["type"][] = [];
for await (const { type } of freshet.changes()) types.push(type);
// @ts-expect-error The types are not \`any\`.
const code = await freshet.search("weir", { limit: "ten" }).catch((error) => error instanceof FreshetError && error.code);
await freshet.close();
const xml = "<rss><channel><item><description>&lt;b onclick=x()>High water</description></item></channel></rss>";
const { entries } = parseFeed(new TextEncoder().encode(xml));
const { text } = extractPage(new TextEncoder().encode("<p>Low water"), { url: "https://site.example/" });
console.log(JSON.stringify({ title: hits[0]?.title, types, code, summary: entries[0]?.summary, text }));
`;

try {
  for (const step of [install, dependencies, crawl, mcp, typedImport, demoAndDashboard]) {
    const startedAt = performance.now();
    await step();
    console.log(`ok ${step.name} (${((performance.now() - startedAt) / 1000).toFixed(1)} s)`);
  }
  console.log(`The package works from ${flags.git ? "git" : "its tarball"} on Node ${process.version}.`);
} finally {
  rmSync(project, { recursive: true, force: true });
}

async function run(program, args, { cwd = project, timeout = 120_000 } = {}) {
  return (await promisify(execFile)(program, args, { cwd, env, timeout })).stdout;
}

async function install() {
  const compiles = flags.compile || flags.git;
  const sqlite = "node_modules/better-sqlite3";
  const overrides = compiles ? {} : { "better-sqlite3": readJson(checkout, sqlite, "package.json").version };
  const manifest = { private: true, type: "module", allowScripts: { "better-sqlite3": true }, overrides };
  writeFileSync(join(project, "package.json"), JSON.stringify(manifest));

  if (!flags.git) await run("npm", ["pack", "--pack-destination", project], { cwd: checkout });
  const tarball = readdirSync(project).find((file) => file.endsWith(".tgz"));
  const source = flags.git ? `git+${pathToFileURL(checkout)}` : `./${tarball}`;
  await run("npm", ["install", source, "--prefer-offline", `--ignore-scripts=${!compiles}`], { timeout: 0 });
  const binary = join(sqlite, "build/Release/better_sqlite3.node");
  if (!compiles) {
    const advice = { code: 1, stderr: /^freshet: .*npm rebuild better-sqlite3.*\n$/ };
    await assert.rejects(run(freshet, ["token", "create", "without-binary"]), advice);
    cpSync(join(checkout, binary), join(project, binary));
  }
  assert.equal((await run(freshet, ["--version"])).trim(), readJson(checkout, "package.json").version);
}

/** Those that are loaded late would otherwise be missed only by the user who comes to need them. */
function dependencies() {
  const code = readdirSync(join(installed, "dist"), { recursive: true })
    .filter((file) => file.endsWith(".js") && !file.startsWith("web"))
    .map((file) => readFileSync(join(installed, "dist", file), "utf8"))
    .join("\n");
  const loads =
    /(?:^(?:import|\}) [^"\n]*?from |^import |\b(?:import|lazyRequire\d*)\(\s*)"((?:@[\w-]+\/)?\w[\w.:-]*)/gm;
  const loaded = new Set([...code.matchAll(loads)].map(([, name]) => name).filter((name) => !isBuiltin(name)));
  const declared = Object.keys(readJson(installed, "package.json").dependencies);
  const undeclared = [...loaded].filter((name) => !declared.includes(name));
  // A font is not loaded, but named by its path.
  const unused = declared.filter((name) => !loaded.has(name) && !code.includes(`"${name}/files/`));
  assert.deepEqual({ undeclared, unused }, { undeclared: [], unused: [] });
  const licences = readFileSync(join(installed, "dist/LICENSES.txt"), "utf8");
  assert.match(licences, /includes zod .*Permission is hereby/s);
  assert.match(licences, /includes assemblyscript .*Apache License.*contributions to AssemblyScript/s);
}

async function crawl() {
  const server = createServer(({ url }, response) => {
    const [type = "text/plain", body] = SITE[url] ?? [];
    response.writeHead(body ? 200 : 404, { "content-type": type }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  try {
    const { added, failed } = JSON.parse(
      await run(freshet, ["crawl", url, "--delay", "0", "--proxy", "none", "--json"]),
    );
    assert.deepEqual({ added, failed }, { added: 2, failed: {} });
    assert.match(await run(freshet, ["get", url, "--proxy", "none"]), /^The weir holds the river back/);
  } finally {
    server.close();
  }
  assert.equal(JSON.parse(await run(freshet, ["search", "culvert", "--json"])).url, `${url}report.pdf`);
}

async function mcp() {
  const { call, close } = await connect(overStdio(freshet, [], { cwd: project }));
  try {
    const [{ url }] = (await call("search", { query: "weir" })).hits;
    assert.match((await call("read_page", { url })).markdown, /holds the river back/);
  } finally {
    await close();
  }
}

async function typedImport() {
  const compilerOptions = {
    target: "es2022",
    module: "nodenext",
    types: [],
    strict: true,
    exactOptionalPropertyTypes: true,
    noUncheckedIndexedAccess: true,
    skipLibCheck: false,
  };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["program.ts"] }));
  writeFileSync(join(project, "program.ts"), PROGRAM);
  await run(join(checkout, "node_modules/.bin/tsc"), []);
  assert.deepEqual(JSON.parse(await run(process.execPath, ["program.js"])), {
    title: "Weir",
    types: ["page.added", "page.added"],
    code: "usage",
    summary: "<b>High water</b>",
    text: "Low water",
  });
}

async function demoAndDashboard() {
  const options = { cwd: project, env, stdio: ["ignore", "pipe", "inherit"], timeout: 120_000 };
  const demo = spawn(freshet, ["demo", "--serve"], options);
  const exit = once(demo, "exit");
  try {
    let tour = "";
    for await (const line of createInterface(demo.stdout)) {
      tour += `${line}\n`;
      if (line.includes("#token=")) break;
    }
    demo.stdout.resume();
    assert.match(tour, /page\.changed.*#token=/s);
    await checkWebPages(...tour.trim().split(/\s/).at(-1).split("#token="));
  } finally {
    demo.kill();
    await exit;
  }
  assert.equal(demo.exitCode, 0);
}

async function checkWebPages(url, token) {
  const get = async (path, type) => {
    const response = await fetch(new URL(path, url), { headers: { authorization: `Bearer ${token}` } });
    assert.deepEqual([path, response.status, response.headers.get("content-type").split(";")[0]], [path, 200, type]);
    return response.text();
  };
  const TYPES = { js: "text/javascript", css: "text/css", svg: "image/svg+xml" };
  const pages = (await get("/", "text/html")) + (await get("/add-url", "text/html"));
  const named = pages.match(/assets\/[\w.-]+/g);
  const packed = readdirSync(join(installed, "dist/web/assets")).map((file) => `assets/${file}`);
  for (const path of new Set([...named, ...packed])) assert.ok(await get(path, TYPES[path.split(".").at(-1)]));
  assert.match(await get("assets/app.js", TYPES.js), /includes preact.*Permission is hereby.*includes punycode/s);
  assert.ok(JSON.parse(await get("/api/v1/status", "application/json")).indexed > 0);
  // It is drawn with a font from a dependency.
  const { challenge } = JSON.parse(await get("/add-url/challenge", "application/json"));
  await get(`/add-url/picture/${challenge.parameters.nonce}`, "image/png");
}
