import { describe, expect, test } from "vitest";
import { paragraph, paragraphs, read } from "./read.ts";

const NAV = '<nav><a href="/">Home</a> <a href="/about">About</a></nav>';
const FOOTER = "<footer>© The river authority</footer>";
const ARTICLE = '<title>Flood warning | Valley News</title><meta property="og:type" content="article">';
const BODY = paragraphs("level", "flow", "silt");
const BODY_LINES = ["level", "flow", "silt"].map(paragraph);

const lines = (html: string) => read(html).text.split("\n");

describe("small pages keep everything", () => {
  test.each([
    ["<h1>Fee</h1><p>Fee: 12</p>", ["Fee", "Fee: 12"]],
    [`${NAV}<h1>Fee</h1><main>12</main>`, ["Fee", "12"]],
    ["bare text", ["bare text"]],
    [`${NAV}<h1>Fee</h1><div>12</div><ul><li>a</ul>${FOOTER}`, ["Fee", "12", "a"]],
    [`<header><h1>Fee</h1>${NAV}</header><p>12</p>`, ["Fee", "12"]],
    [`<header><a href=/>Site</a></header><main>12</main><aside>${BODY}</aside>`, ["12"]],
    ["<div><a href=/>Home</a> | <a href=/a>About</a></div><h1>Fee</h1>12", ["Fee", "12"]],
    ["<nav><h1><a href=/>Site</a></h1></nav><h2>Fee</h2>12", ["Fee", "12"]],
    ['<div class="footer">Only this</div>', ["Only this"]],
    ['<h1>Lunch</h1><ul class="menu"><li>Soup 4</ul>', ["Lunch", "Soup 4"]],
  ])("%s", (html, expected) => {
    expect(lines(html)).toEqual(expected);
  });
});

describe("articles", () => {
  const page = read(`${ARTICLE}${NAV}<div class="page has-sidebar"><div><h1>Flood warning</h1>
    <div class="byline">By Ann</div></div>
    <div class="story">${BODY}<div class="share-tools">Share this</div><p>Advertisement</p>
      <figure><img src="/weir.jpg" alt="Weir"><figcaption>Photo: Bo</figcaption></figure>
      <ul><li><a href="/1">Another story</a><li><a href="/2">And another</a></ul></div>
    <div id="comments">${paragraphs("a", "b", "c", "d", "e")}</div></div>${FOOTER}`);

  test("lose their surroundings", () => {
    expect(page.text.split("\n")).toEqual(BODY_LINES);
  });

  test("keep their headline and pictures in Markdown", () => {
    const picture = "![Weir](https://site.example/weir.jpg)";
    expect(page.markdown.split("\n\n")).toEqual(["# Flood warning", ...BODY_LINES, picture]);
  });

  test("are known by one marked body, where a thread has several", () => {
    const post = `<div class="post-content">${BODY}</div>`;
    const comments = '<div class="comments">Thanks</div>';
    expect(lines(post + comments)).toEqual(BODY_LINES);
    expect(lines(post + post + comments)).toEqual([...BODY_LINES, ...BODY_LINES, "Thanks"]);
  });

  test("keep a headline that the title lacks", () => {
    expect(lines(`${ARTICLE}<h1>River rising</h1><div>${BODY}</div>`)).toEqual(["River rising", ...BODY_LINES]);
  });

  test("have their title once, and their subheadings in place", () => {
    const headed = read(`${ARTICLE}<h1>Flood warning</h1>${BODY}`);
    expect(headed.text.split("\n")).toEqual(BODY_LINES);
    expect(headed.markdown.split("\n\n")).toEqual(["# Flood warning", ...BODY_LINES]);
    expect(lines(`${ARTICLE}${BODY}<h1>Outlook</h1>Dry`)).toEqual([...BODY_LINES, "Outlook", "Dry"]);
  });

  test("lose a byline in microdata, and a closing heading with nothing under it", () => {
    const ending = "<h2>Map</h2><img src=/map.png><h3>Elsewhere</h3><div class=related>Storm</div>";
    expect(lines(`${ARTICLE}<p itemprop=author>Ann</p>${BODY}${ending}`)).toEqual([...BODY_LINES, "Map"]);
  });

  test.each([
    '<meta property="og:type" content="Article">',
    '<script type="application/ld+json">{"@type":"https://schema.org/NewsArticle"}</script>',
    '<section itemtype="https://schema.org/BlogPosting">',
    `<div itemprop="text articleBody">${BODY}</div>`,
  ])("are declared by %s", (declaration) => {
    expect(lines(`${declaration}${BODY}<div class="comments">Thanks</div>`)).not.toContain("Thanks");
  });

  test("keep short paragraphs and sections beside the longest part", () => {
    expect(lines(`${ARTICLE}<p>Fee: 12</p><div>${BODY}</div>`)).toEqual(["Fee: 12", ...BODY_LINES]);
    expect(lines(`${ARTICLE}<div>${BODY}</div><div class="b"><h2>More</h2>${paragraphs("ice")}</div>`)).toHaveLength(5);
  });
});

