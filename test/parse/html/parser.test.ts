// The parser in wasm/, where it must agree with TypeScript, and at the edges of its batches and its memory.
import { execFileSync } from "node:child_process";
import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import fc from "fast-check";
import { expect, test } from "vitest";
import { packageFile } from "../../../src/core/package.ts";
import { collapseSpace, printable } from "../../../src/parse/html/characters.ts";
import { extractPage } from "../../../src/parse/html/extract-page.ts";
import { PageMetadata } from "../../../src/parse/html/metadata.ts";
import { ATTRIBUTE_NAMES } from "../../../src/parse/html/tree/attributes.ts";
import { buildTree } from "../../../src/parse/html/tree/build-tree.ts";
import { KNOWN_TAGS } from "../../../src/parse/html/tree/tags.ts";
import { putText, withWasm } from "../../../src/parse/html/wasm.ts";
import { PAGE_URL, read } from "./read.ts";

const treeOf = (html: string, allAttributes = false) =>
  buildTree(Buffer.from(html), { xhtml: false, allAttributes }, new PageMetadata());

test("text and values are decoded as the `entities` package and the rules for characters would", () => {
  const piece = fc.oneof(
    fc.constantFrom(" ", "\n", "\t", "\r", "\f", "\xa0", "\xad", "\x85", "\u2028", "\ufeff", "é", "’", "😀"),
    fc.constantFrom(
      "&",
      "#",
      "x",
      ";",
      "amp",
      "&amp;",
      "&lt;",
      "&gt;",
      "&quot;",
      "&nbsp;",
      "&copy",
      "sixteen letters ",
    ),
    fc.constantFrom("&rsquo;", "&shy;", "&NewLine;", "&frac12;", "&Afr;", "&fjlig;", "&notit;", "&Amp;", "&copy="),
    fc.nat(0x11000).map((code) => `&#${code};`),
    fc.nat(0x100).map((code) => `&#x${code.toString(16)};`),
    fc.string({ unit: "binary-ascii", maxLength: 3 }).map((text) => text.replace(/["<]/g, "")),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const written = `${pieces.join("")}.`;
      const { nodes, elements } = treeOf(`<p title="${written}">${written}<pre>${written}`);
      const text = printable(decodeHTML(printable(written)));
      expect([nodes[2], nodes[4]]).toEqual([collapseSpace(text), text]);
      expect(elements[1].attribute("title")).toBe(printable(decodeHTMLAttribute(printable(written))));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("every known tag and attribute is recognised, in any letter case", () => {
  for (const tag of KNOWN_TAGS.filter(({ name }) => !["html", "head", "body"].includes(name))) {
    expect(treeOf(`<table><${tag.name.toUpperCase()}>`).elements.at(-1).tag).toBe(tag);
  }
  const [, element] = treeOf(
    `<p ${ATTRIBUTE_NAMES.map((name) => `${name.toUpperCase()}=${name}`).join(" ")}>`,
  ).elements;
  expect(ATTRIBUTE_NAMES.map((name) => element.attribute(name))).toEqual(ATTRIBUTE_NAMES);
});

test("a name that only looks like a known one is unknown", () => {
  const html = `<p>a<scr\xadipt>b</scr\xadipt><t\x7fitle>c<a hr\ufeffef=/x>d</a><lin\u212a rel=next href=/y>`;
  for (const drop of [[], ["[unused]"]]) expect(read(html, { drop })).toMatchObject({ text: "abcd", links: [] });
});

test("markup is read alike wherever it falls among the bytes that are searched at once", () => {
  for (let shift = 0; shift <= 33; shift++) {
    const x = "x".repeat(shift);
    const markup = `<p ${x} title="${x}>b">one &amp; café</p><script>${x}"</p>no"</script><!--${x}<p>no</p> -->`;
    const page = read(`${markup}<a href='y${x}'>two</a><plaintext>${x}</plaintext>`);
    expect(page.text).toBe(`one & café\ntwo\n${x}</plaintext>`);
    expect(page.links.map(({ url }) => url)).toEqual([`https://site.example/docs/y${x}`]);
  }
});

test("a page of many batches keeps every text and value", () => {
  const texts = Array.from({ length: 5000 }, (_, n) => `${n % 3 ? "é" : "漢"}${n}`.repeat(n % 1000 ? 1 : 20_000));
  const { nodes, elements } = treeOf(texts.map((text, n) => `<x-${n} id="${text}">${text}</x-${n}>`).join(""));
  expect(nodes.filter((node) => typeof node === "string")).toEqual(texts);
  expect(elements.slice(1).map((element) => element.attribute("id"))).toEqual(texts);
  expect(elements.at(-1).parent).toBe(elements[0]);
});

test("a tag may repeat an attribute, or have unknown ones, without end", () => {
  const others = Array.from({ length: 10_000 }, (_, n) => `id=${n} a${n}=${n}`).join(" ");
  const [, element] = treeOf(`<p ${others} class=last>`, true).elements;
  expect(["id", "a1", "a9999", "class"].map((name) => element.attribute(name))).toEqual(["0", "1", null, "last"]);
});

test.each([
  ["was refused", () => expect(() => treeOf(`<table><svg>${"<x-y>".repeat(3000)}`)).toThrow(/open at once/)],
  ["was huge", () => expect(treeOf(`<x-y><!--${"x".repeat(9e6)}-->end`).nodes.at(-1)).toBe("end")],
])("nothing is left of a page that %s", (_, readFirst) => {
  readFirst();
  expect(read("<x-z>a</x-y><td>b</x-z>c").text).toBe("abc");
});

test("what earlier jobs left in memory has no bearing on a page, wherever it is cut off", () => {
  const html = `<p id="a&amp;" b=c>é&#65;&lt;<!--d--><svg><![CDATA[e]]></svg><x-y>漢</x-y><title>f</title >`;
  const nodesAfter = (leftover: string, page: string) => {
    withWasm((wasm) => putText(wasm, leftover.repeat(100_000)));
    return treeOf(page, true).nodes.map((node) =>
      typeof node === "string" ? node : [node.tag.name, node.attribute("id")],
    );
  };
  for (let end = 0; end <= html.length; end++) {
    const page = html.slice(0, end);
    // Each of these is two bytes of ";", "a", "/" or a space.
    for (const leftover of "\u3b3b\u6161\u2f2f\u2020")
      expect(nodesAfter(leftover, page)).toEqual(nodesAfter("\0", page));
  }
});

test("a page that is parsed in the middle of another leaves it whole", () => {
  const metadata = new PageMetadata();
  metadata.addTitle = () => treeOf("<x-inner>inner");
  const html = Buffer.from("<title>T</title><x-outer>outer");
  const { nodes, elements } = buildTree(html, { xhtml: false, allAttributes: false }, metadata);
  expect([elements.at(-1).tag.name, nodes.at(-1)]).toEqual(["x-outer", "outer"]);
});

test("a page's names are not kept after it", () => {
  treeOf("<x-y z=1>", true);
  const { tags, attributes } = withWasm(({ names }) => structuredClone(names));
  expect(tags.map(({ name }) => name)).not.toContain("x-y");
  expect(attributes).toEqual(ATTRIBUTE_NAMES);
});

test.runIf(process.arch === "x64")("a processor without SIMD reads a page alike", () => {
  const menu = "<div><a href=/a>Home</a></div>".repeat(300);
  const lines = Array.from({ length: 40 }, (_, n) => `<p class=c${n % 7}>${"It’s  one &amp;\n\t two. ".repeat(n % 9)}`);
  const html = `<title>T</title><script>"</p>"</script>${menu}<h1>T</h1>${lines.join("<div><b>Share</b></div>")}`;
  const program = `
    import { readFileSync } from "node:fs";
    import { extractPage } from ${JSON.stringify(packageFile("dist/index.js"))};
    const hasSimd = WebAssembly.validate(readFileSync(${JSON.stringify(packageFile("dist/html.wasm"))}));
    console.log(JSON.stringify({ hasSimd, text: extractPage(readFileSync(0), { url: "${PAGE_URL}" }).text }));`;
  const flags = ["--no-enable-sse4-1", "--no-enable-ssse3", "--input-type=module", "--eval", program];
  const { text } = extractPage(Buffer.from(html), { url: PAGE_URL });
  expect(JSON.parse(execFileSync(process.execPath, flags, { input: html }))).toEqual({ hasSimd: false, text });
});

test.runIf(process.platform === "linux" && process.arch === "x64")(
  "a lack of address space is not blamed on the page",
  () => {
    const program = `
    import { Worker } from "node:worker_threads";
    const thread = new Worker(${JSON.stringify(packageFile("dist/parse/thread.js"))}, { execArgv: [] });
    const page = { as: "page", bytes: Buffer.from("<p>a"), url: "${PAGE_URL}", agent: "Freshetbot" };
    thread.postMessage({ id: 1, request: [page] });
    thread.on("message", ({ error }) => {
      console.log(error?.message);
      thread.terminate();
    });`;
    const script = 'ulimit -v 8000000 && exec "$0" --input-type=module --eval "$1"';
    const env = { ...process.env, MALLOC_ARENA_MAX: "2" };
    const output = execFileSync("/bin/sh", ["-c", script, process.execPath, program], { encoding: "utf8", env });
    expect(output).toContain("too little address space");
  },
);
