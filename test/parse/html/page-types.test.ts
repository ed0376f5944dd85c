// Pages with a full template around them, so that the trained models have their say.
import { describe, expect, test } from "vitest";
import { draftAndSurvey } from "../../../src/parse/html/content/main-content.ts";
import { BLOCK_FEATURES, blockFeatures } from "../../../src/parse/html/content/model/block-features.ts";
import { classify, typeEvidenceOf } from "../../../src/parse/html/content/model/classify.ts";
import { Forest } from "../../../src/parse/html/content/model/forest.ts";
import { LEAF_UNIT, LEAVES } from "../../../src/parse/html/content/model/forest-format.ts";
import { typeModel } from "../../../src/parse/html/content/model/models.ts";
import { FeatureTable } from "../../../src/parse/html/content/model/table.ts";
import { PageMetadata } from "../../../src/parse/html/metadata.ts";
import { buildTree } from "../../../src/parse/html/tree/build-tree.ts";
import { paragraph, paragraphs, read } from "./read.ts";

const times = (count: number, make: (n: number) => string) => Array.from({ length: count }, (_, n) => make(n)).join("");
const links = (count: number, label: string) =>
  times(count, (n) => `<li><a href="/${label}/${n}">${label} ${n}</a></li>`);
const schema = (type: string) => `<script type="application/ld+json">{"@type":"${type}"}</script>`;
const SMALL_PRINT = "Valley Supplies is registered in the valley under number 12345. All rights reserved. © 2026";

/** No name or tag marks its small print or its second menu, so the rules alone would keep them. */
function site(content: string, sidebar = "<a href=/boats>Boats</a>"): string {
  return `<title>Gauge | Valley</title><header><nav><ul>${links(150, "Menu")}</ul></nav></header>
    <div class="aa">${content}</div><aside class="sidebar">${sidebar}</aside>
    <div class="bb"><div><h4>Company</h4><ul>${links(8, "Office")}</ul></div><div><p>${SMALL_PRINT}</p></div></div>`;
}

const SUBJECTS = ["level", "flow", "silt", "ice", "weed", "rain"];
const post = (html: string, n: number) => `<div class="post"><div class="user-info"><a href="/u/${n}">user${n}</a>
  <div>Posts: 1${n}</div></div><div class="post-body">${html}</div><div class="signature">Sent from my boat</div></div>`;
const thread = (...replies: string[]) =>
  `${schema("DiscussionForumPosting")}<h1>My gauge leaks</h1>
  <div>${[...SUBJECTS.map((subject) => paragraphs(subject)), ...replies].map(post).join("")}</div>`;
const product = (price: string, stock: string) => `${schema("Product")}<div class="product"><h1>Brass gauge</h1>
  <div><span>${price}</span><div>${stock}</div></div><form class="cart"><input><button>Add to cart</button></form>
  <div class="description">${paragraphs("level", "flow")}</div>
  <table><tr><th>Weight<td>2 kg<tr><th>Range<td>9 m</table></div>`;
const card = (
  n: number,
) => `<div class="product-card"><a href="/p/${n}"><img src="/${n}.png"><h3>Gauge no. ${n}</h3></a>
  <div class="price">$${n + 10}.00</div></div>`;
const teaser = (n: number) => `<article class="card"><h2><a href="/s/${n}">The river in year ${n}</a></h2>
  <p>In year ${n} the river rose above the weir, and then fell again before the harvest…</p></article>`;

const PAGES = {
  article: `${schema("NewsArticle")}<article><h1>The river rose above the weir on Monday night</h1>
    <div class="article-body">${paragraphs(...SUBJECTS)}<h2>Fees</h2><p>Fee: 12</p></div></article>`,
  documentation: `<main class="docs"><h1>read()</h1>${times(5, (n) => `<h2>Form ${n}</h2><p>Call <code>read(${n})</code> to get the level of gauge ${n}, in metres above the weir.</p><pre>read(${n})</pre>`)}
    <table><tr><th>Code<th>Use<tr><td>1<td>Dry</table><h2>See also</h2><ul>${links(3, "Call")}</ul></main>`,
  service: `${schema("Service")}<main><div class="hero"><h1>Gauge repairs</h1><p>We come to you.</p></div>
    ${times(4, (n) => `<section class="feature"><img src="/${n}.png"><h2>Step ${n}</h2><div>We check part ${n} of your gauge, and mend it on the spot if we can.</div></section>`)}</main>`,
  forum: thread(),
  collection: `${schema("CollectionPage")}<h1>Gauges</h1><div class="product-grid">${times(12, card)}</div>`,
  listing: `<h1>News</h1><div class="archive">${times(12, teaser)}</div>`,
  product: product("$12.00", "In stock"),
};
const lines = (content: string) => read(site(content)).text.split("\n");

