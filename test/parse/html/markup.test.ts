import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../../src/core/limits.ts";
import { normalizeUrl } from "../../../src/core/url.ts";
import { extractPage } from "../../../src/parse/html/extract-page.ts";
import { PAGE_URL, read } from "./read.ts";

describe("text", () => {
  test.each([
    [
      "blocks part words, inline tags do not",
      "alpha<div><h3>beta</h3></div><p>un<b>split</b></p>",
      "alpha\nbeta\nunsplit",
    ],
    ["pre keeps its spaces", "<p>a  \n b</p><pre>\n  x   = 1\r\n\ty<br>z\n</pre>", "a b\n  x   = 1\n\ty\nz"],
    ["references are decoded once", "<p>&lt;b&gt; &amp;amp; &copy 5&nbsp;kg &#x80;", "<b> &amp; © 5 kg €"],
    ["unclosed items", "<UL><LI>a<LI>b</UL><dl><dt>c<dd>d<dt>e</dl>f</p>g", "a\nb\nc\nd\ne\nf\ng"],
    ["unclosed cells", "<table><td>a<td>b<tr><td>c<td><p>d<p>e</table>f", "a\tb\nc\td e\nf"],
    ["misnested formatting", "<b><p>one</b> two</p>three", "one two\nthree"],
    ["a self-closed script runs on", '<p>a</p><script src="x"/><p>b</p></script><p>c', "a\nc"],
    ["a self-closed svg does not", "<p>a<svg/> b<svg><title>icon</title><path/></svg> c", "a b c"],
    ["a block ends an unclosed svg", "<svg><g><p>a", "a"],
    ["inert content", "<p>a</p><template><p>b</template><textarea><p>c</textarea><select><option>d</select>", "a"],
    [
      "hidden content",
      '<p>a<p hidden>b<p style="display: none">c</p><noscript>d</noscript><p hidden=until-found>e',
      "a\ne",
    ],
    ["text after the end of the body", "<body>a</body></html><p>b", "a\nb"],
    ["a tag cut off by the end", "<p>a<img /", "a"],
    ["a tag name cut off by the end", "<p>a<script", "a"],
    ["a value cut off by the end", '<p>a<img alt="b>c', "a"],
    ["a sign that opens no tag", "<p>1 < 2 <<b>3</b> <é <", "1 < 2 <3 <é <"],
    ["comments", "a<!-->b<!--->c<!-- <p> -- > --!>d<!x>e<?y?>f</ g>h</>i<!-- j", "abcdefhi"],
    ["raw text ends at its own end tag", "<script></p></scripts>a</SCRIPT\n>b<xmp><i></xmp>", "b\n<i>"],
    ["plaintext never ends", "<plaintext>a</plaintext>", "a</plaintext>"],
    ["attributes in any spelling", `<p title='>' x=">" HIDDEN>a<p/style = display:none>b<p id=c id=nav>c`, "c"],
    ["white space around other scripts", "<p>a \n b <b>é \n\xA0ü</b>\t&amp; \n c", "a b é ü & c"],
    ["a control character far into a page", `<p>${"é\n".repeat(3000)}a\xADb`, `${"é ".repeat(3000)}ab`],
    ["control characters", "<p>a\x1B[31m&#27;b\u009Bc\0 hy&shy;phen", "a[31mbc hyphen"],
  ])("%s", (_, html, text) => {
    expect(read(html).text).toBe(text);
  });

  test("XHTML honours self-closing tags and CDATA", () => {
    const page = read('<script src="x"/><p><![CDATA[a < b]]></p>', { contentType: "application/xhtml+xml" });
    expect(page.text).toBe("a < b");
  });
});

