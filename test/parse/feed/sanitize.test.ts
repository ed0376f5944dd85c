import fc from "fast-check";
import { Parser } from "htmlparser2";
import { expect, test } from "vitest";
import { sanitizeHtml } from "../../../src/parse/feed/sanitize.ts";
import { entryText } from "../../../src/parse/feed/text.ts";

const clean = (unsafe: string) => sanitizeHtml({ unsafe, base: "https://site.example/a/" });

test.each([
  ['<p onclick="x()" style="position:fixed" class="c" id="i">Hi</p>', "<p>Hi</p>"],
  ["a<script>alert('</p>')</script><style>p{}</style><!-- c -->b", "ab"],
  ['<a href=" java&#9;script:alert(1)">x</a>', "<a>x</a>"],
  ['<a href="data:image/png;base64,AA">x</a>', "<a>x</a>"],
  ['<img src="data:image/svg+xml;base64,AA" onerror="x()">', "<img>"],
  ['<img src="data:image/png;base64,AA" alt=\'"a"\'>', '<img src="data:image/png;base64,AA" alt="&quot;a&quot;">'],
  ['<a href="b?x=1&amp;copy=2">x</a>', '<a href="https://site.example/a/b?x=1&amp;copy=2">x</a>'],
  ['<iframe src="//video.example/1">No</iframe>', '<a href="https://video.example/1">https://video.example/1</a>'],
  ["<svg><script>x()</script></svg><form><input></form>", null],
  ["</div><ul><li><b>a<li>b", "<ul><li><b>a<li>b</li></b></li></ul>"],
  ["1 < 2 and 3 > 2 & so on", "1 &lt; 2 and 3 &gt; 2 &amp; so on"],
  ["<section>a</section><section>b</section>", "a\n\nb"],
  [`${"<div>".repeat(300)}deep`, "deep"],
])("%s", (unsafe, safe) => {
  expect(clean(unsafe)).toBe(safe);
});

test("whatever the markup, nothing that runs is left", () => {
  const scraps = fc.constantFrom(
    ...["<", ">", "</", '"', "'", "=", " ", "<!--", "-->", "<![CDATA[", "&lt;", "&#106;avascript:x", "javascript:x"],
    ...["<a href=", "<img src=", " onerror=x", " style=x", "<script>", "</script>", "<svg>", "<math>", "<noscript>"],
    ...["<textarea>", "<xmp>", "<iframe src=", "<p title=", "<video poster="],
  );
  fc.assert(
    fc.property(fc.array(scraps, { maxLength: 15 }), (parts) => {
      new Parser({
        onopentag(tag, attributes) {
          expect(tag).toMatch(/^(?:a|img|p|video)$/);
          for (const [name, value] of Object.entries(attributes)) {
            expect(`${name}=${value}`).toMatch(/^(?:(?:href|src|poster)=https:|title=)/);
          }
        },
      }).end(clean(parts.join("")) ?? "");
    }),
    { seed: 5, numRuns: 3000 },
  );
});

test.each([
  [null, "<h1>Tides</h1><p>Ebb &amp;\n fl<b>ow</b></p>", "Tides\nEbb & flow"],
  ["One two […]", "<p>One</p><p>two three</p>", "One\ntwo three"],
  ["A teaser", "<p>The story</p>", "A teaser\nThe story"],
  ["Only this", null, "Only this"],
  [null, null, ""],
])("entryText of %j and %j", (summary, content, text) => {
  expect(entryText({ summary, content })).toBe(text);
});