describe("other kinds of page", () => {
  test("a manual keeps code, tables, boxes and oddly named sections, and loses Prev and Next", () => {
    const bar = '<table><tr><td><a accesskey="p" href="1">Prev</a><td><a href="3">Next</a></table>';
    const html = `${bar}<div class="section"><h2>Syntax</h2>${BODY}<div class="sidebar">Note well</div>
      <section id="comments"><pre><span class="comment">-- why</span></pre></section>
      <table><tr class="header"><th>Key<th>Use<tr><td><a href="k">k</a><td>up</table></div>${bar}`;
    expect(lines(html)).toEqual(["Syntax", ...BODY_LINES, "Note well", "-- why", "Key\tUse", "k\tup"]);
  });

  test.each([
    [`${NAV}<h1>Contents</h1><ul><li><a href=1>One</a><li><a href=2>Two</a></ul>`, ["Contents", "One", "Two"]],
    [`${NAV}<h1>Contents</h1><nav><p><a href=1>One</a><p><a href=2>Two</a></nav>`, ["Contents", "One", "Two"]],
    ["<a href=1>One</a><a href=2>Two</a>", ["One Two"]],
    [NAV, ["Home About"]],
    [`<p>News</p>${'<div class="teaser"><a href=1>Story</a></div>'.repeat(3)}`, ["News", "Story", "Story", "Story"]],
  ])("a list of links is text: %s", (html, expected) => {
    expect(lines(html)).toEqual(expected);
  });

  test("a product keeps its price beside a long description", () => {
    const html = `${NAV}<div><div><h1>Gauge</h1><span>€12</span></div><div>${BODY}</div></div><div>In stock</div>`;
    expect(lines(html)).toEqual(["Gauge", "€12", ...BODY_LINES, "In stock"]);
  });

  test("a thread keeps every post", () => {
    const html = `<h1>Help</h1><div class="comment">${BODY}</div><div class="comment">Thanks</div>`;
    expect(lines(html)).toEqual(["Help", ...BODY_LINES, "Thanks"]);
  });

  test("a landing page keeps every section", () => {
    const html = `<header>${NAV}<h1>Gauges</h1><p>Know your river</p></header><section>${BODY}</section>
      <section><h3><button>Is it free?</button></h3>Yes</section>${FOOTER}`;
    expect(lines(html)).toEqual(["Gauges", "Know your river", ...BODY_LINES, "Is it free?", "Yes"]);
  });

  test.each(['<div class="layout-sidebar">', "<noscript>", '<div style="display:none">', "<form>"])(
    "a page wrapped in %s is not lost",
    (wrapper) => {
      expect(lines(`${NAV}${wrapper}${BODY}`)).toEqual(BODY_LINES);
    },
  );
});

describe.each([
  ["<main>", (aside) => `${NAV}<main><h1>Gauge</h1>${BODY}${aside}</main>`],
  ["a column of <main>", (aside) => `<main><h1>Gauge</h1><div><div>${BODY}</div>${aside}</div></main>`],
  ["a declared <article>", (aside) => `${ARTICLE}<article><h1>Flood warning</h1>${BODY}${aside}</article>`],
  ["an article's body", (aside) => `<div class="entry-content">${BODY}${aside}${paragraphs("ice")}</div>`],
  ["the <main> of an article", (aside) => `${ARTICLE}<main>${BODY}${aside}</main>`],
])("an <aside> in %s", (_, layout) => {
  const specs = (weight) => `<aside><dl><dt>Weight<dd>${weight} kg</dl></aside>`;

  test.each([
    ["<aside><strong>Careful:</strong> the bank is soft.</aside>", "Careful: the bank is soft."],
    ["<aside><h2>Specifications</h2><ul><li>Weight: 2 kg<li>Range: 9 m</ul></aside>", "Range: 9 m"],
    [specs(2), "2 kg"],
  ])("is kept: %s", (aside, line) => {
    expect(lines(layout(aside))).toContain(line);
  });

  test("goes if it is a list of links", () => {
    expect(read(layout("<aside><a href=/1>Boats</a> <a href=/2>Rods</a></aside>")).text).not.toContain("Boats");
  });

  test("counts as a change if it lists facts", () => {
    expect(read(layout(specs(2))).stableText).not.toBe(read(layout(specs(3))).stableText);
  });
});

test("an <aside> that stands beside an article's text, within the <article>, is kept", () => {
  const html = `${ARTICLE}<article><h1>Flood warning</h1><div>${BODY}</div><aside><dl><dt>Peak<dd>4 m</dl></aside></article>`;
  expect(lines(html)).toContain("4 m");
});
