// All the work on a response body that needs only the CPU, done in one go on a parser thread.

import { hash } from "node:crypto";
import { messageOf, UnreadableError } from "../core/errors.ts";
import { packContent } from "../core/packing.ts";
import { normalizeUrl } from "../core/url.ts";
import { borrowUtf8 } from "../core/utf8.ts";
import type { PageReading, Refusal, SitemapReading } from "../core/work.ts";
import { parseRawFeed } from "./feed/parse-feed.ts";
import { type FeedOrPage, readFeed } from "./feed/read-feed.ts";
import { gistOf } from "./gist.ts";
import { extractPage } from "./html/extract-page.ts";
import { readerId } from "./reader-id.ts";
import { simhash } from "./simhash.ts";
import { parseSitemap } from "./sitemap.ts";
import type { Sitemap } from "./sitemap-types.ts";

export type ReadRequest =
  | { as: "page"; bytes: Uint8Array; url: string; contentType: string | undefined; agent: string }
  | { as: "feed"; bytes: Uint8Array; url: string; contentType: string | undefined }
  | { as: "sitemap"; bytes: Uint8Array; url: string };

export type Reading<Request extends ReadRequest> =
  | { ok: true; value: { page: PageReading; sitemap: SitemapReading; feed: FeedOrPage }[Request["as"]] }
  | ({ ok: false } & Refusal);

const OPENING_LENGTH = 1000;

export function read(request: ReadRequest): Reading<ReadRequest> {
  try {
    if (request.as === "feed") return { ok: true, value: readFeed(request) };
    return { ok: true, value: request.as === "page" ? readPage(request) : readSitemap(request) };
  } catch (error) {
    return {
      ok: false,
      reason: error instanceof UnreadableError ? error.reason : "unreadable",
      detail: messageOf(error),
    };
  }
}

function readPage({ bytes, url, contentType, agent }: ReadRequest & { as: "page" }): PageReading {
  const page = extractPage(bytes, { url, contentType, agent });
  const { title, text, language } = page;
  const links: string[] = [];
  const nofollowLinks: string[] = [];
  for (const link of page.links) {
    if (link.url !== url) (page.nofollow || link.nofollow ? nofollowLinks : links).push(link.url);
  }
  return {
    title,
    description: page.description,
    language,
    packed: packContent(text, page.markdown),
    opening: text.slice(0, OPENING_LENGTH),
    textLength: text.length,
    hash: hash("sha256", borrowUtf8(page.stableText)).slice(0, 32),
    bodyHash: hash("sha1", bytes, "base64url").slice(0, 16),
    reader: readerId({ agent }),
    simhash: simhash(text),
    gist: gistOf({ url, title, text, language }),
    links,
    nofollowLinks,
    feeds: page.nofollow ? [] : page.feeds,
    canonical: page.canonical,
    refresh: page.refresh,
    noindex: page.noindex,
  };
}

function readSitemap({ bytes, url: base }: ReadRequest): SitemapReading {
  const { type, entries } = sitemapOrFeed(bytes, base);
  return {
    isIndex: type === "index",
    entries: entries.flatMap((entry) => {
      const url = normalizeUrl(entry.url, base);
      return url === null ? [] : { url, modifiedAt: entry.lastModified ? Date.parse(entry.lastModified) : null };
    }),
  };
}

/** The feed parser also takes JSON Feed and broken XML. */
function sitemapOrFeed(bytes: Uint8Array, url: string): Pick<Sitemap, "type" | "entries"> {
  try {
    return parseSitemap(bytes);
  } catch (error) {
    try {
      const { entries } = parseRawFeed(bytes, { url });
      return {
        type: "rss",
        entries: entries.flatMap(({ link, updated, published }) =>
          link ? { url: link, lastModified: updated ?? published } : [],
        ),
      };
    } catch {
      throw error;
    }
  }
}
