import type { Options } from "css-select";
import { getOrAdd } from "../../../core/collections.ts";
import { UnreadableError } from "../../../core/errors.ts";
import { type AttributeName, attributeOf } from "../tree/attributes.ts";
import { tagNamed } from "../tree/tags.ts";
import { Element, type Tree } from "../tree/tree.ts";

type Node = Element | string;
export type SelectorAdapter = NonNullable<Options<Node, Element>["adapter"]>;

/** `:nth-child`, `~` and `:has` look at many nodes for each element. This many take about a second. */
const MAX_STEPS = 50_000_000;

/** Presents a tree to css-select as a browser's DOM: under `<html>`, and with the head's elements in `<head>`. */
export function adapterFor(tree: Tree): SelectorAdapter {
  const html = new Element(tagNamed("html"), tree.rootAttributes.html, null);
  const head = new Element(tagNamed("head"), null, html);
  const children = new Map<Element, Node[]>([[html, [tree.body]]]);
  const previous = new Map<Node, Element | null>();
  let steps = 0;

  function countSteps(count: number): void {
    steps += count;
    if (steps > MAX_STEPS) throw new UnreadableError("unreadable", "the site's selectors take too long on it");
  }

  function childrenOf(parent: Element): Node[] {
    return getOrAdd(children, parent, () => {
      const nodes: Node[] = [];
      let last: Element | null = null;
      for (let i = parent.start + 1; i < parent.end; ) {
        const node = tree.nodes[i] as Node;
        i = typeof node === "string" ? i + 1 : node.end;
        if (typeof node !== "string") {
          if (parent === tree.body && last === null && node.tag.metadata) continue;
          previous.set(node, last);
          last = node;
        }
        nodes.push(node);
      }
      return nodes;
    });
  }

  function getChildren(node: Node): Node[] {
    const nodes = typeof node === "string" ? [] : childrenOf(node);
    countSteps(nodes.length);
    return nodes;
  }

  /** The tree keeps these at the start of the body, and `childrenOf` leaves them out. */
  function isInHead(element: Element): boolean {
    if (element.parent !== tree.body || !element.tag.metadata) return false;
    childrenOf(tree.body);
    return !previous.has(element);
  }

  function getAttributeValue(element: Element, name: string): string | undefined {
    const attributes = element === tree.body ? tree.rootAttributes.body : element.attributes;
    return attributeOf(attributes, name as AttributeName) ?? undefined;
  }

  return {
    isTag: (node) => typeof node !== "string",
    getName: ({ tag }) => tag.name,
    getAttributeValue,
    hasAttrib: (element, name) => getAttributeValue(element, name) !== undefined,
    getParent(element) {
      countSteps(1);
      if (element === tree.body) return html;
      return isInHead(element) ? head : element.parent;
    },
    getChildren,
    getSiblings: (node) => (typeof node !== "string" && node.parent ? childrenOf(node.parent) : [node]),
    // Every search among siblings calls this once a step.
    equals(a, b) {
      countSteps(1);
      return a === b;
    },
    prevElementSibling(node) {
      if (typeof node !== "string" && node.parent) childrenOf(node.parent);
      return previous.get(node) ?? null;
    },
    getText(node) {
      if (typeof node === "string") return node;
      const { start, end } = node === html ? tree.body : node;
      countSteps(end - start);
      return tree.nodes
        .slice(start, end)
        .filter((inner) => typeof inner === "string")
        .join("");
    },
    // Only searches call this, and compiled selectors do not search from a list of nodes.
    removeSubsets: (nodes) => nodes,
  };
}
