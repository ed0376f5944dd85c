// Decodes well-formed character references. The `entities` package decodes any text that has another kind.
import { UNKNOWN_NAME } from "../../src/parse/html/tree/protocol";
import { AMPERSAND, byteAt, isLetter, LOWER_CASE, NUMBER_SIGN, SEMICOLON } from "./bytes";
import { characterAt } from "./names";

export const RARE_REFERENCE: u32 = 0;
const MAX_DIGITS = 5;
const NO_DIGIT: u32 = 36;

/** The end of what `readReference` has just read. */
export let referenceEnd: usize = 0;

/** The character that the "&" at `start` stands for, or `RARE_REFERENCE`. */
export function readReference(start: usize, end: usize): u32 {
  const next = byteAt(start + 1);
  if (next === NUMBER_SIGN) return readNumber(start + 2, end);
  if (isLetter(next)) return readName(start + 1, end);
  referenceEnd = start + 1;
  // Control characters are removed before references are read, so a name could follow one.
  return next >= 0x20 && next < 0x7f ? AMPERSAND : RARE_REFERENCE;
}

function readName(start: usize, end: usize): u32 {
  let at = start;
  while (at < end && digitOf(byteAt(at)) !== NO_DIGIT) at++;
  if (at === end || byteAt(at) !== SEMICOLON) return RARE_REFERENCE;
  referenceEnd = at + 1;
  const code = characterAt(start, at);
  return code === UNKNOWN_NAME ? RARE_REFERENCE : code;
}

function readNumber(start: usize, end: usize): u32 {
  const base: u32 = (byteAt(start) | LOWER_CASE) === 0x78 ? 16 : 10;
  const first = base === 16 ? start + 1 : start;
  let code: u32 = 0;
  let at = first;
  for (; at < first + MAX_DIGITS && digitOf(byteAt(at)) < base; at++) code = code * base + digitOf(byteAt(at));
  if (at >= end || byteAt(at) !== SEMICOLON) return RARE_REFERENCE;
  referenceEnd = at + 1;
  // The HTML Standard gives other meanings to control characters and surrogates.
  return (code >= 0x20 && code < 0x7f) || (code >= 0xa0 && code < 0xd800) ? code : RARE_REFERENCE;
}

/** The value of a digit or a letter, in base 36. */
function digitOf(byte: u8): u32 {
  if (isLetter(byte)) return u32(byte | LOWER_CASE) - 0x61 + 10;
  return u32(byte) - 0x30 < 10 ? u32(byte) - 0x30 : NO_DIGIT;
}
