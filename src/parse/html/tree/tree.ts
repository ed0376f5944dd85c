import { type AttributeName, type Attributes, attributeOf } from "./attributes.ts";
import { type Tag, tagNamed } from "./tags.ts";

/**
 * A page as flat lists in document order. The descendants of an element are a contiguous run of each
 * list, so every traversal is a loop, and skipping a subtree is a jump.
 */
export interface Tree {
  readonly body: Element;
  /** Elements and text. Outside preformatted elements, white space is collapsed. */
  readonly nodes: (Element | string)[];
  readonly elements: Element[];
  /**
   * The attributes of `<html>` and `<body>`. They are kept apart because their class names describe the whole page, and
   * would mislead the choice of content.
   */
  readonly rootAttributes: { html: Attributes; body: Attributes };
  /** Text that is not in `nodes`, since it is not part of a line: the TeX of a formula, and the reading in an `<rt>`. */
  readonly annotations: Map<Element, string>;
  /** Some tag has `data-nosnippet`. */
  marksNoSnippet: boolean;
}

export class Element {
  readonly tag: Tag;
  readonly attributes: Attributes;
  readonly parent: Element | null;
  /** The element before it that has the same parent. */
  previous: Element | null = null;
  /** The element's index in `Tree.nodes`, and the index after its last descendant. */
  start = 0;
  end = 0;
  /** The same two indexes in `Tree.elements`. */
  index = 0;
  endIndex = 0;
  /** The element is inside code, where class names describe syntax and not the page. */
  readonly inCode: boolean;

  /** Length of the text directly inside it, and of the part of that which lies in links. */
  ownLength = 0;
  ownLinkLength = 0;

  /** What it holds, dropped or not, from `measure`. Layout is any block but a paragraph or a list. */
  hasText = false;
  holdsBlocks = false;
  holdsLayout = false;

  /** Totals over the descendants that are not dropped, from `measure`. */
  length = 0;
  linkLength = 0;
  links = 0;
  images = 0;
  headings = 0;
  /** Inputs, text areas and lists to select from. */
  fields = 0;
  /** Length of the running text, code and table cells. */
  prose = 0;
  /** Length of the code blocks and data tables alone. */
  dataLength = 0;
  /** Length of the text on its own lines, as opposed to those of blocks inside it. */
  lineLength = 0;
  lineLinkLength = 0;

  /** What its class, id and microdata say, as bits of `HINT` and `TOPIC`. */
  hints = 0;
  topics = 0;
  /** Its hints come from its id, which is more often a subject than a class is. */
  isNamedById = false;

  /** A table whose cells hold values, as opposed to one that lays out the page. */
  isDataTable = false;
  /** Left out of the content, with everything in it. */
  dropped = false;
  /** Dropped on evidence that the model may overrule. */
  isDoubtful = false;
  /** Dropped by a selector or by `data-nosnippet`, so its words may not even serve as the label of something else. */
  withheld = false;
  /** For change detection. "volatile" text is ignored altogether. In a "byline", dates and counts are ignored. */
  noise: "volatile" | "byline" | null = null;

  constructor(tag: Tag, attributes: Attributes, parent: Element | null) {
    this.tag = tag;
    this.attributes = attributes;
    this.parent = parent;
    this.inCode = parent !== null && (parent.inCode || parent.tag.code);
  }

  attribute(name: AttributeName): string | null {
    return attributeOf(this.attributes, name);
  }

  get hasAttributes(): boolean {
    return this.attributes !== null;
  }

  withhold(): void {
    this.dropped = this.withheld = true;
  }

  /** An element also contains itself. */
  contains(other: Element | null): boolean {
    return other !== null && other.index >= this.index && other.index < this.endIndex;
  }

  get linkDensity(): number {
    return this.length === 0 ? 0 : this.linkLength / this.length;
  }
}

export function emptyTree(): Tree {
  const body = new Element(tagNamed("body"), null, null);
  const rootAttributes = { html: null, body: null };
  return { body, nodes: [body], elements: [body], rootAttributes, annotations: new Map(), marksNoSnippet: false };
}

/** The children that are not dropped. */
export function childrenOf(tree: Tree, parent: Element): Element[] {
  const children = [];
  for (let child = tree.elements[parent.index + 1]; child?.parent === parent; child = tree.elements[child.endIndex]) {
    if (!child.dropped) children.push(child);
  }
  return children;
}

/** Visits the descendants that are not dropped. If the visitor drops an element, its descendants are skipped. */
export function visitDescendants(tree: Tree, root: Element, visitor: (element: Element) => void): void {
  for (let i = root.index + 1; i < root.endIndex; ) {
    const element = tree.elements[i] as Element;
    if (!element.dropped) visitor(element);
    i = element.dropped ? element.endIndex : i + 1;
  }
}

/** The descendants that pass `test` and are not dropped. */
export function findAll(tree: Tree, root: Element, test: (element: Element) => boolean): Element[] {
  const found: Element[] = [];
  visitDescendants(tree, root, (element) => {
    if (test(element)) found.push(element);
  });
  return found;
}

/** The text at the start of an element. It looks at a few nodes only, so it is safe to call on every element. */
export function openingText(tree: Tree, element: Element): string {
  let text = "";
  for (let i = element.start + 1; i < Math.min(element.end, element.start + 24); i++) {
    const node = tree.nodes[i];
    if (typeof node === "string") text += node.slice(0, 200);
  }
  return text.trim();
}
