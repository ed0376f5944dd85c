import assert from "node:assert/strict";
import { isUtf8 } from "node:buffer";
import { isChallenge } from "../../build/frontier/policy/challenge.js";
import { chunksOf } from "../../build/parse/chunks/chunks.js";
import { toUtf8 } from "../../build/parse/decode/html.js";
import { unpackContent } from "../../build/parse/packing.js";
import { compose } from "../../build/parse/pdf/compose.js";
import { linesOf } from "../../build/parse/pdf/lines.js";
import { metadataOf } from "../../build/parse/pdf/metadata.js";
import { readPage } from "../../build/parse/read-page.js";
import {
  assertDistinct,
  assertInstants,
  assertNormal,
  assertPrintable,
  assertStorable,
  URL_OF_INPUT as url,
} from "./checks.js";

export const PROSE = "The river rose in the night, and by morning the lower meadow lay under a foot of brown water. ";

const ARTICLE = `<!doctype html><html lang="de-AT"><head><meta charset="utf-8"><title>High water &amp; after</title>
<base href="/news/"><link rel="canonical" href="flood?utm_source=x"><link rel="alternate" type="application/rss+xml" href="/feed">
<meta name="robots" content="max-snippet: 5, noai"><meta property="og:type" content="article"><meta name="description" content="Wet">
<meta http-equiv="refresh" content="5; url='next'"><script type="application/ld+json">{"@graph":[{"@type":"NewsArticle",
"author":[{"@id":"#a"},"By Bo"],"datePublished":"2024-03-01T10:00+01:00"},{"@id":"#a","@type":"Person","name":"Ann"},]}</script></head>
<body><nav class="main-nav"><a href="/">Home</a></nav><main><article><h1>High water</h1>
<p class="byline">Posted 3 hours ago · 12 views · <time itemprop="dateModified" datetime="2024-03-02">10:20:30</time>
<div class="entry-content"><p>${PROSE.repeat(4)}<aside>Note</aside></div><h2>Related</h2><ul><li><a rel="next" href="b#c">Next</a></ul>
</article></main><footer>Page generated in 0.2 s, request id: ab12cd34</footer></body></html>`;
const MANUAL = `<h2 id=a>Use <code>a|b</code> #</h2><ol start=3><li>One<ul><li><b>two <i>three</b></i><br>四</ul></ol>
<blockquote><pre class="language-js"><code>let a = \`b\`;\n  c</code></pre></blockquote><dl><dt>Term<dd>1. *not* a list</dl>
<table><tr><th colspan=2>Head<tr><td rowspan=2><a href="//b.example/ü?q=é">x</a><td><pre>y</pre></table><!-- note -->
<img src="a (1).png" alt="A [b]"><svg><title>t</title><path/></svg><![CDATA[z]]><select><option>o</select><textarea><p></textarea>`;
const SHELL = `<title>Just a moment...</title><style>a{}</style><noscript>Please enable JavaScript</noscript>
<div id="app"><b>Loading…</b></div><p>Checking your browser</p><script type="module" src="app.js"></script>`;
const LEGACY = [
  Buffer.from(
    '<meta content="text/html; charset=koi8-r" http-equiv=content-type><a href="?\xd2\xc5">\xcb\xc1</a>',
    "latin1",
  ),
  Buffer.from(
    `<?xml version="1.0" encoding="x"?><!-- a --><script>b</script><p>${"\x90\xec\x82\xcc ".repeat(5)}`,
    "latin1",
  ),
  Buffer.from("\ufeff<p>Fluß 😀</p>", "utf16le"),
];
const MARKDOWN = `---\ntitle: "Weirs"\ndate: 2024-03-01 10:00\nlang: en\n---\n# Weirs [a](b "c")\n\n${PROSE}\n\nGates\n===\n
## Use \`x\` *now*\n\n- one\n  \`\`\`sh\n  run\n  \`\`\`\n> quote\n\n| a | b |\n| - | - |\n| 1 | 2 |\n\n~~~\nSee https://example.com/a_(b).\n`;
const TEXT = `== Notes ==\r\n\r\n${PROSE}\n1. a_b <c> &amp;\n\n    laid\tout \`\`\`\n\x1b[31mhttp://example.com/x?y=1, done\f`;
/** A piece of text a line: its size, place and font, then its words. A blank line starts a page. */
const PDF_PIECES = `20 72 720 T 1. Weirs\n10 72 700 T A long line that is bro-\n10 72 688 T ken here and\n10 300 40 T Page 1\n
10 72 720 T goes on. . . . . . 5\n10 72 700 T • 川 の 水 位\n10 90 688 M code \`\`\`\n10 300 40 T Page 2`;

