// The results that a parser thread sends back for pages and sitemaps.
import type { CustomFields, PageDetails } from "./content.ts";
import type { Rereading } from "./rereading.ts";
import type { Statements } from "./usage/statements.ts";

/** 64 bits, as two signed halves. */
export type Simhash = [number, number];

/**
 * The details that come from the document itself. They are stored as JSON, so the keys must not be renamed. The
 * optional fields are left out when empty.
 */
export interface StoredDetails extends Pick<PageDetails, "contentType" | "author" | "publishedAt" | "modifiedAt"> {
  headline?: string;
  pageType?: NonNullable<PageDetails["pageType"]>;
  snippetText?: string;
  /** The hash of `snippetText` without its noise (clocks, counters and the like). */
  snippetHash?: string;
  unreadPages?: number[];
  fields?: CustomFields;
}

/** A parsed page, ready for the store. Screenings store it in their samples, so a new or renamed field needs an upgrade. */
export interface PageReading {
  title: string | null;
  description: string | null;
  language: string | null;
  /** `StoredDetails` as JSON. */
  details: string;
  statements: Statements;
  /** The text and the Markdown, compressed for the store. */
  packed: Uint8Array;
  /** The start of the text. */
  opening: string;
  textLength: number;
  /** The hash of the title and main content without noise. It differs when the page has really changed. */
  hash: string;
  /** The hash of the response body. */
  bodyHash: string;
  /** See `readerId`. */
  reader: string;
  /** How it compares with the indexed copy, if another reader made that. */
  rereading?: Rereading;
  simhash: Simhash;
  signature: TextSignature;
  links: string[];
  nofollowLinks: string[];
  /** The unsigned hashes of the links past the limit for one page, if there are any. */
  excessLinks?: number[];
  /** Only for a page that was fetched with credentials. Its `unsafeLinks` are in neither list above. */
  signedIn?: { unsafeLinks: { url: string; detail: string }[]; hasSignOut: boolean; hasPasswordField: boolean };
  feeds: string[];
  /** What its `<link rel="sitemap">` names. */
  sitemap?: string;
  canonical: string | null;
  behaviour: PageBehaviour;
  /** For a page that a browser has built: the address at which its router left it. */
  shownAt: string | null;
  /** For such a page: the first heading of its content that is not just its title. */
  heading: string | null;
  noindex: boolean;
  /** Whether a `noindex` names our agent. */
  noindexByName: boolean;
  /** What it was read from, while a body that is to be kept is on its way to being packed. It is never stored. */
  source?: PageSource;
}

/** A response's body, or a rendered page's DOM in UTF-8 with the address that the browser showed. */
export interface PageSource {
  bytes: Uint8Array;
  shownAt?: string;
}

/** A page with at most this much main text may be no more than a notice that the content is elsewhere. */
export const MAX_NOTICE_LENGTH = 500;

/** What a browser would do with a page besides showing it. */
export interface PageBehaviour {
  /** `required` for an app shell. `useful` if the page can be read as it is, but its scripts may redirect or replace it. */
  rendering: "required" | "useful" | null;
  forwards: Forward[];
  /** The WHATWG name of the encoding in which to show it. */
  encoding: string;
}

/** One way in which a page sends its visitor on, or loads itself again. */
export interface Forward {
  /** `frame` is for a page that shows nothing but one frame. */
  by: "header" | "refresh" | "script" | "frame";
  seconds: number;
  /** Normalised. Null if only a browser can tell. */
  target: string | null;
}

export interface SitemapReading {
  /** The entries of an `index` are further sitemaps. The other kinds list pages. */
  kind: "sitemap" | "feed" | "index";
  entries: { url: string; modifiedAt: number | null }[];
  /** Entries may be missing, because the file has more than the limit or was cut off. */
  truncated: boolean;
}

/**
 * Hashes of a page's text, by which trap detection tells a new page from a filled-in template. The parts that a
 * template varies most easily, such as numbers, are hashed apart from the wording.
 */
export interface TextSignature {
  /**
   * A hash for the title and for each of the longest lines, without numbers, dates, random tokens or
   * words from the URL.
   */
  lines: number[];
  /** One hash of the numbers and codes in those lines, or null if there are none. */
  figures: number | null;
  /**
   * A hash for each of those lines that has a number of its own, or is prose. The spam gate's older samples have none.
   */
  facts?: number[];
  /** If much of the page is a list: its links, and `lines` and `facts` of the rest of its text. */
  list?: { links: string[]; lines: number[]; facts: number[] };
  /** A sample of the hashes of their words and numbers. Pages with the same vocabulary give much the same sample. */
  words: number[];
  title: number;
  /** One hash of everything in those lines, apart from the title and random tokens. */
  body: number;
  /** "labelled" for a random token that is named as a request or session id, "bare" for any other token or a clock. */
  token: "labelled" | "bare" | null;
  /** The page is short, and says something like "no results". */
  saysEmpty: boolean;
}
