// Small documents that would take a great deal of time or memory to read in full.

import { expect, test } from "vitest";
import { LIMITS } from "../../src/core/limits.ts";
import { normalizeUrl } from "../../src/core/url.ts";
import { parseOpml } from "../../src/parse/feed/parse-opml.ts";
import { sanitizeHtml } from "../../src/parse/feed/sanitize.ts";
import { scanPage } from "../../src/parse/html/page-scan.ts";
import { MarkdownWriter } from "../../src/parse/html/write/markdown-writer.ts";
import { parseBlockList } from "../../src/parse/lists/block-list.ts";
import { read } from "../../src/parse/read.ts";
import { whyNotSeed } from "../../src/parse/typed-url.ts";
import { jsonFeed, rss } from "./feed/documents.ts";

const url = `https://site.example/${"a".repeat(2000)}/`;
const many = (text) => text.repeat(26_000);

test.for([
  ["links in HTML", { as: "page" }, many("<a href=a>a</a>")],
  ["links in Markdown", { as: "page", format: "text/markdown", contentType: "text/markdown" }, many("[a](a)")],
  ["enclosures", { as: "feed" }, rss(`<item>${many("<enclosure url='a'/>")}</item>`)],
  ["unclosed CDATA sections", { as: "feed" }, rss(`${many("<a><![CDATA[</a>")}]]>`)],
  ["attachments", { as: "feed" }, jsonFeed({ items: [{ attachments: Array(26_000).fill({ url: "a" }) }] })],
])("%s may not grow past 50 million characters", ([, request, text]) => {
  const reading = read({ ...request, url, agent: "Freshetbot", bytes: Buffer.from(text) });
  expect(reading).toMatchObject({ reason: "too-large", detail: expect.stringContaining("50,000,000") });
});

test("the indentation of Markdown may not grow past the limit", () => {
  const writer = new MarkdownWriter();
  writer.openItem(url);
  expect(() => writer.code(many("a\n"), "")).toThrow("its lists and quotations take more than");
});

test("the folders of an OPML file may not grow past the limit, or nest too deep in a category", () => {
  const parse = (body) => () => parseOpml(Buffer.from(`<opml>${body}`));
  expect(parse(`<outline text="${url}">${many('<outline xmlUrl="a"/>')}`)).toThrow("its folders take more than");
  expect(parse(`<outline xmlUrl="a" category="${"/a".repeat(257)}"/>`)).toThrow("256 levels");
});

test("an entry whose links would swell it is reduced to its text", () => {
  expect(sanitizeHtml({ unsafe: "<a href=a>b</a>".repeat(100), base: url })).toBe("b".repeat(100));
});

test("an overlong host name is no address, though a long path or password is", () => {
  const long = "語".repeat(600);
  for (const start of ["http://", " ht\ttp:\\", "//", "https://ann@"])
    expect(normalizeUrl(start + long, url)).toBeNull();
  for (const text of [long, `/${long}`, `//${long}@a.example`, `//a.example?${long}`])
    expect(normalizeUrl(text, url)).not.toBeNull();
  expect(parseBlockList(Buffer.from(`${"a.".repeat(130)}example`)).domains).toEqual([]);
});

test("a line of millions of characters costs only itself", () => {
  const list = parseBlockList(Buffer.from(`Note,Domain\n"${"a".repeat(1e6)}",a.example\n,b.example`));
  expect(list).toMatchObject({ domains: ["b.example"], problems: [{ line: 2 }] });
  expect(whyNotSeed(`a${"\u200b ".repeat(5e6)}b`)).toContain("is longer than 2048 characters");
  expect(normalizeUrl(`/?sid=${"a1".repeat(5e6)}`, url)).toHaveLength(1e7 + "https://site.example/?sid=".length);
});

test("a page of tags that never close is no shell", () => {
  const isScannedAt = (depth) =>
    scanPage(Buffer.from(`<script></script>${"<div>".repeat(depth)}`), false, 100) !== null;
  expect([isScannedAt(LIMITS.nesting), isScannedAt(LIMITS.nesting + 1)]).toEqual([true, false]);
});
