import type { Attributes } from "./attributes.ts";
import type { Tag } from "./tags.ts";
import { Element, type Tree } from "./tree.ts";

/** Adds elements to a tree in document order, and records their extents. */
export class TreeWriter {
  /** The innermost open element, and its depth. The body's is 0. */
  top: Element;
  depth = 0;
  private readonly tree: Tree;
  /** The open elements, by depth. What lies past `depth` is stale. */
  private readonly path: Element[];
  private lastChild: Element | null = null;

  constructor(tree: Tree) {
    this.tree = tree;
    this.top = tree.body;
    this.path = [tree.body];
  }

  openAt(depth: number): Element {
    return this.path[depth] as Element;
  }

  /** Adds an element that holds nothing yet. */
  append(tag: Tag, attributes: Attributes): Element {
    const { nodes, elements } = this.tree;
    const element = new Element(tag, attributes, this.top);
    element.end = nodes.push(element);
    element.start = element.end - 1;
    element.endIndex = elements.push(element);
    element.index = element.endIndex - 1;
    element.dropped = tag.nonText;
    element.previous = this.lastChild;
    this.lastChild = element;
    return element;
  }

  /** What follows goes into the element that was just appended. */
  enter(element: Element): void {
    this.top = this.path[++this.depth] = element;
    this.lastChild = null;
  }

  closeAbove(depth: number): void {
    for (; this.depth > depth; this.depth--) {
      this.recordEnd(this.top);
      this.lastChild = this.top;
      this.top = this.top.parent as Element;
    }
  }

  closeAll(): void {
    this.closeAbove(0);
    this.recordEnd(this.top);
  }

  private recordEnd(element: Element): void {
    element.end = this.tree.nodes.length;
    element.endIndex = this.tree.elements.length;
  }
}
