// Gathers the keys of a segment, document by document.

import { findStem } from "./host";
import { Bytes } from "./memory";
import { Postings } from "./postings";
import { compareEntries, Entry, entryOf } from "./strings";

const END: u64 = u64.MAX_VALUE;
const NEWLINE: u8 = 0x0a;
const SPACE: u8 = 0x20;

const keysOfSegment: usize[] = [];
const keysOfDocument = Bytes.create();
const scratch = Bytes.create();

let segmentNumber: u32 = 1;
let document: u16 = 0;
let titleEnd = END;
let headingsEnd = END;
let lastStem: Entry | null = null;

export function setFieldEnds(title: u64, headings: u64): void {
  titleEnd = title;
  headingsEnd = headings;
}

export function addOccurrence(key: Entry, position: u64): void {
  const postings = postingsOf(key);
  if (postings.count === 0) keysOfDocument.push<Entry>(key);
  postings.addPosition(position);
  if (position < titleEnd) postings.inTitle++;
  else if (position < headingsEnd) postings.inHeadings++;
}

/** `tag` spells the language whose number is `language`. */
export function endDocument(language: u16, tag: Bytes): void {
  for (let at: usize = 0; at < keysOfDocument.length; at += sizeof<usize>()) {
    const key = load<Entry>(keysOfDocument.start + at);
    const postings = postingsOf(key);
    if (postings.documents.length === 0) keysOfSegment.push(changetype<usize>(key));
    postings.endDocument(document);
    if (postings.lastLanguage !== language && isWord(key)) listUnderStem(key, language, tag);
    postings.lastLanguage = language;
  }
  keysOfDocument.length = 0;
  document++;
  setFieldEnds(END, END);
}

export function noteStem(key: Entry): void {
  lastStem = key;
}

/**
 * Adds the keys to `names` in their order, each with a line break. Adds four numbers for each to `places`: where its
 * postings start and end, and where its positions do. Then starts the next segment.
 */
export function finishSegment(names: Bytes, places: Bytes): void {
  keysOfSegment.sort((a, b) => compareEntries(changetype<Entry>(a), changetype<Entry>(b)));
  for (let at = 0; at < keysOfSegment.length; at++) {
    const key = changetype<Entry>(keysOfSegment[at]);
    names.append(key.start, key.length);
    names.push<u8>(NEWLINE);
    addPlace(postingsOf(key).documents, places);
    addPlace(postingsOf(key).positions, places);
    postingsOf(key).clear();
  }
  keysOfSegment.length = document = 0;
  segmentNumber++;
}

function addPlace(bytes: Bytes, places: Bytes): void {
  places.push<usize>(bytes.start);
  places.push<usize>(bytes.start + bytes.length);
}

function postingsOf(key: Entry): Postings {
  if (key.postings === null) key.postings = Postings.create();
  return changetype<Postings>(key.postings);
}

/** Numbers, and the other kinds of key, start with a lesser byte. */
function isWord(key: Entry): bool {
  return load<u8>(key.start) >= 0x61;
}

/** See src/search/policy/index/word-forms.ts. */
function listUnderStem(key: Entry, language: u16, tag: Bytes): void {
  scratch.length = 0;
  scratch.append(tag.start, tag.length);
  scratch.push<u8>(SPACE);
  scratch.append(key.start, key.length);
  const form = entryOf(scratch.start, scratch.length);
  if (form.meaning === null) {
    lastStem = form;
    findStem(key.start, key.start + key.length, language);
    form.meaning = lastStem;
  }
  const stem = changetype<Entry>(form.meaning);
  if (stem === form || form.lastSegment === segmentNumber) return;
  form.lastSegment = segmentNumber;
  const forms = postingsOf(stem).documents;
  if (forms.length === 0) keysOfSegment.push(changetype<usize>(stem));
  else forms.push<u8>(NEWLINE);
  forms.append(form.start, form.length);
}
