// Small questions about elements. Each looks at a bounded number of nodes, so it is safe to ask of every element.
import { collapseSpace } from "../characters.ts";
import type { Element, Tree } from "../tree/tree.ts";

const MAX_NODES = 120;
const MAX_LABEL_LENGTH = 200;
const MAX_NAMES_LENGTH = 300;

export const HAS_WORDS = /[\p{L}\p{N}]/u;

const isDropped = (element: Element) => element.dropped;

/** The text of an element on one line, or null if it is too long to be a label. It may itself be dropped. */
export function labelIn(tree: Tree, element: Element, isSkipped = isDropped): string | null {
  if (element.withheld) return "";
  let text = "";
  for (let i = element.start + 1, steps = 0; i < element.end; i++) {
    const node = tree.nodes[i] as Element | string;
    if (typeof node === "string") text += node;
    else if (isSkipped(node)) i = node.end - 1;
    else if (node.tag.block || node.tag.name === "br") text += " ";
    if (++steps > MAX_NODES || text.length > MAX_LABEL_LENGTH) return null;
  }
  return collapseSpace(text).trim();
}

/** Whether there is no text from one position in `Tree.nodes` up to another that is close by. */
export function isBlankBetween({ nodes }: Tree, from: number, to: number): boolean {
  if (to - from > MAX_NODES) return false;
  for (let i = from; i < to; i++) {
    const node = nodes[i] as Element | string;
    if (typeof node === "string") {
      if (node.trim() !== "") return false;
    } else if (node.dropped && node.end <= to) i = node.end - 1;
  }
  return true;
}

export function firstChild({ elements }: Tree, parent: Element): Element | null {
  return parent.endIndex > parent.index + 1 ? (elements[parent.index + 1] as Element) : null;
}

export function nextSibling({ elements }: Tree, element: Element): Element | null {
  const next = elements[element.endIndex];
  return next !== undefined && next.parent === element.parent ? next : null;
}

export function previousSibling({ elements }: Tree, element: Element): Element | null {
  let before = elements[element.index - 1] ?? null;
  while (before && before !== element.parent && before.parent !== element.parent) before = before.parent;
  return before === element.parent ? null : before;
}

/** The first `limit` children, dropped or not. */
export function firstChildren(tree: Tree, parent: Element, limit: number): Element[] {
  const children: Element[] = [];
  for (let child = firstChild(tree, parent); child && children.length < limit; child = nextSibling(tree, child)) {
    children.push(child);
  }
  return children;
}

/** The element's class names in lower case, with hyphens between words: `codeTitle_x1` gives `code-title-x1`. */
export function classNames(element: Element | null): string {
  return normalNames(element?.attribute("class") ?? "");
}

export function normalNames(names: string): string {
  const start = names.slice(0, MAX_NAMES_LENGTH);
  return (/[A-Z_]/.test(start) ? start.replace(/([a-z])(?=[A-Z])|_+/g, "$1-") : start).toLowerCase();
}

/** A pattern that finds any of these space-separated patterns as a whole word of `classNames`. */
export function anyWord(words: string): RegExp {
  return new RegExp(`(?<![a-z])(?:${words.trim().split(/\s+/).join("|")})(?![a-z])`);
}

/** What follows the `#` of a link within the page. */
export function fragmentOf(link: Element): string | null {
  const href = link.attribute("href");
  return href !== null && href.length > 1 && href.startsWith("#") ? href.slice(1) : null;
}

/** The name by which a fragment leads to the element. */
export function idOf(element: Element): string | null {
  return element.attribute("id") || (element.tag.name === "a" && element.attribute("name")) || null;
}
