// The entry point of a parser thread: turns one response body into a "reading", the facts that the store needs.

import { isDescriptorError } from "../core/descriptors.ts";
import { messageOf, UnreadableError } from "../core/errors.ts";
import type { Refusal } from "../core/reasons.ts";
import { normalizePageUrl, normalizeUrl } from "../core/url.ts";
import { isAddressSpaceError } from "../core/wasm.ts";
import { type ArticleReading, readArticle } from "./article/read-article.ts";
import { type FeedOrPage, readFeed } from "./feed/read-feed.ts";
import { type HtmlDocument, type PageControls, readControls } from "./html/controls.ts";
import { type FormsReading, readForms } from "./html/forms.ts";
import { readDeclaredIcons } from "./icon/declared-icons.ts";
import { type Picture, readIcon } from "./icon/read-icon.ts";
import { type PageRequest, readPage } from "./read-page.ts";
import type { PageReading, SitemapReading } from "./readings.ts";
import { parseFetchedSitemap } from "./sitemap/parse-sitemap.ts";

export type ReadRequest =
  | PageRequest
  | ({ as: "controls" } & HtmlDocument)
  | ({ as: "forms" } & HtmlDocument)
  | ({ as: "article" } & HtmlDocument)
  | ({ as: "declaredIcons" } & HtmlDocument)
  | { as: "icon"; bytes: Uint8Array }
  | { as: "feed"; bytes: Uint8Array; url: string; contentType: string | undefined }
  | { as: "sitemap"; bytes: Uint8Array; url: string; contentType: string | undefined };

interface Readings {
  page: PageReading;
  sitemap: SitemapReading;
  feed: FeedOrPage;
  controls: PageControls;
  forms: FormsReading;
  article: ArticleReading;
  declaredIcons: string[];
  icon: Picture;
}

export type Reading<Request extends ReadRequest> =
  { ok: true; value: Readings[Request["as"]] } | ({ ok: false } & Refusal);

/** A document that cannot be read gives a refusal, not an exception. */
export function read(request: ReadRequest): Reading<ReadRequest> {
  try {
    if (request.as === "feed") return { ok: true, value: readFeed(request) };
    if (request.as === "controls") return { ok: true, value: readControls(request) };
    if (request.as === "forms") return { ok: true, value: readForms(request) };
    if (request.as === "article") return { ok: true, value: readArticle(request) };
    if (request.as === "declaredIcons") return { ok: true, value: readDeclaredIcons(request) };
    if (request.as === "icon") return { ok: true, value: readIcon(request) };
    return { ok: true, value: request.as === "page" ? readPage(request) : readSitemap(request) };
  } catch (error) {
    // Some parsers are loaded on first use. If the process lacks the means for that, the document is not at fault.
    if (isDescriptorError(error) || isAddressSpaceError(error)) throw error;
    return {
      ok: false,
      reason: error instanceof UnreadableError ? error.reason : "unreadable",
      detail: messageOf(error),
    };
  }
}

function readSitemap({ bytes, url: base, contentType }: ReadRequest & { as: "sitemap" }): SitemapReading {
  const { type, entries, truncated } = parseFetchedSitemap(bytes, { url: base, contentType });
  return {
    kind: type === "index" ? type : type === "rss" || type === "atom" ? "feed" : "sitemap",
    entries: entries.flatMap((entry) => {
      const url = (type === "index" ? normalizeUrl : normalizePageUrl)(entry.url, base);
      return url === null ? [] : { url, modifiedAt: entry.lastModified ? Date.parse(entry.lastModified) : null };
    }),
    truncated,
  };
}
