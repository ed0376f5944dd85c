// Turns a page of any format into what the store keeps: text, links, hashes and fingerprints.
import { hash } from "node:crypto";
import { hash32 } from "../core/hash.ts";
import { LIMITS } from "../core/limits.ts";
import { truncateText } from "../core/text.ts";
import { noMarks } from "./chunks/section-marks.ts";
import type { ExtractedDocument } from "./document.ts";
import { fieldLines } from "./field-lines.ts";
import { simhash } from "./fingerprint/simhash.ts";
import { textSignatureOf } from "./fingerprint/text-signature.ts";
import { behaviourOf, NO_BEHAVIOUR } from "./html/behaviour.ts";
import { type ExtractedPage, extractCrawledPage } from "./html/extract-page.ts";
import { packContent } from "./packing.ts";
import { type ReaderSettings, readerId } from "./reader-id.ts";
import type { PageReading, StoredDetails } from "./readings.ts";
import { compareWithOutdated, type OutdatedCopy } from "./rereading.ts";
import { extractPlainText } from "./text/plain-text.ts";
import { NO_RULES, statementOf } from "./usage/statements.ts";
import { borrowUtf8 } from "./utf8.ts";

export type PageFormat = "text/html" | "text/plain" | "text/markdown" | "application/pdf";

export interface PageRequest extends ReaderSettings {
  as: "page";
  bytes: Uint8Array;
  url: string;
  /** The `Content-Type` header, for its charset. */
  contentType: string | undefined;
  /** HTML by default. */
  format?: PageFormat;
  /** The indexed copy, if another reader made it. */
  outdated?: OutdatedCopy;
  /** For a PDF: the content that a PDF process has already extracted. */
  document?: ExtractedDocument;
  /** For a page that a browser has built: the normalised address that it showed in the end. */
  shownAt?: string;
}

const OPENING_LENGTH = 1000;

export function readPage(request: PageRequest): PageReading {
  const { bytes, url, outdated, format: contentType = "text/html" } = request;
  const page = extract(request);
  const { title, text, language, author, publishedAt, modifiedAt } = page;
  const details: StoredDetails = { contentType, author, publishedAt, modifiedAt };
  if (page.headline) details.headline = page.headline;
  if (page.pageType) details.pageType = page.pageType;
  if (page.snippetText !== null) {
    details.snippetText = page.snippetText;
    details.snippetHash = hashOf(page.stableSnippetText ?? "");
  }
  if (request.document?.unreadPages?.length) details.unreadPages = request.document.unreadPages;
  // The fields count as content wherever pages are compared, and none of them is taken for noise.
  const fields = fieldLines(page.fields).join("\n");
  if (fields) details.fields = page.fields;
  const { links, nofollowLinks, excessLinks } = sortLinks(page, url);
  return {
    title,
    description: page.description,
    language,
    details: JSON.stringify(details),
    statements: { page: statementOf(page) },
    packed: packContent(text, page.markdown, page.sectionMarks),
    opening: truncateText(text, OPENING_LENGTH),
    textLength: text.length,
    hash: hashOf(fields ? `${page.stableText}\0${JSON.stringify(page.fields)}` : page.stableText),
    bodyHash: hash("sha1", bytes, "base64url").slice(0, 16),
    reader: readerId(request),
    rereading:
      outdated && compareWithOutdated(outdated, page, { url, html: contentType === "text/html" ? request : null }),
    simhash: simhash(text),
    signature: textSignatureOf({
      url,
      title,
      text,
      fields,
      markdown: page.markdown,
      language,
    }),
    links,
    nofollowLinks,
    excessLinks,
    feeds: page.nofollow ? [] : page.feeds,
    sitemap: page.sitemap ?? undefined,
    canonical: page.canonical,
    behaviour: contentType === "text/html" ? behaviourOf(page, bytes, request) : NO_BEHAVIOUR,
    shownAt: page.shownAt,
    heading: page.heading,
    noindex: page.noindex,
    noindexByName: page.noindexByName,
  };
}

function sortLinks(
  page: Pick<ExtractedPage, "links" | "nofollow">,
  url: string,
): Pick<PageReading, "links" | "nofollowLinks" | "excessLinks"> {
  const links: string[] = [];
  const nofollowLinks: string[] = [];
  for (const link of page.links) {
    if (link.url !== url) (page.nofollow || link.nofollow ? nofollowLinks : links).push(link.url);
  }
  const limit = LIMITS.linksPerPage;
  if (links.length + nofollowLinks.length <= limit) return { links, nofollowLinks, excessLinks: undefined };
  return {
    // One link more than the limit tells the store that the page has too many.
    links: links.slice(0, limit + 1),
    nofollowLinks: nofollowLinks.slice(0, Math.max(0, limit - links.length)),
    excessLinks: [...links, ...nofollowLinks].slice(limit).map((link) => hash32(link) >>> 0),
  };
}

/** Existing stores hold hashes that were made with the suffix ",,". Without it, every page would seem changed. */
function hashOf(stableText: string): string {
  return hash("sha256", borrowUtf8(stableText, ",,")).slice(0, 32);
}

type HtmlOnly = "encoding" | "headline" | "pageType";

function extract(request: PageRequest): Omit<ExtractedPage, HtmlOnly> & Partial<Pick<ExtractedPage, HtmlOnly>> {
  const { bytes, format = "text/html" } = request;
  if (format === "text/html")
    return extractCrawledPage(bytes, { ...request, isSignedIn: request.safeLinks !== undefined });
  const document = request.document ?? extractPlainText(bytes, request);
  return {
    sectionMarks: noMarks(),
    ...document,
    links: document.links.map((url) => ({ url, nofollow: false })),
    stableText: `${document.title ?? ""}\n${document.text}`,
    ...{
      description: null,
      canonical: null,
      base: request.url,
      shownAt: null,
      heading: null,
      refresh: null,
      fields: {},
      feeds: [],
      sitemap: null,
      noindex: false,
      noindexByName: false,
      nofollow: false,
      snippetText: null,
      stableSnippetText: null,
    },
    ...NO_RULES,
  };
}
