// The stack of open elements. An element is known by its depth, and the body's is 0.
import * as protocol from "../../src/parse/html/tree/protocol";
import { addEvent } from "./events";
import { maxDepth, refuseDepth } from "./host";
import { is } from "./names";
import { ADDRESS, BODY, DIV, FOREIGNOBJECT, P } from "./tags";

/** The body is never searched for, so its depth can mean that nothing was found. */
export const NONE = 0;

/** An open element. It caches what a search down the stack would find, so that no tag needs such a search. */
@unmanaged
export class Frame {
  tag: i32;
  depth: i32;
  /** The next open element of the same name. */
  outerSameTag: i32;
  /** The nearest scope, block, and block that a list item cannot close. Each may be this element. */
  scopeDepth: i32;
  blockDepth: i32;
  itemScopeDepth: i32;
  nonText: bool;
  preformatted: bool;
  foreign: bool;
  /** The element's end tag came while a block inside it was open. It closes when that block does. */
  ended: bool;
}

const MAX_DEPTH = maxDepth();
export const STACK_BYTES: usize = (MAX_DEPTH + 1) * offsetof<Frame>();

let frames: usize = 0;
/** For each tag, the innermost open element that has it. */
let innermost: usize = 0;
/** The number of tags whose entries have been cleared for this page. */
let clearedTags = 0;
export let top = changetype<Frame>(0);

/** `table` has a word for each tag that the page could have. */
export function placeStack(stack: usize, table: usize): void {
  frames = stack;
  innermost = table;
  clearedTags = protocol.MAX_KNOWN_TAGS;
  memory.fill(table, 0, 4 * clearedTags);
  memory.fill(stack, 0, offsetof<Frame>());
  top = frameAt(0);
  top.tag = BODY;
}

export function frameAt(depth: i32): Frame {
  return changetype<Frame>(frames + depth * offsetof<Frame>());
}

/** The innermost open element with this tag, unless it lies below `minDepth`. */
export function findOpen(tag: i32, minDepth: i32 = 0): i32 {
  const depth = tag < clearedTags ? load<i32>(innermost + 4 * tag) : NONE;
  return depth >= minDepth ? depth : NONE;
}

export function open(tag: i32): void {
  const below = top;
  const depth = below.depth + 1;
  if (depth > MAX_DEPTH) refuseDepth();
  while (clearedTags <= tag) store<i32>(innermost + 4 * clearedTags++, NONE);
  const isScope = is(tag, protocol.SCOPE);
  const isBlock = is(tag, protocol.BLOCK);
  const boundsItems = isBlock && tag !== DIV && tag !== P && tag !== ADDRESS;
  const frame = frameAt(depth);
  frame.tag = tag;
  frame.depth = depth;
  frame.outerSameTag = findOpen(tag);
  frame.scopeDepth = isScope ? depth : below.scopeDepth;
  frame.blockDepth = isBlock ? depth : below.blockDepth;
  frame.itemScopeDepth = boundsItems || isScope ? depth : below.itemScopeDepth;
  frame.nonText = is(tag, protocol.NON_TEXT) || below.nonText;
  frame.preformatted = is(tag, protocol.PREFORMATTED) || below.preformatted;
  frame.foreign = is(tag, protocol.FOREIGN) || (below.foreign && tag !== FOREIGNOBJECT);
  frame.ended = false;
  top = frame;
  store<i32>(innermost + 4 * tag, depth);
}

/** Closes an element, if there is one, and all inside it. */
export function close(depth: i32): void {
  if (depth !== NONE) closeAbove(depth - 1);
}

export function closeAbove(depth: i32): void {
  let frame = top;
  for (; frame.depth > depth || frame.ended; frame = frameAt(frame.depth - 1)) {
    store<i32>(innermost + 4 * frame.tag, frame.outerSameTag);
  }
  if (frame === top) return;
  top = frame;
  addEvent(protocol.CLOSE, frame.depth);
}
