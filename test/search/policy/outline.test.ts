import fc from "fast-check";
import { expect, test } from "vitest";
import { blocksOf, proseOf } from "../../../src/parse/chunks/markdown-blocks.ts";
import { outlineOf } from "../../../src/search/policy/outline.ts";

const PIECES = ["\n", "\n", "\n\n", "```", "````", "~~~", "> ", "- ", "1. ", "  ", "# ", "a"];

test("the quick search for code finds the blocks that chunks are made of", () => {
  const agrees = fc.property(fc.array(fc.constantFrom(...PIECES), { maxLength: 40, size: "max" }), (pieces) => {
    const markdown = pieces.join("");
    const lines = proseOf(markdown).flatMap(({ prose }) => prose.split("\n").filter((line) => line.trim() !== ""));
    expect(lines).toEqual([...blocksOf(markdown)].flatMap((block) => (block.kind === "code" ? [] : block.lines)));
  });
  fc.assert(agrees, { seed: 1, numRuns: 1000 });
});

test("an outline has headings, terms and links in their order, and nothing from code", () => {
  const markdown = [
    "# One\n\nfirst  \nsecond\n\nSee [the guide](http://a.test/1) for more.",
    "```\n# comment [no](http://a.test/2)\n```",
    "- [Menu](http://a.test/3)\n\nNot # one\n## Two",
  ].join("\n\n");
  const at = (text) => markdown.indexOf(text);
  expect(outlineOf(markdown, { entries: [at("first"), at("# comment"), at("- [Menu")], anchors: [] })).toEqual({
    headings: [
      { content: "One", offset: 0 },
      { content: "first  ", offset: at("first") },
      { content: "second", offset: at("second") },
      { content: "Two", offset: at("## Two") },
    ],
    links: [
      { url: "http://a.test/1", text: "the guide", isListed: false },
      { url: "http://a.test/3", text: "Menu", isListed: true },
    ],
  });
});
