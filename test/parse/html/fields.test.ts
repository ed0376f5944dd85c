import { describe, expect, test } from "vitest";
import { paragraphs, read } from "./read.ts";

const BODY = paragraphs("river", "rain", "snow", "wind", "frost");
const H1 = "<h1>Flood at the weir</h1>";
const titled = (body: string, language = "en") =>
  `<html lang=${language}><title>Flood at the weir | Gazette</title>${body}`;
const story = (byline: string, after = "", language = "en") =>
  titled(`<article>${H1}${byline}${BODY}</article>${after}`, language);
const dayOf = (html: string, options = {}) => read(html, options).publishedAt?.slice(0, 10) ?? null;

test.each([
  ["<title>Install | Acme Docs</title><h1>Install<a href=#i>¶</a></h1>", "Install"],
  ["<title>Install — Acme 2.1 documentation</title>", "Install"],
  ["<title>Acme » Install</title><meta property=og:site_name content=Acme>", "Install"],
  ["<title>Site.example - Install</title>", "Install"],
  ["<title>Acme - Install</title><main><h1>Install</h1></main>", "Install"],
  ["<title>Install - Acme</title><h1><a href=/>Acme</a></h1>", "Install"],
  ["<title>Install - Acme</title><header><h1>Acme</h1></header>", "Install"],
  ["<title>Acme - Install</title><div id=header><h1>Acme</h1></div><h2>Install</h2>", "Install"],
  ["<title>Acme</title><h1>Install</h1>", "Install"],
  ["<title>Flood - what we know so far</title>", "Flood - what we know so far"],
  ["<title>Flood: the morning after | News | Gazette</title>", "Flood: the morning after"],
  ["<title>Best kettles 2026 | Shop</title><h1>The kettles we like</h1>", "The kettles we like"],
  ["<title>Best kettles | Shop</title><h1>Our blog</h1>", "Best kettles"],
  ["<title>安装｜文档中心</title>", "安装"],
  ["<title>Acme</title><meta property=og:site_name content=Acme>", "Acme"],
  ["<p>Words", null],
])("the headline of %s is %s", (html, headline) => {
  expect(read(html).headline).toBe(headline);
});

