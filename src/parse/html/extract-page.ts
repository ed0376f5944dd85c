import { normalizeUrl } from "../../core/url.ts";
import { parseRobotsHeader } from "../directives.ts";
import { isXhtml, toUtf8 } from "../encoding.ts";
import { buildTree } from "./build-tree.ts";
import { tidyLine } from "./characters.ts";
import { Declarations } from "./declarations.ts";
import { type Link, LinkResolver } from "./links.ts";
import { chooseContent } from "./main-content.ts";
import { NoiseMask } from "./noise.ts";
import { type Content, render } from "./render.ts";

export interface ExtractOptions {
  /** The address that the page was fetched from, after redirects. */
  url: string;
  /** The `Content-Type` header. */
  contentType?: string;
  /** The robots token whose meta tags apply, besides `robots`. Default `Freshetbot`. */
  agent?: string;
}

export interface ExtractedPage {
  title: string | null;
  description: string | null;
  /** The language tag that the page declares. */
  language: string | null;
  /** The main content, one block a line. Tabs separate the cells of a table row. */
  text: string;
  markdown: string;
  /** Of the whole page, navigation included: distinct, normalised, and in document order. */
  links: Link[];
  /** The WHATWG name. */
  encoding: string;
  canonical: string | null;
  /** Where a prompt `<meta http-equiv=refresh>` leads, if to another address. */
  refresh: string | null;
  /** The RSS, Atom and JSON feeds that the page advertises. */
  feeds: string[];
  noindex: boolean;
  nofollow: boolean;
  /** The title and main content without clocks, counters and the like. It differs when the page really changed. */
  stableText: string;
}

/**
 * Reads an HTML page, in time linear in its size.
 * @throws UnreadableError past the limits on nesting and on links a page.
 */
export function extractPage(bytes: Uint8Array, options: ExtractOptions): ExtractedPage {
  const { url, contentType = "", agent = "Freshetbot" } = options;
  const { utf8, encoding } = toUtf8(bytes, contentType);
  const declared = new Declarations();
  const tree = buildTree(utf8, isXhtml(contentType), declared);

  const resolver = new LinkResolver(url, declared.base, encoding);
  const resolve = (href: string | null) => (href === null ? null : resolver.resolve(href));
  const links = resolver.distinctLinks(declared.references);
  const refresh = resolve(declared.refresh);

  const title = tidyLine(declared.title) ?? declared.meta("og:title");
  const language = languageOf(declared);
  const mask = new NoiseMask(language);
  const { root, headline } = chooseContent(tree, declared);
  const body = render(tree, root, resolver, mask);
  const { text, markdown, stableText } = headline ? headed(render(tree, headline, resolver, mask), body, title) : body;

  return {
    title,
    description: declared.meta("description") ?? declared.meta("og:description"),
    language,
    text,
    markdown,
    links,
    encoding,
    canonical: resolve(declared.canonical),
    refresh: refresh !== null && refresh !== normalizeUrl(url) ? refresh : null,
    feeds: [...new Set(declared.feeds.map(resolve))].filter((feed) => feed !== null),
    ...parseRobotsHeader([...declared.allMeta("robots"), ...declared.allMeta(agent.toLowerCase())], agent),
    stableText: `${mask.apply(title ?? "", "entry")}\n${stableText}`,
  };
}

/** The plain text of an article does not repeat its title. The Markdown has to stand alone, and does. */
function headed(headline: Content, body: Content, title: string | null): Content {
  const letters = (text: string) => text.replace(/[^\p{L}\p{N}]+/gu, "").toLowerCase();
  const isInTitle = letters(title ?? "").includes(letters(headline.text));
  return {
    text: isInTitle ? body.text : `${headline.text}\n${body.text}`,
    markdown: `${headline.markdown}\n\n${body.markdown}`.trim(),
    stableText: `${headline.stableText}\n${body.stableText}`,
  };
}

function languageOf(declared: Declarations): string | null {
  const stated = declared.language ?? declared.meta("content-language") ?? declared.meta("og:locale") ?? "";
  return /^[a-z]{2,3}(?:-[a-z\d]{1,8}){0,4}(?![a-z\d])/i.exec(stated.replaceAll("_", "-"))?.[0] ?? null;
}
