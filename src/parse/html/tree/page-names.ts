import { decodeHTMLStrict } from "entities/decode";
import { getOrAdd } from "../../../core/collections.ts";
import { ATTRIBUTE_NAMES, type AttributeName } from "./attributes.ts";
import { MAX_KNOWN_TAGS, UNKNOWN_NAME } from "./protocol.ts";
import { KNOWN_TAGS, type Tag, tagNamed } from "./tags.ts";

const TAG_NUMBERS = new Map(KNOWN_TAGS.map(({ name }, number) => [name, number]));
const ATTRIBUTE_NUMBERS = new Map<string, number>(ATTRIBUTE_NAMES.map((name, number) => [name, number]));

/** Invisible characters, and the Kelvin sign, whose lower case is "k". */
const MISLEADING = /[\p{Cc}\p{Cf}\u212A]/gu;

/** A name that only looks like a known one stays unknown, as in a browser. */
function normalizeName(written: string): string {
  return written.replace(MISLEADING, "\uFFFD").toLowerCase();
}

/** The tags and attributes that the parser's numbers stand for: the known ones, and then those of one page. */
export class PageNames {
  readonly tags: Tag[] = Array.from({ length: MAX_KNOWN_TAGS }, (_, number) => KNOWN_TAGS[number] ?? tagNamed(""));
  readonly attributes: AttributeName[] = [...ATTRIBUTE_NAMES];
  private readonly otherTags = new Map<string, number>();

  findTag(name: string): number {
    return TAG_NUMBERS.get(normalizeName(name)) ?? UNKNOWN_NAME;
  }

  findAttribute(name: string): number {
    return ATTRIBUTE_NUMBERS.get(normalizeName(name)) ?? UNKNOWN_NAME;
  }

  findCharacter(name: string): number {
    const [character, more] = decodeHTMLStrict(`&${name};`);
    return more === undefined ? (character?.codePointAt(0) ?? UNKNOWN_NAME) : UNKNOWN_NAME;
  }

  addTag(written: string): number {
    const name = normalizeName(written);
    return getOrAdd(this.otherTags, name, () => this.tags.push(tagNamed(name)) - 1);
  }

  /** Only selectors ask for these, by any name. */
  addAttribute(name: string): number {
    return this.attributes.push(normalizeName(name) as AttributeName) - 1;
  }

  forgetPage(): void {
    this.tags.length = MAX_KNOWN_TAGS;
    this.attributes.length = ATTRIBUTE_NAMES.length;
    this.otherTags.clear();
  }
}
