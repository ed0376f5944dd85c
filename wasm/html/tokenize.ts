// Finds a page's tags and text. Each `read` and `skip` function takes the place at which something starts, and returns
// the place after it. The page is followed by a run of ">", at which every scan within a tag stops.
import * as protocol from "../../src/parse/html/tree/protocol";
import * as bytes from "./bytes";
import { byteAt, find, has, isLetter, isSpace, skipSpace } from "./bytes";
import { endTag, startTag, text } from "./construct";
import { addAttributeRecord, addEvent, attributeCount } from "./events";
import { addAttribute } from "./host";
import { attributeAt, is, tagAt } from "./names";
import { top } from "./open-elements";
import { writeString } from "./strings";
import { IFRAME, PLAINTEXT } from "./tags";

/** Attributes are searched one by one, so their number on an element must be limited. */
const MAX_ATTRIBUTES = 64;
const CDATA_START = "<![CDATA[";
const NOSCRIPT_NAME = memory.data<u8>([0x6e, 0x6f, 0x73, 0x63, 0x72, 0x69, 0x70, 0x74]);

let pageEnd: usize = 0;
let isXhtml = false;
let readsAllAttributes = false;

/** Of the tag being read: its first record of an attribute, and a bit for each known attribute that it has. */
let firstAttribute = 0;
let seenAttributes: u64 = 0;

export function startTokenizing(end: usize, xhtml: bool, allAttributes: bool): void {
  pageEnd = end;
  isXhtml = xhtml;
  readsAllAttributes = allAttributes;
}

export function readToken(start: usize): usize {
  if (byteAt(start) === bytes.LESS_THAN) {
    const next = byteAt(start + 1);
    if (isLetter(next)) return readStartTag(start);
    if (next === bytes.SLASH && start + 2 < pageEnd) return readEndTag(start);
    if (next === bytes.EXCLAMATION_MARK) return readDeclaration(start);
    if (next === bytes.QUESTION_MARK) return skipTag(start);
  }
  // The first character may be a "<" that opens nothing.
  const end = find(bytes.LESS_THAN, start + 1, pageEnd);
  text(start, end, true);
  return end;
}

function readStartTag(start: usize): usize {
  const name = start + 1;
  const nameEnd = bytes.findNameEnd(name, bytes.SLASH);
  const tag = tagAt(name, nameEnd);
  firstAttribute = attributeCount;
  seenAttributes = 0;
  let endsInSlash = false;
  let at = nameEnd;
  for (let byte = byteAt(at); byte !== bytes.GREATER_THAN; byte = byteAt(at)) {
    if (!isSpace(byte)) endsInSlash = byte === bytes.SLASH;
    at = isSpace(byte) || byte === bytes.SLASH ? at + 1 : readAttribute(at, tag);
  }
  if (at >= pageEnd) return at;

  // In HTML the slash means nothing: `<script/>` runs on to the next `</script>`.
  const closes = endsInSlash && (isXhtml || is(tag, protocol.FOREIGN) || top.foreign);
  // In SVG and MathML, `<title>` and `<style>` are ordinary elements.
  const hasRawText = is(tag, protocol.RAW_TEXT) && !closes && !top.foreign;
  startTag(tag, firstAttribute, closes);
  if (!hasRawText) return at + 1;

  const end = tag === PLAINTEXT ? pageEnd : findRawTextEnd(at, tag, name, nameEnd - name);
  if (end > at + 1) text(at + 1, end, true);
  return end;
}

/** In a script, a title or the like, only its own end tag is markup. */
function findRawTextEnd(start: usize, tag: i32, name: usize, nameLength: usize): usize {
  let at = bytes.findEndTag(start, pageEnd);
  while (at < pageEnd && !isEndTagOf(name, nameLength, at)) {
    // A browser that runs scripts reads no tags in a `<noscript>`, so a frame that is left open there ends with it.
    if (tag === IFRAME && isEndTagOf(NOSCRIPT_NAME, "noscript".length, at)) break;
    at = bytes.findEndTag(at + 2, pageEnd);
  }
  return at;
}