describe.each(Object.entries(PAGES))("a page of type %s", (type, content) => {
  test("is recognised, with or without selectors", () => {
    expect(read(site(content)).pageType).toBe(type);
    expect(read(site(content), { keep: [".bb"] })).toMatchObject({
      pageType: type,
      text: expect.stringContaining(SMALL_PRINT),
    });
  });

  test("loses its menu and its sidebar", () => {
    expect(read(site(content)).text).not.toMatch(/Menu|Boats/);
  });

  test("does not change with its sidebar", () => {
    const offer = `<h3>Rods at half price</h3>${paragraphs("rod")}<p>$5</p><ul>${links(30, "Rod")}</ul>`;
    expect(read(site(content, offer)).stableText).toBe(read(site(content)).stableText);
  });

  test.each([
    ["Persian", (letter: string) => String.fromCharCode(0x627 + (letter.charCodeAt(0) % 20))],
    ["Greek", (letter: string) => String.fromCharCode(0x3b1 + (letter.charCodeAt(0) % 17))],
  ])("keeps as many lines in %s letters", (_, translate) => {
    const translated = content.replace(/(?<=>)[^<{]+(?=<)/g, (text) => text.replace(/[a-z]/gi, translate));
    expect(lines(translated).length).toBeGreaterThanOrEqual(lines(content).length);
  });
});

// The other types are made of unlike parts, which get the benefit of the doubt.
test.each(["article", "forum"] as const)("a page of type %s loses the boilerplate that nothing names", (type) => {
  expect(read(site(PAGES[type])).text).not.toMatch(/Office|registered/);
});

test("an article keeps its short last section", () => {
  expect(lines(PAGES.article).slice(-8)).toEqual([...SUBJECTS.map(paragraph), "Fees", "Fee: 12"]);
});

test("a manual keeps its headings, code, tables and links", () => {
  expect(lines(PAGES.documentation)).toEqual(
    expect.arrayContaining(["Form 4", "read(4)", "1\tDry", "See also", "Call 2"]),
  );
});

describe("a thread", () => {
  test.each(["Thanks", "<p>+1</p>", "<p>谢谢</p><p>好</p>", "<pre>gauge --reset</pre>"])(
    "keeps the new reply %s",
    (reply) => {
      expect(lines(thread(reply))).toEqual(
        expect.arrayContaining([...SUBJECTS.map(paragraph), ...read(reply).text.split("\n")]),
      );
      expect(read(site(thread(reply))).stableText).not.toBe(read(site(thread())).stableText);
    },
  );

  test("has no signatures, and a quoted post only once", () => {
    const text = lines(thread(`<blockquote>${paragraphs("level")}</blockquote><p>Mine too.</p>`));
    expect(text.filter((line) => line === paragraph("level"))).toHaveLength(1);
    expect(text).toContain("Mine too.");
    expect(text).not.toContain("Sent from my boat");
  });
});

test.each([
  ["$12.00", "In stock"],
  ["12,50 €", "Nur noch 3 auf Lager"],
  ["۱۲۰۰۰ تومان", "ناموجود"],
])("a product keeps its price %s, stock level, description and specifications", (price, stock) => {
  expect(lines(product(price, stock))).toEqual(expect.arrayContaining([price, stock, paragraph("flow"), "Range\t9 m"]));
});

test("a collection and a listing keep every item", () => {
  for (let n = 0; n < 12; n++) {
    expect(lines(PAGES.collection)).toEqual(expect.arrayContaining([`Gauge no. ${n}`, `$${n + 10}.00`]));
    expect(lines(PAGES.listing)).toContain(`The river in year ${n}`);
  }
});

test.each([
  ["a table", `<table><tr><th>Day<th>Level${times(40, (n) => `<tr><td>${n}<td>4.${n}`)}</table>`, "39\t4.39"],
  ["links", `<ul>${links(40, "Station")}</ul>`, "Station 39"],
  ["figures", times(9, (n) => `<figure><img src="/${n}.png"><figcaption>Weir ${n}</figcaption></figure>`), "Weir 8"],
  ["one line", "<p>Closed today.</p>", "Closed today."],
])("a page of %s keeps it", (_, content, line) => {
  expect(lines(`<main><h1>Gauges</h1>${content}</main>`)).toContain(line);
});

test("the model never brings back what a selector drops, or what is hidden", () => {
  const hidden = PAGES.article.replace("<h2>", `<p hidden>${paragraph("pill")}</p><h2>`);
  const { text } = read(site(hidden), { drop: [".article-body > p:first-child"] });
  expect(text).toContain(paragraph("flow"));
  expect(text).not.toMatch(/The (?:level|pill)/);
});

test.each([
  ["NewsArticle", "article"],
  ["TechArticle", "documentation"],
  ["QAPage", "forum"],
  ["Product", "product"],
  ["Service", "service"],
  ["ItemList", "listing"],
])("a plain page that declares itself a %s is of type %s", (declared, type) => {
  expect(read(`${schema(declared)}<h1>Gauge</h1>${paragraphs("level")}`).pageType).toBe(type);
});

describe.each([
  ["plain", (content: string) => content],
  ["full", (content: string) => site(content)],
])("in a %s template", (_, template) => {
  const CALLED_ARTICLE = '<meta property="og:type" content="article">';
  const description = paragraphs(...SUBJECTS);
  const stableText = (content: string) => read(template(content)).stableText;

  test.each([
    `<div><h1>Gauge</h1><p>€12</p><p>3 left</p></div><div class="entry-content">${description}</div>`,
    `${CALLED_ARTICLE}<div><h1>Gauge</h1><div>€12</div><div>3 left</div></div><div>${description}</div>`,
    `<div><h1>Gauge</h1>${description}</div><aside><div>€12</div><div>3 left</div><button>Buy</button></aside>`,
    `${schema("Product")}<div><h1>Gauge</h1><div>€12</div></div><div>${description}</div><div><div>3 left</div><div>Returns</div></div>`,
  ])("a price and a stock level count as changes (%#)", (content) => {
    expect(stableText(content)).toMatch(/€12.*3 left/s);
  });

  test("a thread that calls itself an article keeps a short reply", () => {
    const posts = [description, "+1"].map(post).join("");
    expect(stableText(`${CALLED_ARTICLE}<h1>My gauge leaks</h1><div>${posts}</div>`)).toContain("+1");
  });

  test("a product's details stay, though they are in a dialog", () => {
    const dialog = `<div class="product-details-modal">${paragraphs("brass")}</div>`;
    expect(stableText(`${product("$12.00", "In stock")}${dialog}`)).toContain(paragraph("brass"));
  });
});

test("the features fill the columns that the weights were trained on", () => {
  const metadata = new PageMetadata();
  const survey = draftAndSurvey(
    buildTree(Buffer.from(site(PAGES.forum)), { xhtml: false, allAttributes: false }, metadata),
    metadata,
  );
  const evidence = typeEvidenceOf(survey, metadata);
  expect(typeModel[0]).toHaveLength(evidence.features.length);
  expect(blockFeatures(survey, classify(evidence, typeModel)).written).toBe(BLOCK_FEATURES);
});

test("a tree sends each row to the leaf that its answers spell", () => {
  const table = new FeatureTable(LEAVES - 1, 6);
  for (let row = 0; row < table.rows; row++) {
    table.startRow(row);
    for (let bit = 5; bit >= 0; bit--) table.level((row >> bit) & 1 ? 31 : 7);
  }
  const questions = [0, 7, 1, 7, 2, 30, 3, 8, 4, 7, 5, 30];
  const values = Array.from({ length: LEAVES }, (_, leaf) => leaf - 32);
  const scores = new Forest(Uint8Array.from([...questions, ...values])).score(table);
  expect([...scores]).toEqual(values.slice(0, table.rows).map((value) => value * LEAF_UNIT));
});
