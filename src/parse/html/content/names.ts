// Finds the vocabulary's words in class names, ids and labels. It reads thousands of names on a page, so it looks at
// each character once and cuts out no strings.
import { getOrAdd } from "../../../core/collections.ts";
import { codeAt } from "../characters.ts";
import type { Element } from "../tree/tree.ts";
import { DEAD_END, EMPTY_PREFIX, NameTrie } from "./name-trie.ts";
import { HINT, HINT_WORDS, QUALIFYING_WORDS, TOPIC, TOPIC_WORDS } from "./vocabulary.ts";

/** Sets of bits from `HINT` and `TOPIC`. */
export interface Meaning {
  hints: number;
  topics: number;
}

/** What a word or phrase means, and what more it means at the start of a name. */
interface Entry extends Meaning {
  openingHints: number;
}

const MAX_READ_LENGTH = 400;
const HYPHEN = 0x2d;
/** A bit beside those of the hints. The words after this one in a name give no hints. */
const QUALIFIES = 1 << 29;
/** Only the ids of these are read. A manual names its sections and anchors for their subjects, such as "comments". */
const CONTAINERS = new Set(["div", "ol", "p", "span", "td", "ul", "section"]);
const CACHE_SIZE = 256;

/** Kinds of character. A CONDITION marks a style that applies only at times, as in `md:top-[--nav]`. */
const OTHER = 0;
const LOWER = 1;
const UPPER = 2;
const JOINER = 3;
const SPACE = 4;
const CONDITION = 5;
const KINDS_IN_NAMES = kindsOf([/[a-z]/, /[A-Z]/, /[-_]/, /\s/, /[:[]/]);
const KINDS_IN_LABELS = kindsOf([/[a-z]/, /[A-Z]/, /[-_\s]/]);

const WORDS = buildTrie();

/** Reads the names of one page's elements. */
export class NameReader {
  /** A page repeats its class attributes. Each has one place here, since hashing all of it would cost as much as reading it. */
  private readonly recent = new Array<{ names: string; meaning: Meaning } | null>(CACHE_SIZE).fill(null);

  /** Sets an element's `hints` and `topics` from its class, id and microdata. */
  read(element: Element): void {
    const { attributes, tag } = element;
    let id: string | null = null;
    for (let attribute = attributes; attribute !== null; attribute = attribute.next) {
      const { name, value } = attribute;
      if (value === "") continue;
      if (name === "class") add(element, this.meaningOfClass(value), ~0);
      else if (name === "itemprop") add(element, meaningOf(value), HINT.byline);
      else if (name === "id") id = value;
    }
    if (id === null || element.hints !== 0 || !CONTAINERS.has(tag.name) || id.includes(".")) return;
    add(element, meaningOf(id), ~0);
    element.isNamedById = element.hints !== 0;
  }

  private meaningOfClass(names: string): Meaning {
    const { length } = names;
    const place = (length * 37 + codeAt(names, length >> 1) * 11 + codeAt(names, length - 1)) & (CACHE_SIZE - 1);
    const recent = this.recent[place];
    if (recent?.names === names) return recent.meaning;
    const meaning = meaningOf(names);
    this.recent[place] = { names, meaning };
    return meaning;
  }
}

function add(element: Element, { hints, topics }: Meaning, allowedHints: number): void {
  element.hints |= hints & allowedHints;
  element.topics |= topics;
}

/** What a list of names, separated by spaces, says. */
export function meaningOf(names: string): Meaning {
  return scan(names, KINDS_IN_NAMES);
}

/** What a short text such as "Related posts" says, read as one name. */
export function meaningOfLabel(label: string): Meaning {
  return scan(label, KINDS_IN_LABELS);
}

/** The lower-case words of one name, such as `relatedPosts__title`. */
export function wordsOfName(name: string): string[] {
  return name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g)?.map((word) => word.toLowerCase()) ?? [];
}

function scan(text: string, kinds: Uint8Array): Meaning {
  const meaning = { hints: 0, topics: 0 };
  const end = Math.min(text.length, MAX_READ_LENGTH);
  // What the current name has said so far.
  let hints = 0;
  let topics = 0;
  let words = 0;
  let isConditional = false;
  // Two places in the trie: that of the current word, and that of a phrase which began with an earlier word.
  let word = DEAD_END;
  let phrase = DEAD_END;
  let previous = SPACE;
  for (let at = 0; at <= end; at++) {
    const code = at < end ? codeAt(text, at) : 0;
    const kind = at === end ? SPACE : code < kinds.length ? (kinds[code] as number) : OTHER;
    const wasLetter = isLetter(previous);
    const continuesWord = wasLetter && (kind === LOWER || kind === previous);
    if (continuesWord) {
      word = WORDS.extend(word, code);
      if (phrase !== DEAD_END) phrase = WORDS.extend(phrase, code);
      previous = kind;
      continue;
    }

    if (wasLetter) {
      const ofPhrase = WORDS.valueAt(phrase);
      const entry = ofPhrase ?? WORDS.valueAt(word);
      if (entry) {
        // A phrase such as "no-print" overrules its first word.
        if (ofPhrase || !(hints & QUALIFIES)) hints |= entry.hints | (words === 0 ? entry.openingHints : 0);
        topics |= entry.topics;
      }
      words++;
      const longer = WORDS.extend(phrase, HYPHEN);
      phrase = longer !== DEAD_END || (hints & QUALIFIES && words > 1) ? longer : WORDS.extend(word, HYPHEN);
    }
    if (isLetter(kind)) {
      // Small letters straight after a digit are part of a generated name, such as `jXK9ad`.
      const isGenerated = kind === LOWER && previous === OTHER && isDigit(codeAt(text, at - 1));
      word = isGenerated ? DEAD_END : WORDS.extend(EMPTY_PREFIX, code);
      phrase = WORDS.extend(phrase, code);
    } else if (kind === SPACE) {
      if (!isConditional) {
        meaning.hints |= hints & ~QUALIFIES;
        meaning.topics |= topics;
      }
      hints = topics = words = 0;
      isConditional = false;
    }
    if (kind === CONDITION) isConditional = true;
    if (!isLetter(kind) && kind !== JOINER) phrase = DEAD_END;
    previous = kind;
  }
  return meaning;
}

function isLetter(kind: number): boolean {
  return kind === LOWER || kind === UPPER;
}

function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

function kindsOf(patterns: RegExp[]): Uint8Array {
  const kindOf = (character: string) => patterns.findIndex((pattern) => pattern.test(character)) + 1;
  return Uint8Array.from({ length: 128 }, (_, code) => kindOf(String.fromCharCode(code)));
}

function buildTrie(): NameTrie<Entry> {
  const entries = new Map<string, Entry>();
  function define(words: string, hints: number, topics: number): void {
    for (const phrase of words.split(/\s+/)) {
      for (const spelling of [phrase, phrase.replaceAll("-", "")]) {
        const entry = getOrAdd(entries, spelling.replace("^", ""), () => ({ hints: 0, topics: 0, openingHints: 0 }));
        entry[phrase.startsWith("^") ? "openingHints" : "hints"] |= hints;
        entry.topics |= topics;
      }
    }
  }
  for (const [hint, words] of Object.entries(HINT_WORDS)) define(words, HINT[hint as keyof typeof HINT], 0);
  for (const [topic, words] of Object.entries(TOPIC_WORDS)) define(words, 0, TOPIC[topic as keyof typeof TOPIC]);
  define(QUALIFYING_WORDS, QUALIFIES, 0);
  return new NameTrie([...entries]);
}
