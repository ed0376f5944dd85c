// Finds the words of a text in UTF-8, as `WordCursor` does in a string, and adds their keys to the segment.

import {
  continuesWord,
  LETTER,
  MAX_MARKED_LENGTH,
  MAX_WORD_LENGTH,
  RAISED_DIGIT,
  startsWord,
  UNCLASSIFIED,
  UNSPACED_LETTER,
} from "../../src/search/policy/word-kinds";
import { endOfAlphanumerics } from "./ascii";
import { addTermsOf, isUnit, kindOf } from "./host";
import { prefixLength, suffixLength } from "./marks";
import { allocate, Bytes } from "./memory";
import { addOccurrence } from "./segment";
import { Entry, entryOf, LOWER_CASE } from "./strings";

const LINK_SIGN: u8 = 0x3e;
const MARK_SIGN: u8 = 0x3d;
/** "ª". See `GAP` in src/search/policy/terms.ts. */
const GAP = memory.data<u8>([0xc2, 0xaa]);
const CACHED_KINDS = 0x10000;

const kinds = allocate(CACHED_KINDS);
const marked = Bytes.create();
const inLink = Bytes.create();

/** That of the next word. */
export let position: u64 = 0;
/** In the text of a link, words from this position on are left out. It is 0 in any other text. */
let linkEnd: u64 = 0;
/** Where the last character of an unspaced script ended, or 0 if another word has come since. */
let unspacedEnd: usize = 0;
let lastTerm: Entry | null = null;

export function moveTo(next: u64, endOfLink: u64): void {
  position = next;
  linkEnd = endOfLink;
}

/** There must be zeros on both sides of the text. */
export function addWords(start: usize, end: usize): void {
  unspacedEnd = 0;
  let at = start;
  while (at < end) {
    const wordEnd = inline.always(endOfAlphanumerics(at));
    if (load<u8>(wordEnd) >= 0x80) {
      at = addAnyWord(at, end);
    } else {
      if (wordEnd > at) inline.always(addAsciiWord(at, wordEnd));
      at = wordEnd + 1;
    }
  }
  // So that no phrase runs on into the next text.
  position++;
}

export function addTerm(term: Entry): void {
  lastTerm = term;
  addKey(term);
  position++;
}

function addKey(key: Entry): void {
  if (linkEnd === 0) inline.always(addOccurrence(key, position));
  else if (position < linkEnd) addLinkKey(key);
}

function addLinkKey(key: Entry): void {
  inLink.length = 0;
  inLink.push<u8>(LINK_SIGN);
  inLink.append(key.start, key.length);
  addOccurrence(entryOf(inLink.start, inLink.length), position);
}

function addAsciiWord(start: usize, end: usize): void {
  const key = inline.always(entryOf(start, min<usize>(end - start, MAX_WORD_LENGTH), LOWER_CASE));
  const suffix = suffixLength(end);
  const prefix: usize = suffix > 0 ? 0 : prefixLength(start);
  if (prefix + suffix > 0 && end - start <= usize(MAX_MARKED_LENGTH)) addMarkedKey(key, start - prefix, prefix, suffix);
  inline.always(addKey(key));
  position++;
  unspacedEnd = 0;
}

function addMarkedKey(key: Entry, start: usize, prefix: usize, suffix: usize): void {
  marked.length = 0;
  marked.push<u8>(MARK_SIGN);
  marked.append(start, prefix + key.length + suffix);
  memory.copy(marked.start + 1 + prefix, key.start, key.length);
  addKey(entryOf(marked.start, marked.length));
}

/** Adds the word at `start`, or else skips one character. Returns where it stopped. */
function addAnyWord(start: usize, textEnd: usize): usize {
  const kind = kindAt(start);
  let end = start + lengthAt(start);
  if (!startsWord(kind)) return end;
  for (; end < textEnd; end += lengthAt(end)) {
    const next = kindAt(end);
    if (!continuesWord(kind, next) && !(next === RAISED_DIGIT && isUnit(start, end))) break;
  }
  if (kind === LETTER && endOfAlphanumerics(start) === end) {
    addAsciiWord(start, end);
    return end;
  }
  if (kind === UNSPACED_LETTER && unspacedEnd !== 0 && unspacedEnd < start) addTerm(entryOf(GAP, 2));
  unspacedEnd = kind === UNSPACED_LETTER ? end : 0;
  addFolded(start, min(end, textEnd));
  return end;
}

function addFolded(start: usize, end: usize): void {
  const word = end - start <= usize(MAX_WORD_LENGTH) ? entryOf(start, end - start) : null;
  const term = word !== null ? word.meaning : null;
  const before = position;
  if (term !== null) addTerm(term);
  else addTermsOf(start, end);
  if (word !== null && position === before + 1) word.meaning = lastTerm;
}

function lengthAt(at: usize): usize {
  const first = u32(load<u8>(at));
  return first < 0xc0 ? 1 : min<usize>(clz(~(first << 24)), 4);
}

function kindAt(at: usize): i32 {
  const length = lengthAt(at);
  let codePoint = i32(load<u8>(at)) & (length === 1 ? 0x7f : 0x7f >> i32(length));
  for (let next: usize = 1; next < length; next++) codePoint = (codePoint << 6) | (load<u8>(at + next) & 0x3f);
  if (codePoint >= CACHED_KINDS) return kindOf(codePoint);
  if (i32(load<u8>(kinds + codePoint)) === UNCLASSIFIED) store<u8>(kinds + codePoint, kindOf(codePoint));
  return load<u8>(kinds + codePoint);
}