/** The name is all letters. */
function isEndTagOf(name: usize, nameLength: usize, start: usize): bool {
  for (let i: usize = 0; i < nameLength; i++) {
    if ((byteAt(start + 2 + i) | bytes.LOWER_CASE) !== (byteAt(name + i) | bytes.LOWER_CASE)) return false;
  }
  const end = start + 2 + nameLength;
  const next = byteAt(end);
  const isBlank = next === bytes.SPACE || next === 0x09 || next === 0x0a || next === 0x0d;
  return end < pageEnd && (isBlank || next === bytes.SLASH || next === bytes.GREATER_THAN);
}

function readEndTag(start: usize): usize {
  const name = start + 2;
  if (!isLetter(byteAt(name))) return skipTag(start);
  const nameEnd = bytes.findNameEnd(name, bytes.SLASH);
  if (nameEnd < pageEnd) endTag(tagAt(name, nameEnd));
  return byteAt(nameEnd) === bytes.GREATER_THAN ? nameEnd + 1 : skipTag(nameEnd);
}

function readAttribute(start: usize, tag: i32): usize {
  const nameEnd = bytes.findNameEnd(start + 1, bytes.EQUALS);
  let at = skipSpace(nameEnd);
  let value = at;
  let valueEnd = at;
  if (byteAt(at) === bytes.EQUALS) {
    value = skipSpace(at + 1);
    const quote = byteAt(value);
    if (quote === bytes.DOUBLE_QUOTE || quote === bytes.SINGLE_QUOTE) {
      valueEnd = find(quote, ++value, pageEnd);
      at = valueEnd + 1;
    } else {
      at = valueEnd = skipBareValue(value);
    }
  }
  const isWanted = readsAllAttributes || !is(tag, protocol.SHAPE);
  const name = isWanted ? nameToKeep(start, nameEnd) : protocol.UNKNOWN_NAME;
  if (name !== protocol.UNKNOWN_NAME) {
    writeString(value, valueEnd, false, true);
    addAttributeRecord(name);
  }
  return at;
}

/** The number of an attribute, or `UNKNOWN_NAME` if it is of no use or the tag has it already. */
function nameToKeep(start: usize, end: usize): i32 {
  const name = attributeAt(start, end);
  if (name === protocol.UNKNOWN_NAME) {
    return readsAllAttributes && attributeCount - firstAttribute < MAX_ATTRIBUTES ? addAttribute(start, end) : name;
  }
  const bit = u64(1) << name;
  if (seenAttributes & bit) return protocol.UNKNOWN_NAME;
  seenAttributes |= bit;
  return name;
}

function skipBareValue(start: usize): usize {
  let at = start;
  while (byteAt(at) !== bytes.GREATER_THAN && !isSpace(byteAt(at))) at++;
  return at;
}

/** A comment, a CDATA section or a doctype. */
function readDeclaration(start: usize): usize {
  if (has("<!--", start)) return readComment(start);
  // In HTML, a CDATA mark is only a faulty comment, which the next ">" ends.
  if (!(isXhtml || top.foreign) || !has(CDATA_START, start)) return skipTag(start);

  let end = find(bytes.RIGHT_BRACKET, start, pageEnd);
  while (end < pageEnd && !(end + 3 <= pageEnd && has("]]>", end))) end = find(bytes.RIGHT_BRACKET, end + 1, pageEnd);
  if (isXhtml && end < pageEnd) text(start + CDATA_START.length, end, false);
  return end + "]]>".length;
}

function readComment(start: usize): usize {
  const content = start + "<!--".length;
  addEvent(protocol.COMMENT, i32(byteAt(content) === bytes.SLASH));
  // The opening's hyphens may serve as the ending's, as in "<!-->", but not before a "!".
  let end = find(bytes.GREATER_THAN, content, pageEnd);
  while (end < pageEnd && !has("--", end - 2) && !(end >= content + 3 && has("--!", end - 3))) {
    end = find(bytes.GREATER_THAN, end + 1, pageEnd);
  }
  return end + 1;
}

function skipTag(start: usize): usize {
  return find(bytes.GREATER_THAN, start, pageEnd) + 1;
}
