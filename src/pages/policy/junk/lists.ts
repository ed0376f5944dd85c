// Recognises lists, and tells whether a list shows anything that others of its kind have not. A catalogue's pages each
// show other items. Search results, other sort orders and pages past the end show the same items again.

import { groupBy } from "../../../core/collections.ts";
import { hash32, mix32 } from "../../../core/hash.ts";
import { clamp } from "../../../core/numbers.ts";
import { directoryOf } from "../../../core/url.ts";
import { RecentHashes } from "./recent-hashes.ts";
import { setNewest, trim } from "./rules.ts";
import { isPageNumber, type UrlShape, urlPatternsOf } from "./url-shape.ts";

export interface SavedLists {
  listed: string;
  scores: [pattern: string, score: number][];
  lastLinks: number[];
}

/** A list has at least this many links of one shape. A trail of breadcrumbs has several shapes. */
const MIN_ENTRIES = 3;
/** A pattern gains a point for a list, and loses one for a page that is none. From `ofLists`, even a short page is a list. */
const SCORE = { ofLists: 3, max: 10 };
/** The usual names of parameters that set a list's order or the size of its pages. */
const ARRANGEMENT = /sort|order_?by|^order$|^dir(?:ection)?$|per_?page|page_?size|^limit$/i;
const MAX_PATTERNS = 32;
const MAX_LISTED = 2048;
const MAX_COMPARED_LINKS = 100;

export class ListDetector {
  /** A hash for each entry of each kind of list. */
  readonly #listed: RecentHashes;
  readonly #scores: Map<string, number>;
  /** Hashes of the links on the last page that had a combination for its address. */
  #lastLinks: number[];

  constructor(saved?: SavedLists) {
    this.#listed = new RecentHashes(saved?.listed, MAX_LISTED);
    this.#scores = new Map(saved?.scores);
    this.#lastLinks = saved?.lastLinks ?? [];
  }

  save(): SavedLists {
    trim(this.#scores, MAX_PATTERNS, (score) => score);
    return { listed: this.#listed.save(), scores: [...this.#scores], lastLinks: this.#lastLinks };
  }

  /** Judges a page by the links that its main content lists, and remembers them. Null if it is no list. */
  judge(shape: UrlShape, url: string, listedLinks: string[]): "new-entries" | "same-entries" | null {
    // A month's grid is no list of items. It is credited if its days turn out to have something.
    const entries = shape.isDated ? [] : entriesAmong(listedLinks, shape);
    const isOfLists = (this.#scores.get(shape.shape) ?? 0) >= SCORE.ofLists;
    // Named pages of every kind may share a directory. Elsewhere, one pattern is one kind of page.
    if (entries.length > 0 || !isOfLists || shape.shape.endsWith("/*"))
      this.#score(shape.shape, entries.length > 0 ? 1 : -1);
    if (entries.length === 0 && !isOfLists) return null;
    const key = hash32(nameOfList(shape));
    const unlisted = this.#listed.addAll(entries.map((link) => mix32(key + hash32(link))));
    // On a list that has been read before, even one new entry is news.
    const isRevisit = !this.#listed.add(hash32(url));
    return unlisted > (isRevisit ? 0 : entries.length / 2) ? "new-entries" : "same-entries";
  }

  /** A page that was taken for a list, because of its pattern, turns out to have text of its own. */
  noteOtherPage({ shape }: UrlShape): void {
    this.#score(shape, -1);
  }

  /**
   * Whether a page with a combination for its address is a list. It is if it links to other pages than the combination
   * before it did, even if those links stand outside its main content.
   */
  isFilteredList(shape: UrlShape, url: string, links: string[]): boolean {
    const below = directoryOf(url.replace(/\/$/, ""));
    const isNarrower = (link: string) =>
      shape.params.length > 0 ? shape.params.every(([name]) => link.includes(`${name}=`)) : link.startsWith(below);
    const others = links.filter((link) => !isNarrower(link)).slice(0, MAX_COMPARED_LINKS);
    const before = new Set(this.#lastLinks);
    this.#lastLinks = others.map(hash32);
    const changed = before.size > 0 ? others.filter((link) => !before.has(hash32(link))) : [];
    const byShape = groupBy(changed, (link) => urlPatternsOf(link).shape);
    const isList = [...byShape.values()].some(({ length }) => length >= MIN_ENTRIES);
    // Most narrow filters match little or nothing, so a short page costs this pattern no point.
    const pattern = `filters ${shape.family}`;
    if (isList) this.#score(pattern, 1);
    return this.#scores.has(pattern);
  }

  #score(pattern: string, points: number): void {
    const score = clamp((this.#scores.get(pattern) ?? 0) + points, 0, SCORE.max);
    if (score > 0) setNewest(this.#scores, pattern, score);
    else this.#scores.delete(pattern);
  }
}

/** Two paged lists may both be real, and hold the same items. But in another order or page size, a list is the same list. */
function nameOfList({ shape, stem, params, isPaged }: UrlShape): string {
  const isRearranged = params.some(([name]) => ARRANGEMENT.test(name));
  if (!isPaged && !isRearranged) return shape;
  const choices = params.filter((param) => !isPageNumber(param) && !ARRANGEMENT.test(param[0]));
  return String([isRearranged ? stem : shape, ...(isPaged ? choices : choices.map(([name]) => name))]);
}

/** The links of which several are of one kind, other than the page's own. Items in many directories share a family. */
function entriesAmong(links: string[], own: UrlShape): string[] {
  if (links.length < MIN_ENTRIES) return [];
  const shaped = links.map((link) => ({ link, patterns: urlPatternsOf(link) }));
  const groups = (["shape", "family"] as const).flatMap((pattern) =>
    [...groupBy(shaped, ({ patterns }) => patterns[pattern])].filter(
      ([key, { length }]) => key !== own[pattern] && length >= MIN_ENTRIES,
    ),
  );
  return [...new Set(groups.flatMap(([, group]) => group.map(({ link }) => link)))];
}
