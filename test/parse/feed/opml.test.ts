import fc from "fast-check";
import { expect, test } from "vitest";
import { parseOpml } from "../../../src/parse/feed/parse-opml.ts";
import { writeOpml } from "../../../src/parse/feed/write-opml.ts";
import { refusal } from "./documents.ts";

const opml = (body: string) => `<opml version="2.0"><head><title>Mine</title></head><body>${body}</body></opml>`;
const parse = (text: string) => parseOpml(Buffer.from(text));
const A = "https://a.example/feed?x=1&y=2";

test("feeds keep their order, their repeats and their folders", () => {
  const feeds = parse(
    opml(`<outline text="News"><outline title="Local">
      <outline text="A" xmlUrl="https://a.example/feed?x=1&amp;y=2" htmlUrl="https://a.example/"></outline>
      </outline><outline text="Empty"/><outline xmlUrl="feed://b.example/rss"/></outline>
      <!-- <outline xmlUrl="https://old.example/"/> -->
      <outline text="A page" type="link" url="https://page.example/"/>
      <outline text="A" type="rss" url="${A}" category="/Tech/Web,/Other"/>`),
  );
  expect(feeds).toEqual([
    { url: A, title: "A", link: "https://a.example/", folders: ["News", "Local"] },
    { url: "http://b.example/rss", title: null, link: null, folders: ["News"] },
    { url: A, title: "A", link: null, folders: ["Tech", "Web"] },
  ]);
});

test.each([
  [`text="Q&A" xmlUrl="${A}"`, "Q&A"],
  [`text="The "Best" Blog" xmlUrl="${A}"`, 'The "Best" Blog'],
  [`text='Ann's' XMLURL = ' ${A} '`, "Ann's"],
  [`text="A" description="At <a href="https://x.example/" title="X">X</a><br/>" xmlUrl="${A}"`, "A"],
  [`text="a > b <!-- c"xmlUrl="${A}"`, "a > b <!-- c"],
  [`text="Caf&eacute;" type=rss xmlUrl=${A} `, "Café"],
])("%s", (attributes, title) => {
  expect(parse(opml(`<outline ${attributes}/><outline text="B" xmlUrl="b"/>`))).toMatchObject([
    { url: A, title, folders: [] },
    { url: "b", title: "B", folders: [] },
  ]);
});

test("outlines that are never closed do not count as nesting", () => {
  const feeds = parse(
    opml(`<outline text="F">${`<outline xmlUrl="${A}">`.repeat(300)}</outline><outline xmlUrl="b"/>`),
  );
  expect([feeds.length, feeds[299]?.folders]).toEqual([301, ["F"]]);
});

test("a file that is cut off gives no half address", () => {
  expect(parse('<opml><body><outline xmlUrl="a"/><outline xmlUrl="https://b.exa')).toMatchObject([{ url: "a" }]);
});

test.each(["latin1", "utf16le"] as const)("a file saved as %s", (encoding) => {
  const text = `<?xml version="1.0" encoding="UTF-8"?>\r\n${opml('<outline text="Grün" xmlUrl="a"/>')}`;
  expect(parseOpml(Buffer.from(text, encoding))[0]?.title).toBe("Grün");
});

test.each([
  ["<rss><channel/></rss>", /^not-a-feed: This is not an OPML file: it looks like a feed$/],
  ["https://a.example/feed", /looks like text that begins/],
  [opml('<outline text="x">'.repeat(300)), /^too-deep/],
])("refused: %#", (text, message) => {
  expect(refusal(() => parse(text))).toMatch(message);
});

test("what is written is read back", () => {
  const name = fc.stringMatching(/^[!-~ä語]([ -~]?[!-~]){0,6}$/);
  const feed = fc.record({
    url: fc.webUrl({ withQueryParameters: true }),
    title: name,
    link: fc.constantFrom(null, A),
    folders: fc.array(fc.oneof(name, fc.constant("Shared")), { maxLength: 3 }),
  });
  const sorted = (feeds: object[]) => feeds.map((one) => JSON.stringify(one)).sort();
  fc.assert(
    fc.property(fc.array(feed, { maxLength: 8 }), (feeds) => {
      expect(sorted(parse(writeOpml(feeds)))).toEqual(sorted(feeds));
    }),
    { seed: 5 },
  );
});
