// Recognises addresses that only combine choices which earlier addresses made singly, as a shop's filters do. After
// `?size=m` and `?colour=red`, `?colour=red&size=m` is a combination. So are `?f=1-4` and `/shop/red/small`, after each
// of their parts. `?book=3&chapter=4` is none, since no address has a chapter without a book.

import { hash32, mix32 } from "../../../core/hash.ts";
import { hasPrefix, originOf } from "../../../core/url.ts";
import { RecentHashes } from "./recent-hashes.ts";
import { isPageNumber, type UrlShape, urlShapeOf } from "./url-shape.ts";

const MAX_REMEMBERED = 512;
/** A choice counts as made singly in an address with up to this many, since fixed parameters may stand beside it. */
const MAX_CHOICES_BESIDE = 4;
const LIST_SEPARATOR = /[-,|+_~;:]|%(?:20|2C|7C|3B|3A)/;
/** In a path, a choice is one segment, as `red`, or two, as `colour/red`. */
const SEGMENTS_PER_CHOICE = [1, 2];
/** One or two of a section's pages may happen to have the names of other sections. */
const MIN_FURTHER_CHOICES = 3;
const MAX_LINKS_EXAMINED = 20;

export class CombinationDetector {
  readonly #seen: RecentHashes;

  constructor(saved?: string) {
    this.#seen = new RecentHashes(saved, MAX_REMEMBERED);
  }

  save(): string {
    return this.#seen.save();
  }

  /**
   * Call it for every fetched page. Most have no link that adds to their address, and need not be remembered. But a filter
   * that matches nothing may offer no further filters, or be an error page, which has no `links`. Its combinations are
   * still linked from the other filters.
   */
  remember(shape: UrlShape, url: string, links: string[] | null): void {
    const { params, segments, family } = shape;
    const choices = this.#choicesOf(shape);
    if (new Set(choices).size < choices.length) this.#seen.add(hash32(`numbering ${family}`));
    const shapeMark = hash32(`narrowed ${shape.shape}`);
    if (links !== null && canBeNarrowed(shape, url, links)) this.#seen.add(shapeMark);
    else if (links !== null && !(params.length > 0 && this.#seen.has(shapeMark))) return;
    if (params.length === 0) {
      this.#seen.add(extend(0, segments));
      for (const { previous, last } of this.#stackedChoicesOf(segments)) {
        this.#seen.add(hash32(`stacked ${last}`));
        // Where filters are sorted, the first is never stacked on another. But its pairs offer a third choice.
        if (this.#offersFurtherChoices(url, links ?? [])) this.#seen.add(hash32(`stacked ${previous}`));
      }
    } else if (choices.length <= MAX_CHOICES_BESIDE) {
      for (const choice of choices) this.#seen.add(mix32(choice + choices.length));
    }
  }

  isCombination(shape: UrlShape): boolean {
    const choices = this.#choicesOf(shape);
    if (shape.params.length > 0)
      return choices.length > 1 && choices.every((choice) => this.#wasAmongFewer(choice, choices.length));
    // /docs/v2/intro follows /docs/v2 and /docs/intro too. But "v2" is never itself stacked on another choice.
    return (
      choices.length > 1 ||
      this.#stackedChoicesOf(shape.segments).some(({ previous }) => this.#seen.has(hash32(`stacked ${previous}`)))
    );
  }

  /** Whether the path stacks two choices, so that the next results may show it to be a combination. */
  mayProveCombination({ params, segments }: UrlShape): boolean {
    return params.length === 0 && this.#stackedChoicesOf(segments).length > 0;
  }

  /** Whether its family has repeated a part, as in `1-1-2`. Filters do not, but the sections of an outline do. */
  mayBeNumbering({ family }: UrlShape): boolean {
    return this.#seen.has(hash32(`numbering ${family}`));
  }

  /** A hash for each parameter, or for the last segment. A list of values that were each seen alone gives several. */
  #choicesOf({ stem, segments, params, isDated }: UrlShape): number[] {
    if (isDated) return [];
    if (params.length === 0) {
      const directory = extend(0, segments.slice(0, -1));
      const items = (segments.at(-1) ?? "").split(LIST_SEPARATOR).map((item) => extend(directory, [item]));
      return items.every((item) => this.#seen.has(item)) ? items : [];
    }
    return params.flatMap((param) => {
      if (isPageNumber(param)) return [];
      const hashOf = (value: string) => hash32(`${stem}?${param[0]}=${value}`);
      const items = param[1].split(LIST_SEPARATOR).filter(Boolean).map(hashOf);
      return items.length > 0 && items.every((item) => this.#wasAmongFewer(item, Infinity)) ? items : hashOf(param[1]);
    });
  }

  #wasAmongFewer(choice: number, count: number): boolean {
    for (let fewer = 1; fewer < count && fewer <= MAX_CHOICES_BESIDE; fewer++)
      if (this.#seen.has(mix32(choice + fewer))) return true;
    return false;
  }

  #offersFurtherChoices(url: string, links: string[]): boolean {
    const below = url.replace(/\/?$/, "/");
    const deeper = links.filter((link) => link.length > below.length && link.startsWith(below));
    const stacked = deeper
      .slice(0, MAX_LINKS_EXAMINED)
      .filter((link) => this.#stackedChoicesOf(urlShapeOf(link).segments).length > 0);
    return stacked.length >= MIN_FURTHER_CHOICES;
  }

  /** The path's last two choices, if each of them was seen directly under one of its directories. */
  #stackedChoicesOf(segments: string[]): { previous: string[]; last: string[] }[] {
    return SEGMENTS_PER_CHOICE.flatMap((size) => {
      const previous = segments.slice(-2 * size, -size);
      const last = segments.slice(-size);
      // Numbers repeat legitimately, as in /1/2/1/ of an outline.
      if (!/\D/.test(last.join(""))) return [];
      for (let length = 0, directory = 0; length + 2 * size <= segments.length; length++) {
        if (this.#seen.has(extend(directory, last)) && this.#seen.has(extend(directory, previous)))
          return { previous, last };
        directory = extend(directory, segments.slice(length, length + 1));
      }
      return [];
    });
  }
}

/** Whether a link nearby is longer than the page's address, and has all its values or its last segment. */
function canBeNarrowed({ params, segments }: UrlShape, url: string, links: string[]): boolean {
  const isQuery = params.length > 0;
  const start = isQuery
    ? url.slice(0, url.indexOf("?") + 1)
    : `${originOf(url)}/${segments.length > 2 ? segments[0] : ""}`;
  const parts = isQuery ? params.flatMap((param) => (isPageNumber(param) ? [] : param[1])) : segments.slice(-1);
  return links.some(
    (link) =>
      link.length > url.length && hasPrefix(link, start) && parts.every((part) => link.includes(part, start.length)),
  );
}

/** The hash of a path, from that of its directory. The root's is 0. */
function extend(directory: number, segments: string[]): number {
  return segments.reduce((hash, segment) => mix32(Math.imul(hash, 31) + hash32(segment)), directory);
}
