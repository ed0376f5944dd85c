// Finds the URL fragment that leads to a heading or a term. It is always one that the page has, and never a guess.
import type { Element, Tree } from "../tree/tree.ts";
import { fragmentOf, HAS_WORDS, idOf, labelIn } from "./elements.ts";

const MAX_PARTS = 12;
const MAX_NODES_BEFORE = 16;
const MAX_LENGTH = 300;
/** A fragment that a script reads as the address of a view, such as `#/guide?id=setup`. */
const ROUTE = /^!?\//;

interface InPageLink {
  link: Element;
  fragment: string;
}

/** Without its `#`, and escaped for a URL. `root` is the element that holds all of the content. */
export function anchorOf(tree: Tree, element: Element, root: Element): string | null {
  const ids: string[] = [];
  const links: InPageLink[] = [];
  for (let i = element.index; i < Math.min(element.endIndex, element.index + MAX_PARTS); i++) {
    const part = tree.elements[i] as Element;
    const id = idOf(part);
    const fragment = part.tag.name === "a" ? fragmentOf(part) : null;
    if (fragment !== null) links.push({ link: part, fragment });
    // The id of a footnote's mark is where its link back leads, and is no name of the section.
    if (id !== null && part.tag.name !== "sup" && (fragment === null || fragment === id)) ids.push(id);
  }
  const ownId = ids.at(0);
  const isPlain = links.length === 0 || (links.length === 1 && links[0]?.fragment === ownId);
  if (isPlain) return escaped(ownId ?? idsBefore(tree, element, root).at(0));
  return anchorAmongLinks(tree, links, ownId, ids.concat(idsBefore(tree, element, root)));
}

/** Prefers the id that the element's own links lead to. */
function anchorAmongLinks(tree: Tree, links: InPageLink[], ownId: string | undefined, ids: string[]): string | null {
  const route = links.find(({ fragment }) => ROUTE.test(fragment) && fragment.endsWith(`=${ownId}`));
  const id = ids.find((id) => links.some(({ fragment }) => fragment === id)) ?? ids.at(0);
  if (id !== undefined && !route) return escaped(id);
  // Some pages give the heading its id by script. Their permalink sign says what that will be.
  const permalink = route ?? links.find(({ link }) => !HAS_WORDS.test(labelIn(tree, link) ?? "too long"));
  // A link's fragment has its escapes already.
  return escaped(permalink?.fragment)?.replaceAll("%25", "%") ?? null;
}

/** The ids of the sections that the element opens, innermost first, and then of empty anchors just before it. */
function idsBefore({ nodes }: Tree, element: Element, root: Element): string[] {
  const sections: string[] = [];
  const anchors: string[] = [];
  for (let i = element.start - 1; i >= Math.max(0, element.start - MAX_NODES_BEFORE); i--) {
    const node = nodes[i] as Element | string;
    if (typeof node === "string") {
      if (node.trim() !== "") break;
      continue;
    }
    const { name } = node.tag;
    // The ids of the page's frame, such as "content", name no section.
    if (node.contains(root) && name !== "section") break;
    const id = idOf(node);
    if (id === null) continue;
    if (node.contains(element)) sections.push(id);
    else if ((name === "a" || name === "span") && node.end === node.start + 1) anchors.push(id);
  }
  return sections.concat(anchors);
}

function escaped(fragment: string | undefined): string | null {
  return fragment === undefined || fragment.length > MAX_LENGTH ? null : encodeURI(fragment);
}
