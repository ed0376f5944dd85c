// Reads the page behind a feed entry: its main content, as HTML that a reader app can show and as Markdown.
import { UnreadableError } from "../../core/errors.ts";
import { isXhtml, toUtf8 } from "../decode/html.ts";
import { sanitizeHtml } from "../feed/sanitize.ts";
import { behaviourOf } from "../html/behaviour.ts";
import { chooseContent } from "../html/content/main-content.ts";
import { measure } from "../html/content/measure.ts";
import type { HtmlDocument } from "../html/controls.ts";
import { refreshOf } from "../html/extract-page.ts";
import { LinkResolver } from "../html/links.ts";
import { PageMetadata } from "../html/metadata.ts";
import { buildTree } from "../html/tree/build-tree.ts";
import type { Element, Tree } from "../html/tree/tree.ts";
import { NoiseMask } from "../html/write/noise.ts";
import { writeContent } from "../html/write/write-content.ts";
import { packContent } from "../packing.ts";
import { MAX_NOTICE_LENGTH } from "../readings.ts";
import { writeHtml } from "./write-html.ts";

/** `packed` has the HTML in the place of a page's text. A page that only sends its visitor on gives `forward`. */
export type ArticleReading = { packed: Uint8Array } | { forward: string };

/** A listing returns the articles of many entries at once, so each must be of modest size. */
const MAX_ARTICLE_LENGTH = 500_000;
const MAX_FORWARD_SECONDS = 10;

/** @throws UnreadableError if the page holds no article. */
export function readArticle({ bytes, url, contentType = "" }: HtmlDocument): ArticleReading {
  const { utf8, encoding } = toUtf8(bytes, contentType);
  const metadata = new PageMetadata();
  const tree = buildTree(utf8, { xhtml: isXhtml(contentType), allAttributes: true }, metadata);
  const resolver = new LinkResolver(url, metadata.base, encoding);
  const { roots, headline } = chooseContent(tree, metadata, null);
  // An app shows the entry's own title above the article.
  const title = headline ?? openingHeading(tree, roots);
  if (title) title.dropped = true;
  measure(tree);
  const mask = new NoiseMask(null);
  const { text, markdown } = writeContent(tree, { roots, headline: null }, { title: null, resolver, mask });

  const { base } = resolver;
  if (text.length <= MAX_NOTICE_LENGTH) {
    const page = { text, base, refresh: refreshOf(metadata, url, resolver) };
    const { forwards, rendering } = behaviourOf(page, bytes, { url, contentType });
    const forward = forwards.find(({ target, seconds }) => target !== url && seconds <= MAX_FORWARD_SECONDS)?.target;
    if (forward) return { forward };
    if (rendering === "required") throw new UnreadableError("needs-rendering", "");
    if (roots.some((root) => asksForPassword(tree, root))) throw new UnreadableError("forbidden", "it asks to sign in");
  }

  const unsafe = writeHtml(tree, roots);
  const html = unsafe.length > MAX_ARTICLE_LENGTH ? unsafe : sanitizeHtml({ unsafe, base });
  if (html === null) throw new UnreadableError("empty", "");
  if (Math.max(html.length, markdown.length) > MAX_ARTICLE_LENGTH)
    throw new UnreadableError("too-large", `its content has more than ${MAX_ARTICLE_LENGTH} characters`);
  return { packed: packContent(html, markdown) };
}

/** The `<h1>` that the content starts with, if it does. */
function openingHeading({ nodes }: Tree, [root]: Element[]): Element | null {
  for (let i = root?.start ?? 0; i < (root?.end ?? 0); i++) {
    const node = nodes[i] as Element | string;
    if (typeof node === "string") {
      if (node.trim() !== "") break;
    } else if (node.dropped) i = node.end - 1;
    else if (node.tag.headingLevel === 1) return node;
  }
  return null;
}

function asksForPassword({ elements }: Tree, { index, endIndex }: Element): boolean {
  return elements.slice(index, endIndex).some((element) => element.attribute("type") === "password");
}
