// Turns tokens into the events of a well-formed tree. Missing and misplaced tags are mended by the HTML Standard's
// rules, as far as they affect text and its grouping.
import * as protocol from "../../src/parse/html/tree/protocol";
import { addEvent, addTextEvent, attributeCount } from "./events";
import { is } from "./names";
import { close, closeAbove, findOpen, frameAt, NONE, open, top } from "./open-elements";
import { isEmpty, isOneSpace, writeString } from "./strings";
import * as tags from "./tags";

/** A formatting tag this deep, inside another of its name, was left open by its author and adds nothing. */
const MAX_FORMATTING_DEPTH = 64;

let page: usize = 0;
let readsAllText = false;
let inHead = true;

export function startDocument(pageStart: usize, allText: bool): void {
  readsAllText = allText;
  page = pageStart;
  inHead = true;
}

/** Its attributes are the records from `firstAttribute` on. */
export function startTag(tag: i32, firstAttribute: i32, selfClosing: bool): void {
  if (is(tag, protocol.SHAPE) && top.foreign) return;
  if (top.foreign && is(tag, protocol.BLOCK | protocol.FORMATTING)) leaveForeignContent();
  if (inHead && !is(tag, protocol.METADATA) && !top.nonText && !findOpen(tags.NOSCRIPT)) inHead = false;

  let flags = inHead ? protocol.IN_HEAD : 0;
  if (findOpen(tags.NOSCRIPT)) flags |= protocol.IN_NOSCRIPT;
  if (findOpen(tags.TEMPLATE)) flags |= protocol.IN_TEMPLATE;
  if (makesElement(tag)) {
    closeImplied(tag);
    flags |= protocol.MAKES_ELEMENT;
    if (!is(tag, protocol.EMPTY) && !selfClosing) {
      open(tag);
      flags |= top.nonText ? protocol.STAYS_OPEN | protocol.OPENS_NON_TEXT : protocol.STAYS_OPEN;
    }
  } else if (tag === tags.BODY && inHead) {
    closeAbove(0);
    inHead = false;
  }
  addEvent(protocol.START_TAG | flags, tag, firstAttribute, attributeCount);
}

export function endTag(tag: i32): void {
  if (tag === tags.A) addEvent(protocol.LINK_END);
  if (tag === top.tag) close(top.depth);
  else closeOutOfOrder(tag);
}

export function text(start: usize, end: usize, hasReferences: bool): void {
  if (top.nonText && !(readsAllText && top.tag !== tags.SCRIPT && top.tag !== tags.STYLE)) {
    hiddenText(start, end, hasReferences);
    return;
  }
  writeString(start, end, !top.preformatted, hasReferences);
  if (isOneSpace()) {
    addEvent(protocol.SPACE);
    return;
  }
  addTextEvent(protocol.TEXT);
  if (top.depth === 0 && !isEmpty()) inHead = false;
}

/** Of the text that a page does not show in its lines, only a little is of use. */
function hiddenText(start: usize, end: usize, hasReferences: bool): void {
  const tag = top.tag;
  if (tag === tags.SCRIPT) {
    addEvent(protocol.SCRIPT_TEXT, 0, start - page, end - page);
    return;
  }
  const isTitle = tag === tags.TITLE && !top.foreign && !frameAt(top.depth - 1).nonText;
  const annotation = openAnnotation();
  if (!isTitle && annotation === NONE) return;
  writeString(start, end, false, hasReferences);
  addTextEvent(isTitle ? protocol.TITLE_TEXT : protocol.ANNOTATION_TEXT | (annotation << protocol.KIND_BITS));
}

function openAnnotation(): i32 {
  if (top.tag === tags.ANNOTATION) return top.depth;
  return is(top.tag, protocol.NON_TEXT) && top.tag !== tags.RT ? NONE : findOpen(tags.RT);
}

function makesElement(tag: i32): bool {
  if (tag === tags.HTML || tag === tags.HEAD || tag === tags.BODY) return false;
  if (is(tag, protocol.TABLE_PART)) return findOpen(tags.TABLE) !== NONE;
  return !(top.depth > MAX_FORMATTING_DEPTH && is(tag, protocol.FORMATTING) && findOpen(tag));
}

function leaveForeignContent(): void {
  let depth = top.depth;
  // An element that has ended closes with those inside it, and may have more foreign content around it.
  while (frameAt(depth).foreign || frameAt(depth).ended) depth--;
  closeAbove(depth);
}

/** Obeys an end tag that is not that of the innermost open element. */
function closeOutOfOrder(tag: i32): void {
  if (tag === tags.TABLE || tag === tags.TEMPLATE) close(findOpen(tag));
  else if (is(tag, protocol.TABLE_PART)) close(findOpen(tag, findOpen(tags.TABLE)));
  else if (is(tag, protocol.HEADING)) close(openHeading());
  else {
    const depth = findInScope(tag);
    const closesBlocks = is(tag, protocol.BLOCK | protocol.NON_TEXT) || tag === tags.NOSCRIPT || tag === tags.BUTTON;
    if (depth === NONE) {
      if (tag === tags.P || tag === tags.BR) addEvent(protocol.START_TAG | protocol.MAKES_ELEMENT, tag);
    } else if (closesBlocks || depth > top.blockDepth) close(depth);
    else frameAt(depth).ended = true;
  }
}

function findInScope(tag: i32): i32 {
  return findOpen(tag, top.scopeDepth);
}

function openHeading(): i32 {
  const major = findInScope(tags.H1) || findInScope(tags.H2) || findInScope(tags.H3);
  return major || findInScope(tags.H4) || findInScope(tags.H5) || findInScope(tags.H6);
}

/** Closes the elements whose end tags this start tag implies. */
function closeImplied(tag: i32): void {
  if (is(tag, protocol.TABLE_PART)) {
    closeTableParts(tag);
  } else if (is(tag, protocol.BLOCK)) {
    if (tag === tags.LI) close(findOpen(tags.LI, top.itemScopeDepth));
    if (tag === tags.DD || tag === tags.DT) {
      close(findOpen(tags.DD, top.itemScopeDepth) || findOpen(tags.DT, top.itemScopeDepth));
    }
    if (tag === tags.TABLE) close(findInScope(tags.TABLE));
    close(findInScope(tags.P));
    if (is(tag, protocol.HEADING) && is(top.tag, protocol.HEADING)) close(top.depth);
  } else if (tag === tags.A || tag === tags.BUTTON || tag === tags.OPTION || tag === tags.OPTGROUP) {
    if (findOpen(tag)) endTag(tag);
  } else if (tag === tags.RT || tag === tags.RP || tag === tags.RB) {
    if (top.tag === tags.RT || top.tag === tags.RP) close(top.depth);
  } else if (tag === tags.INPUT || tag === tags.TEXTAREA || tag === tags.SELECT) {
    close(findInScope(tags.SELECT));
  }
}

function closeTableParts(tag: i32): void {
  const table = findOpen(tags.TABLE);
  const isCell = tag === tags.TD || tag === tags.TH;
  const row = isCell ? findOpen(tags.TR, table) : NONE;
  const group = isCell || tag === tags.TR ? findOpen(tags.TBODY, table) || findOpen(tags.THEAD, table) : NONE;
  closeAbove(row || group || table);
  if (!isCell || row) return;
  open(tags.TR);
  addEvent(protocol.START_TAG | protocol.MAKES_ELEMENT | protocol.STAYS_OPEN, tags.TR);
}
