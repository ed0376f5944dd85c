// Writes the text and attribute values that are kept one after another, so that JavaScript can cut them all from two
// strings. One is Latin-1 and one UTF-16: if there were only one, a curly quote would make every string twice as wide.
// The rules for characters are those of `printable` and `collapseSpace` in src/parse/html/characters.ts.
import { COLLAPSED, UNDECODED, WIDE } from "../../src/parse/html/tree/protocol";
import { AMPERSAND, byteAt, findIndentEnd, findPlainEnd, isPlain, SPACE } from "./bytes";
import { RARE_REFERENCE, readReference, referenceEnd } from "./references";

const REPLACEMENT_CHARACTER: u32 = 0xfffd;

/** Where the page and the two texts are, and how many characters each text has. */
let page: usize = 0;
export let narrowText: usize = 0;
export let wideText: usize = 0;
export let narrowLength: usize = 0;
export let wideLength: usize = 0;

/** The form and range of the last string that was written. */
export let form = 0;
export let stringStart: usize = 0;
export let stringEnd: usize = 0;

let endsInSpace = false;

export function placeStrings(pageStart: usize, narrow: usize, wide: usize): void {
  page = pageStart;
  narrowText = narrow;
  wideText = wide;
}

export function clearStrings(): void {
  narrowLength = wideLength = 0;
}

/** Decodes a range of the page, without its control characters. It never takes more characters than it had bytes. */
export function writeString(start: usize, end: usize, collapses: bool, hasReferences: bool): void {
  form = 0;
  stringStart = narrowLength;
  endsInSpace = false;
  for (let at = start; at < end; ) {
    const byte = byteAt(at);
    if (byte > SPACE && isPlain(byte)) {
      at = writePlain(at, findPlainEnd(at, end));
    } else if (byte === AMPERSAND && hasReferences) {
      const code = readReference(at, end);
      if (code === RARE_REFERENCE) {
        leaveUndecoded(start, end, collapses);
        return;
      }
      writeCharacter(code, collapses);
      at = referenceEnd;
    } else if (byte < 0x80) {
      writeCharacter(byte, collapses);
      at = collapses && endsInSpace ? findIndentEnd(at + 1, end) : at + 1;
    } else {
      at = writeSequence(at, end, collapses);
    }
  }
  stringEnd = form & WIDE ? wideLength : narrowLength;
}

export function isEmpty(): bool {
  return stringEnd === stringStart;
}

export function isOneSpace(): bool {
  return form === 0 && stringEnd === stringStart + 1 && endsInSpace;
}

function leaveUndecoded(start: usize, end: usize, collapses: bool): void {
  form = collapses ? UNDECODED | COLLAPSED : UNDECODED;
  stringStart = start - page;
  stringEnd = end - page;
}

function writePlain(start: usize, end: usize): usize {
  if (form & WIDE) {
    widen(start, end);
  } else {
    // Most runs are short, and `memory.copy` is a call out of WebAssembly. This may write a little too far.
    const to = narrowText + narrowLength - start;
    for (let at = start; at < end; at += 16) {
      store<u64>(to + at, load<u64>(at));
      store<u64>(to + at + 8, load<u64>(at + 8));
    }
    narrowLength += end - start;
  }
  endsInSpace = byteAt(end - 1) === SPACE;
  return end;
}

/** Adds Latin-1 to the wide text. */
function widen(start: usize, end: usize): void {
  let to = wideText + 2 * wideLength;
  for (let at = start; at < end; at += ASC_FEATURE_SIMD ? 8 : 1, to += ASC_FEATURE_SIMD ? 16 : 2) {
    if (ASC_FEATURE_SIMD) v128.store(to, v128.load8x8_u(at));
    else store<u16>(to, byteAt(at));
  }
  wideLength += end - start;
}

/** Writes a character of several bytes. Pages have been made valid UTF-8 by now, so only the range is checked. */
function writeSequence(start: usize, end: usize, collapses: bool): usize {
  const first = u32(byteAt(start));
  const length = clz(~(first << 24));
  const isValid = length >= 2 && length <= 4 && start + length <= end;
  let code = first & (0x7f >> length);
  for (let i: u32 = 1; isValid && i < length; i++) code = (code << 6) | (byteAt(start + i) & 0x3f);
  writeCharacter(isValid ? code : REPLACEMENT_CHARACTER, collapses);
  return isValid ? start + length : start + 1;
}

function writeCharacter(code: u32, collapses: bool): void {
  if (code === SPACE || code === 0x0b || code === 0x0c || (collapses && isOtherSpace(code))) {
    if (!(collapses && endsInSpace)) writeUnit(SPACE);
  } else if (code > 0xffff) {
    writeUnit(0xd800 + ((code - 0x10000) >> 10));
    writeUnit(0xdc00 + (code & 0x3ff));
  } else if (isPrintable(code)) {
    writeUnit(code);
  }
}

function writeUnit(unit: u32): void {
  if (unit > 0xff && !(form & WIDE)) moveToWideText();
  if (form & WIDE) store<u16>(wideText + 2 * wideLength++, unit);
  else store<u8>(narrowText + narrowLength++, unit);
  endsInSpace = unit === SPACE;
}

function moveToWideText(): void {
  const start = wideLength;
  widen(narrowText + stringStart, narrowText + narrowLength);
  narrowLength = stringStart;
  stringStart = start;
  form = WIDE;
}

function isLineSpace(code: u32): bool {
  return code === 0x0a || code === 0x09 || code === 0x0d;
}

function isOtherSpace(code: u32): bool {
  return isLineSpace(code) || code === 0xa0 || code === 0x2028 || code === 0x2029;
}

function isPrintable(code: u32): bool {
  return code < SPACE ? isLineSpace(code) : (code < 0x7f || code > 0x9f) && code !== 0xad && code !== 0xfeff;
}