describe("a page's own date", () => {
  test.each([
    '<time class="entry-date published" datetime="2025-03-04T10:00:00Z">Tuesday</time>',
    "<time datetime=2025-03-04>Tuesday</time>",
    "<time>4 Mar 2025</time>",
    "<span itemprop=datePublished>March 4th, 2025</span>",
    '<span property="dc:date" content="2025-03-04T10:00:00Z"></span>',
    '<abbr class=published title="2025-03-04T10:00:00Z">Tuesday</abbr>',
    "<p>By Ann Lee on Tuesday, March 4, 2025</p>",
    "<p>Ann Lee | 2025.03.04 | 5 min read</p>",
    "<p><b>Updated:</b> 9 May 2025</p><p><b>Published:</b> 4 March 2025</p>",
  ])("is read from %s", (byline) => {
    expect(dayOf(story(byline))).toBe("2025-03-04");
  });

  test.each([
    ["de", "Veröffentlicht am 4. März 2025"],
    ["de", "04.03.2025"],
    ["fr", "Publié le 04/03/2025 par Anne"],
    ["es", "Publicado el 4 de marzo de 2025"],
    ["pl", "Opublikowano: 4 marca 2025"],
    ["ru", "Опубликовано 4 марта 2025 г."],
    ["en-GB", "04/03/2025"],
    ["ja", "公開日：2025年3月4日"],
    ["ko", "입력 2025. 3. 4."],
  ])("is read in %s from %s", (language, line) => {
    expect(dayOf(story(`<p>${line}</p>`, "", language))).toBe("2025-03-04");
  });

  test("is read above the headline, in the article's footer, and from its address", () => {
    expect(dayOf(titled(`<article><p>4 March 2025</p>${H1}${BODY}</article>`))).toBe("2025-03-04");
    expect(dayOf(titled(`<article>${H1}${BODY}<footer>Posted on 4 March 2025</footer></article>`))).toBe("2025-03-04");
    expect(dayOf(story(""), { url: "https://site.example/2025/03/04/flood/" })).toBe("2025-03-04");
    expect(dayOf(story(""), { url: "https://site.example/day/2025-03-04" })).toBeNull();
  });

  test("is the first post's in a thread, as is its author", () => {
    const post = (name: string, day: number) =>
      `<div class=post><a href=/members/${name}>${name}</a><p>Joined: 1 Jan 2019</p><time datetime=2025-03-0${day}></time><p>Yes.</div>`;
    const thread = read(titled(H1 + post("ann_7", 4) + post("bo", 5)));
    expect(thread).toMatchObject({ publishedAt: "2025-03-04T00:00:00.000Z", author: "ann_7" });
  });

  test("gives way to metadata, and is not its date of change", () => {
    expect(dayOf(`<meta name=date content=2020-01-02>${story("<p>4 March 2025")}`)).toBe("2020-01-02");
    const updated = read(story("<p>Last updated on 4 March 2025</p>"));
    expect(updated).toMatchObject({ publishedAt: null, modifiedAt: "2025-03-04T00:00:00.000Z" });
  });

  const teaser = (day: number) =>
    `<div><h3><a href=/${day}>Another story</a></h3><time datetime=2025-03-0${day}></time></div>`;
  test.each([
    ["a comment's", titled(`${H1}<div id=comments><time itemprop=datePublished datetime=2025-03-04></time></div>`)],
    [
      "a comment's under its heading",
      titled(`${H1}<p>Short.<h2>2 comments</h2><div><time datetime=2025-03-04></time></div>`),
    ],
    [
      "a review's",
      titled(`${H1}<div itemtype=https://schema.org/Review><meta itemprop=datePublished content=2025-03-04></div>`),
    ],
    ["a related story's", titled(H1 + teaser(4))],
    ["a sidebar's", story("", "<aside>Posted on 4 March 2025</aside>")],
    ["today's in a masthead", titled(`<header><time datetime=2025-03-04>Tuesday</time></header>${H1}${BODY}`)],
    ["today's in an unmarked masthead", titled(`<div><div>Tuesday, 4 March 2025</div>${H1}${BODY}</div>`)],
    ["a release's in a changelog", titled(`${H1}<h2>2025-03-04</h2><p>Fixes.<h2>2025-02-01</h2><p>More.`)],
    ["a row's in a table", titled(`${H1}<table><tr><td>2025-03-04<td>7<tr><td>2025-03-05<td>9</table>`)],
    ["one in a sentence", story("<p>The river rose on 4 March 2025 and fell again.</p>")],
    ["a deadline", story("<p>Closing date for entries: 4 March 2025</p>")],
    ["an event's", story("<time itemprop=startDate datetime=2025-03-04>Tuesday</time>")],
    ["a product's", `<meta property=og:type content=product>${story("<p>4 March 2025</p>")}`],
    ["one that reads two ways", story("<p>03/04/2025</p>")],
  ])("is not %s", (_, html) => {
    expect(dayOf(html)).toBeNull();
  });

  test("is not taken from what a selector drops", () => {
    expect(dayOf(story("<div class=stamp><p>4 March 2025</p></div>"), { drop: [".stamp"] })).toBeNull();
  });
});

test.each([
  ["<p>By Ann Lee | 4 March 2025</p>", "Ann Lee"],
  ["<p>Posted on 4 March 2025 by <a href=/p/7>Ann Lee</a></p>", "Ann Lee"],
  ["<p>Von Anna von Berg und Bo Ek</p>", "Anna von Berg, Bo Ek"],
  ["<p>作者：李明</p>", "李明"],
  ["<a rel=author href=/a>Ann</a> and <a rel=author href=/b>Bo</a>", "Ann, Bo"],
  ["<div itemprop=author><span itemprop=name>Ann Lee</span><span>Editor</span></div>", "Ann Lee"],
  ['<span class="p-author h-card">Ann Lee</span>', "Ann Lee"],
  ["<p>Reviewed by <a href=/authors/bo>Bo Ek</a></p>", null],
  ["<figure><figcaption>By Bo Ek</figcaption></figure>", null],
  ["<p>By the time it rained, we had left.</p>", null],
  ["<div class=comment><span class=author>Bo Ek</span></div>", null],
])("the author in %s is %s", (byline, author) => {
  expect(read(story(byline)).author).toBe(author);
});

test("the dates of a list are not the page's, though custom elements hold them", () => {
  const story = (day) => `<li><p>A story</p><x-age><time datetime="2026-03-0${day}">${day} March</time></x-age></li>`;
  expect(read(`<title>News</title><h1>News</h1><ul>${story(8)}${story(7)}</ul>`).publishedAt).toBeNull();
});
