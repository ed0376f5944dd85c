// Parses a page in one pass, into batches of events from which src/parse/html/tree/ builds its tree.
import { MAX_KNOWN_TAGS } from "../../src/parse/html/tree/protocol";
import { MARGIN, reserve, startLayout } from "../memory";
import { GREATER_THAN } from "./bytes";
import { startDocument } from "./construct";
import { ATTRIBUTES, BATCH_CHARACTERS, EVENTS, eventCount, isBatchFull, startBatch } from "./events";
import { placeStack, STACK_BYTES } from "./open-elements";
import { narrowLength, narrowText, placeStrings, wideLength, wideText } from "./strings";
import { readToken, startTokenizing } from "./tokenize";

let position: usize = 0;
let pageEnd: usize = 0;

/** Returns the place to which the page must be copied. */
export function startPage(length: usize, xhtml: bool, allAttributes: bool, allText: bool): usize {
  startLayout();
  const stack = reserve(STACK_BYTES);
  // A tag takes at least three bytes.
  const tags = reserve(4 * (usize(MAX_KNOWN_TAGS) + length / 3 + 1));
  const page = reserve(length);
  // A batch may be all but full when a string as long as the page is added.
  const narrow = reserve(BATCH_CHARACTERS + length);
  const wide = reserve(2 * (BATCH_CHARACTERS + length));

  position = page;
  pageEnd = page + length;
  memory.fill(pageEnd, GREATER_THAN, MARGIN);
  placeStack(stack, tags);
  placeStrings(page, narrow, wide);
  startDocument(page, allText);
  startTokenizing(pageEnd, xhtml, allAttributes);
  return page;
}

/** Returns the number of events, which is 0 only at the end of the page. */
export function readBatch(): i32 {
  let at = position;
  do {
    startBatch();
    while (at < pageEnd && !isBatchFull()) at = readToken(at);
  } while (at < pageEnd && eventCount === 0);
  position = at;
  return eventCount;
}

export { ATTRIBUTES, EVENTS, narrowLength, narrowText, wideLength, wideText };
