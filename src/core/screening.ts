// What the spam gate looks at, and what it says.

export type Rule =
  | "hidden-text"
  | "hidden-links"
  | "keyword-stuffing"
  | "cloaking"
  | "sneaky-redirect"
  | "doorway"
  | "duplicate-site"
  | "automated-queries"
  | "bad-neighbourhood"
  | "block-list"
  /** The rest are no accusations. */
  | "unreachable"
  | "unverified"
  | "operator";

export type Judgement = "accept" | "review" | "reject";

export interface Finding {
  rule: Rule;
  /** What it calls for by itself. */
  verdict: Exclude<Judgement, "accept">;
  /** The page where it shows. */
  url: string;
  /** A sentence or two that a person can check against that page. */
  evidence: string;
}

export interface Verdict {
  url: string;
  verdict: Judgement;
  reasons: Finding[];
}

/** One response, as it came. */
export interface Copy {
  url: string;
  status: number;
  contentType: string | null;
  /** Where a redirect or a `Refresh` header leads. */
  location: string | null;
  /** Null for a redirect, and for what is neither a page nor a style sheet. */
  body: Uint8Array | null;
}

/** All that was fetched to judge a site. */
export interface Dossier {
  /** HTML that the crawler was served with a 2xx. The first is the page in question, and the rest a sample of its site. */
  pages: Copy[];
  /** The first page as a browser got it, with no redirect followed. Null if that request failed. */
  asBrowser: Copy | null;
  /** The first page as the crawler got it a second time. It is fetched only if the browser's text was different. */
  again: Copy | null;
  /** The style sheets that could be had, each under the address that asked for it. */
  sheets: Copy[];
}

export interface Submission {
  /** Unguessable, since it is all that the status link needs. */
  id: string;
  url: string;
  /** It also waits while a person has yet to review it. */
  state: "waiting" | "accepted" | "refused";
  /** Why it was refused, or what it waits for, in words for whoever submitted it. */
  explanation: string | null;
  submittedAt: string;
}