describe("limits", () => {
  test("deep nesting is refused, and nesting at the limit is read", () => {
    expect(() => read("<div>".repeat(LIMITS.nesting + 1))).toThrow(expect.objectContaining({ reason: "too-deep" }));
    expect(read(`${"<blockquote>".repeat(LIMITS.nesting)}deep`).text).toBe("deep");
  });

  test("every distinct link is read, however many", () => {
    const links = Array.from({ length: LIMITS.linksPerPage + 1 }, (_, n) => `<a href=/${n}>x</a>`).join("");
    expect(read(links).links).toHaveLength(LIMITS.linksPerPage + 1);
    expect(read("<a href=/same>x</a>".repeat(LIMITS.linksPerPage + 1)).links).toHaveLength(1);
  });

  test.each(["<p>", "<li>", "<br><font size=2>", "<br><b><i>", "<p><font>", "<dd><span>", "<br><a name=x>"])(
    "thousands of unclosed %s are ordinary",
    (tags) => {
      expect(read(`${tags}word`.repeat(5000)).text.split("\n")).toHaveLength(5000);
    },
  );

  // fuzz/growth.js checks that the time for these shapes grows linearly.
  test.each([
    ["stray end tags", "<div>".repeat(1900) + "</span></li></h2>".repeat(50_000)],
    ["spaces", `<pre>${" ".repeat(500_000)}x</pre><p>${" \n".repeat(250_000)}x`],
    ["signs", `<p>${"< <! <![ </ ".repeat(50_000)}>${"<".repeat(100_000)}`],
    ["digits", `<p>time ${"1:1 ".repeat(100_000)}${"1".repeat(200_000)}`],
    ["attributes", `<div ${"alt=x ".repeat(50_000)}>${"<pre>x</pre>".repeat(30_000)}`],
    ["spans", `<table><tr><th>a${"<td colspan=9999 rowspan=9999>b".repeat(9000)}${"<tr><td>c".repeat(9000)}`],
  ])("a page of %s gives Markdown in proportion to its size", (_, html) => {
    expect(read(html).markdown.length).toBeLessThan(html.length * 20);
  });
});

describe("properties", () => {
  const settings = { seed: 20, numRuns: 300 };
  const names = "p div b i a li ul ol table tr td th pre code h1 h2 blockquote br span dd caption".split(" ");
  const tag = fc.constantFrom(...names.flatMap((name) => [`<${name}>`, `</${name}>`]));

  test("no arrangement of ordinary tags loses, repeats or reorders words", () => {
    fc.assert(
      fc.property(fc.array(tag, { maxLength: 40, size: "max" }), (tags) => {
        const page = read(tags.map((markup, n) => `${markup} w${n} `).join(""));
        const words = tags.map((_, n) => `w${n}`);
        expect(page.text.match(/w\d+/g) ?? []).toEqual(words);
        expect((page.markdown.match(/w\d+/g) ?? []).sort()).toEqual(words.sort());
      }),
      settings,
    );
  });

  test("a link resolves as the URL parser would have it", () => {
    const part = fc.oneof(
      fc.constantFrom("a", "b.html", "/", ".", "..", "../", "./", "~", "%41", "%2e", ":", "+,=", "@", ";jsessionid=1"),
      fc.constantFrom("a", "/", "?", "?q", "&", ";", "%7e", "%2f", "utm_source=a", "sid=1", "cfid=1&cftoken=2"),
    );
    const path = fc.array(part, { maxLength: 6 }).map((parts) => parts.join(""));
    const origin = fc.constantFrom(
      "",
      "",
      "https://a-b.example",
      "http://A.example",
      "http://a.example:80",
      "http://1.1",
    );
    fc.assert(
      fc.property(path, origin, path, (basePath, origin, path) => {
        const href = origin + path;
        const url = `https://site.example/${basePath}`;
        expect(read(`<a href="${href}">x</a>`, { url }).links[0]?.url ?? null).toBe(normalizeUrl(href, url));
      }),
      { ...settings, numRuns: 2000 },
    );
  });

  test("any bytes are read, and give no control characters", () => {
    const fragment = fc.constantFrom("<title>", "<svg>", "<!--", "&#27;", "&#x9d;", "&#13;", "<img src=a alt='", "'>");
    const piece = fc.oneof(tag, fragment, fc.string({ unit: "binary-ascii" }), fc.string({ unit: "binary" }));
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 30 }), fc.constantFrom("utf8", "latin1"), (pieces, encoding) => {
        const { title, text, markdown } = extractPage(Buffer.from(pieces.join(""), encoding), { url: PAGE_URL });
        expect(`${title}${text}${markdown}`).not.toMatch(/[^\P{Cc}\n\t]/u);
      }),
      settings,
    );
  });
});
