import { expect, test } from "vitest";
import { packContent, unpackContent, unpackText } from "../../src/parse/packing.ts";

const NO_MARKS = { anchors: [], entries: [], joins: [] };

test.each([0, 1, 1000, 200_000])("text and Markdown of %i wide phrases survive packing", (phrases) => {
  const text = "語語é😀語".repeat(phrases);
  const markdown = `# ${text}`;
  const packed = packContent(text, markdown);
  packContent("another page", "that is packed before the first is read");
  expect(unpackContent(packed)).toEqual({ text, markdown, sectionMarks: NO_MARKS });
  expect(unpackText(packed)).toBe(text);
});

test("a null character in the text does not end it", () => {
  expect(unpackContent(packContent("a\0b", "c"))).toEqual({ text: "ab", markdown: "c", sectionMarks: NO_MARKS });
});
