// One pass over the content, before it is written, that finds what a page builds from plain elements and styles.
import { TOPIC } from "../../content/vocabulary.ts";
import type { Element, Tree } from "../../tree/tree.ts";
import { fragmentOf } from "../elements.ts";
import { CalloutFinder } from "./callouts.ts";
import { findCodeBlock, findCodeTable, isBlockOfCode } from "./code-blocks.ts";
import { findFootnotes, mayMarkNote } from "./footnotes.ts";
import { findFormulaImage, findMathMl, findTexElement, findTexScript } from "./formulas.ts";
import { findHeadingMarks, findPermalink } from "./permalinks.ts";
import { Structure } from "./structure.ts";
import { findTabs } from "./tabs.ts";

const STRUCK_CLASS = /(?:^|\s)(?:(?:text-)?(?:decoration-)?line-through|strike(?:-?(?:through|out))?)(?:\s|$)/;
/** A dropped part with more elements than this is a menu or the like, and not a row of tabs. */
const MAX_TAB_ROW_ELEMENTS = 120;
const MAX_TAB_LABEL_LENGTH = 150;

export function recogniseStructure(tree: Tree, roots: Element[]): Structure {
  const structure = new Structure(tree, roots);
  const recogniser = new Recogniser(structure);
  for (const root of roots) recogniser.search(root);
  findFootnotes(structure, recogniser.noteMarks);
  findTabs(structure, recogniser.tabs);
  return structure;
}

/** Each `visit` method returns the index of the next element to visit. */
class Recogniser {
  /** Candidates, which can be paired with their notes and panels only once all the content is known. */
  readonly noteMarks: Element[] = [];
  readonly tabs: Element[] = [];
  private readonly structure: Structure;
  private readonly callouts: CalloutFinder;

  constructor(structure: Structure) {
    this.structure = structure;
    this.callouts = new CalloutFinder(structure);
  }

  search(root: Element): void {
    const { elements } = this.structure.tree;
    for (let i = root.index; i < root.endIndex; ) {
      const element = elements[i] as Element;
      i = element.dropped ? this.visitDropped(element) : this.visit(element, root);
    }
  }

  /** Pages hide the source of a formula, and tabs are dropped as controls, so both are sought here too. */
  private visitDropped(part: Element): number {
    const { structure } = this;
    const { elements } = structure.tree;
    const { index, endIndex, tag } = part;
    if (tag.name === "script") findTexScript(structure, part);
    if (tag.nonText) return endIndex;
    const first = elements[Math.min(index + 1, endIndex - 1)] as Element;
    if (isMathMl(part) || isMathMl(first))
      return Math.max(endIndex, findMathMl(structure, isMathMl(part) ? part : first));
    if (endIndex - index > MAX_TAB_ROW_ELEMENTS) return endIndex;
    for (let i = index; i < endIndex; i++) this.noteTab(elements[i] as Element);
    return endIndex;
  }

  private visit(element: Element, root: Element): number {
    const { structure } = this;
    const { tree } = structure;
    const { tag, hasAttributes, index, endIndex } = element;
    const { name } = tag;
    structure.markAsContent(element);
    this.noteTab(element);
    if (name === "div" || name === "span" || name === "p") {
      if (element.length === 0) return index + 1;
      if (findTexElement(structure, element)) return endIndex;
      if (!hasAttributes || element === root) return index + 1;
      if (name !== "span") this.callouts.consider(element);
      else if (isStruck(element)) structure.assign(element, { is: "struck" });
    } else if (name === "a") {
      if (!findPermalink(structure, element) && mayMarkNote(tree, element)) this.noteMarks.push(element);
    } else if (name === "img") findFormulaImage(structure, element);
    else if (tag.headingLevel !== null) findHeadingMarks(structure, element);
    else if (tag.preformatted || (name === "code" && isBlockOfCode(tree, element, root))) {
      findCodeBlock(structure, element, root);
      return endIndex;
    } else if (name === "table") return findCodeTable(structure, element, root) ? endIndex : index + 1;
    else if (isMathMl(element)) return findMathMl(structure, element);
    else if (tag.block && hasAttributes && element !== root) this.callouts.consider(element);
    return index + 1;
  }

  private noteTab(element: Element): void {
    if (element.length === 0 || element.length > MAX_TAB_LABEL_LENGTH) return;
    const { name } = element.tag;
    const isControl = name === "label" || name === "button" || (name === "a" && fragmentOf(element) !== null);
    const isPlainItem = name === "li" && element.endIndex === element.index + 1 && isRowOfTabs(element.parent);
    if (isControl || isPlainItem || element.attribute("role") === "tab") this.tabs.push(element);
  }
}

function isRowOfTabs(list: Element | null): boolean {
  return list !== null && (list.topics & TOPIC.disclosure) !== 0;
}

function isMathMl({ tag: { name, id } }: Element): boolean {
  return name === "math" || (id === null && name.endsWith(":math"));
}

function isStruck(span: Element): boolean {
  return span.attribute("style")?.includes("line-through") || STRUCK_CLASS.test(span.attribute("class") ?? "");
}