function page(samples, refusals, request) {
  return {
    samples,
    refusals,
    read: (bytes) => readPage({ as: "page", bytes, url, agent: "Freshetbot", ...request }),
    check({ packed, details, ...reading }) {
      const [content, stated] = [unpackContent(packed), JSON.parse(details)];
      assertStorable({ ...reading, ...content, ...stated });
      assertPrintable(reading.title, reading.description, stated.author, content.text, content.markdown);
      assertInstants(stated.publishedAt, stated.modifiedAt);
      assertNormal([...reading.links, ...reading.nofollowLinks, ...reading.feeds, reading.canonical]);
      assertDistinct([...reading.links, ...reading.nofollowLinks]);
    },
  };
}

function pdfPages(text) {
  return text.split("\n\n").map((lines) =>
    lines.split("\n").map((line) => {
      const [size, x, y] = line.split(" ", 3).map((number) => Number(number.slice(0, 6)) || 0);
      const [, , , fontName = "T", ...words] = line.split(" ");
      const str = words.join(" ");
      return { str, dir: "ltr", transform: [size, 0, 0, size, x, y], width: str.length * 5, height: size, fontName };
    }),
  );
}

const PAST_LIMITS = ["too-deep", "too-large"];
const visibleCharactersOf = (text) => text.replace(/[^\p{L}\p{N}]+/gu, "");

export const PAGES = {
  html: page([ARTICLE, MANUAL, SHELL, LEGACY[0]], PAST_LIMITS, {}),
  selectors: page([ARTICLE, MANUAL], [...PAST_LIMITS, "unreadable"], {
    contentType: "application/xhtml+xml",
    keep: ["main p", "ol > li:first-child", "table:has(th)"],
    drop: ["[class*=line]", "dt ~ dd"],
  }),
  text: page([TEXT], ["content-type"], { format: "text/plain", contentType: "text/plain" }),
  markdown: page([MARKDOWN], ["content-type", ...PAST_LIMITS], {
    format: "text/markdown",
    contentType: "text/markdown",
  }),
  encoding: {
    samples: LEGACY,
    read: (bytes) => toUtf8(bytes),
    check: ({ utf8 }) => assert(isUtf8(utf8)),
  },
  shell: {
    samples: [SHELL],
    refusals: PAST_LIMITS,
    read: (bytes) => ({
      shell:
        readPage({ as: "page", bytes, url, agent: "Freshetbot", contentType: "text/html; charset=utf-8" }).behaviour
          .rendering === "required",
      wall: isChallenge(403, bytes),
    }),
    check: ({ shell }, bytes) => assert(!shell || /<script/i.test(bytes), "a shell with no script"),
  },
  chunks: {
    samples: [MARKDOWN],
    read: (bytes) => chunksOf({ url, title: null, markdown: `${bytes}`.replaceAll("\0", "") }),
    check(chunks, bytes) {
      assertStorable(chunks);
      assertDistinct(chunks.map(({ id }) => id));
      const prose = visibleCharactersOf(`${bytes}`.replaceAll("\0", "").replace(/(?<![^\n])#[^\n]*/g, ""));
      assert(
        visibleCharactersOf(chunks.map(({ markdown }) => markdown).join("")).length >= prose.length,
        "text is lost",
      );
    },
  },
  "pdf-layout": {
    samples: [PDF_PIECES],
    read: (bytes) =>
      compose(
        pdfPages(`${bytes}`).map((pieces) => linesOf(pieces, (font) => font === "M")),
        ["Weirs"],
      ),
    check(content) {
      assertStorable(content);
      assertPrintable(content.text, content.markdown);
      assert(
        visibleCharactersOf(content.text) === visibleCharactersOf(content.markdown),
        "the text and the Markdown differ",
      );
    },
  },
  "pdf-metadata": {
    samples: ["D:20240301102030+01'00'", "2024-03-01T10:20:30.5-08:00", "Microsoft Word - a.doc", "en-GB"],
    read: (bytes) => metadataOf({ Title: `${bytes}`, CreationDate: `${bytes}` }, () => [`${bytes}`]),
    check(metadata) {
      assertStorable(metadata);
      assertInstants(metadata.publishedAt, metadata.modifiedAt);
    },
  },
};
