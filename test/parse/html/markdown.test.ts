import { expect, test } from "vitest";
import { read } from "./read.ts";

test.each([
  ["headings", "<h1>One<br>line</h1><p>a<br>b</p><p>c<h3>C #</h3>", "# One line\n\na  \nb\n\nc\n\n### C \\#"],
  ["emphasis", "<p>a<b> b </b><i>c</i><i>d</i><b></b> <b><i>e</i></b>", "a **b** *cd* ***e***"],
  ["emphasis across blocks", "<b><p>a</p><p>b</p></b>", "**a**\n\n**b**"],
  ["code", "<p><code>a_b * <i>c</i></code> and <code>`d`</code>", "`a_b * c` and `` `d` ``"],
  [
    "links",
    '<p>See <a href="x(1).html#y"><code>x</code></a>.',
    "See [`x`](https://site.example/docs/x%281%29.html#y).",
  ],
  ["unusable links", '<p>Do <a href="javascript:go()">this</a>', "Do this"],
  [
    "images",
    '<p>a <img src=/i.png alt="b [c]"> d<img src=/t.gif width=1>',
    "a ![b \\[c\\]](https://site.example/i.png) d",
  ],
  ["lists", "<ol start=9><li>a<ul><li>b</ul><li><p>c<p>d</ol><p>e", "9. a\n   - b\n10. c\n\n    d\n\ne"],
  ["quotations", "<p>a<blockquote><p>b<p>c</blockquote>", "a\n\n> b\n>\n> c"],
  ["code blocks", '<pre><code class="language-js">a\n  ```</code></pre>', "````js\na\n  ```\n````"],
  ["code in a list", "<ul><li>a<pre>b\nc</pre></ul>", "- a\n\n  ```\n  b\n  c\n  ```"],
  [
    "tables",
    "<table><tr><th>a<th>b<tr><td rowspan=2>c|<td><code>||</code><tr><td>d</table>",
    "| a | b |\n| --- | --- |\n| c\\| | `\\|\\|` |\n|  | d |",
  ],
  [
    "blocks in a cell",
    "<table><tr><th>a<tr><td><p><b>b<p>c</b><pre>d  |\n  e</pre><ol><li><p>f<li>g</ol></table>",
    "| a |\n| --- |\n| **b**<br>c<br>`d  \\|`<br>`  e`<br>1. f<br>2. g |",
  ],
  ["layout tables", "<table><tr><td><h2>a</h2><td><p>b</table>", "## a\n\nb"],
  ["inline syntax in text", "<p>*a* _b_ c_d [e](f) &lt;g&gt; &amp;lt;", "\\*a\\* \\_b\\_ c_d \\[e\\](f) \\<g> \\&lt;"],
  ["block syntax in text", "<p># a<p>1. b<p>- c<p>&gt; d<p>1.5 e", "\\# a\n\n1\\. b\n\n\\- c\n\n\\> d\n\n1.5 e"],
  ["a link after an exclamation mark", "<p>Go now!<a href=/a>a</a>", "Go now! [a](https://site.example/a)"],
])("%s", (_, html, markdown) => {
  expect(read(html).markdown).toBe(markdown);
});
