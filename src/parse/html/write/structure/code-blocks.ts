// Finds blocks of code, and what highlighters put around them: a title, a copy button and a column of line numbers.
import { tidyLine } from "../../characters.ts";
import type { Element, Tree } from "../../tree/tree.ts";
import { anyWord, classNames, firstChild, firstChildren, labelIn } from "../elements.ts";
import { isCommonLanguage, languageAmong } from "./code-language.ts";
import { codeIn, GUTTER_NAME, holdsOnlyNumbers, tidyCode } from "./code-text.ts";
import type { Structure } from "./structure.ts";

const MAX_WRAPPERS = 4;
const MAX_PARTS = 6;
const WRAPPERS = new Set(["div", "figure", "span", "code"]);
const TITLE_NAME = anyWord("title file-?name caption header label");
const CODE_NAME = anyWord("code\\w* highlight\\w* source\\w* syntax\\w* listing\\w* snippet blob");
const CONTROL_NAME = anyWord("copy\\w* clipboard toolbar");
const CONTROL_WORDS = /^(?:copy(?: code| to clipboard)?|copied!?|(?:view )?raw)$/i;

/** A `<code>` with line breaks and nothing beside it, or one that a selector picked from a `<pre>`. */
export function isBlockOfCode(tree: Tree, code: Element, root: Element): boolean {
  const { parent } = code;
  if (code === root) return parent?.tag.preformatted === true;
  if (code.endIndex === code.index + 1 || !parent?.tag.block || parent.tag.tablePart || code.inCode) return false;
  if (parent.length !== code.length) return false;
  return tree.elements.slice(code.index, code.endIndex).some(({ tag }) => tag.name === "br");
}

export function findCodeBlock(structure: Structure, pre: Element, root: Element): void {
  if (structure.isLeftOut(pre)) return;
  addBlock(structure, pre, codeIn(structure.tree, pre), namersIn(structure.tree, pre), null, root);
}

/** A table that lays out code beside its line numbers: all the lines in one row, or one in each. */
export function findCodeTable(structure: Structure, table: Element, root: Element): boolean {
  const { tree } = structure;
  const cells: Element[] = [];
  let title: string | null = null;
  for (let i = table.index + 1; i < table.endIndex; i++) {
    const row = tree.elements[i] as Element;
    const { name } = row.tag;
    if (name !== "tr" && name !== "caption") continue;
    i = row.endIndex - 1;
    const [gutter, cell, extra] = name === "tr" ? firstChildren(tree, row, 3) : [row];
    if (gutter && !cell && cells.length === 0 && title === null) title = labelIn(tree, gutter);
    else if (gutter && cell && !extra && isNumberedCode(tree, gutter, cell, table)) cells.push(cell);
    else return false;
  }
  const [first] = cells;
  if (!first) return false;
  const lines = cells.map((cell) => (cell.withheld ? "" : codeIn(tree, preIn(tree, cell) ?? cell)));
  const namers = [...namersIn(tree, preIn(tree, first) ?? first), table];
  addBlock(structure, table, tidyCode(lines.join("\n")), namers, title, root);
  return true;
}

function isNumberedCode(tree: Tree, gutter: Element, cell: Element, table: Element): boolean {
  if (gutter.tag.name !== "td" || !holdsOnlyNumbers(tree, gutter)) return false;
  const pre = preIn(tree, cell);
  if (pre && pre.length < cell.length) return false;
  if (pre && preIn(tree, gutter)) return true;
  const isGutter = GUTTER_NAME.test(classNames(gutter)) || /(?<![a-z])num/.test(classNames(gutter));
  return isGutter && (pre !== null || CODE_NAME.test(`${classNames(cell)} ${classNames(table)}`));
}

function preIn({ elements }: Tree, cell: Element): Element | null {
  const opening = elements.slice(cell.index, Math.min(cell.endIndex, cell.index + MAX_WRAPPERS + 1));
  return opening.find(({ tag }) => tag.preformatted) ?? null;
}

/** The elements of a block on which its language may be named. */
function namersIn(tree: Tree, pre: Element): Element[] {
  return [pre, ...firstChildren(tree, pre, 3).filter(({ tag }) => tag.name === "code")];
}

function addBlock(
  structure: Structure,
  block: Element,
  code: string,
  namers: Element[],
  ownTitle: string | null,
  root: Element,
): void {
  const { wrappers, labels } = surroundingsOf(structure, block, code, root);
  const all = namers.concat(wrappers);
  const titled = all.find((element) => element.attribute("data-title"));
  const stated = titled ? titled.attribute("data-title") : block.attribute("title");
  const shownLanguage = labels.find(isCommonLanguage)?.toLowerCase();
  const titles = labels.filter((label) => !isCommonLanguage(label));
  const title = ownTitle || titles.join(" ") || (stated === null ? null : tidyLine(stated));
  structure.assign(block, { is: "code", block: { code, language: languageAmong(all) || shownLanguage || "", title } });
}

/** The elements that wrap only this block. What else they hold is omitted, and returned as `labels` if it names it. */
function surroundingsOf(structure: Structure, block: Element, code: string, root: Element) {
  const wrappers: Element[] = [];
  let labels: string[] = [];
  for (let inner = block; inner !== root && inner.parent && wrappers.length < MAX_WRAPPERS; inner = inner.parent) {
    const wrapper = inner.parent;
    if (!WRAPPERS.has(wrapper.tag.name) || wrapper.ownLength > 0) break;
    const hasOthers = wrapper.index + 1 < inner.index || wrapper.endIndex > inner.endIndex;
    const found = hasOthers ? omitNeighbours(structure, wrapper, inner, block, code) : [];
    if (found === null) break;
    wrappers.push(wrapper);
    labels = found.concat(labels);
  }
  return { wrappers, labels };
}

/** Omits the wrapper's children other than `inner`, and returns their labels. Null if any is content in its own right. */
function omitNeighbours(
  structure: Structure,
  wrapper: Element,
  inner: Element,
  block: Element,
  code: string,
): string[] | null {
  const { tree } = structure;
  const others = firstChildren(tree, wrapper, MAX_PARTS + 1).filter((part) => part !== inner);
  if (others.length >= MAX_PARTS) return null;
  const isNamed = CODE_NAME.test(classNames(wrapper)) || wrapper.tag.name === "figure";
  const labels: string[] = [];
  for (const part of others) {
    const label = isGutterOf(tree, part, code) ? "" : labelOf(tree, part, block, isNamed);
    if (label === null) return null;
    if (label !== "") labels.push(label);
  }
  for (const part of others) structure.omit(part);
  return labels;
}

/** What a neighbour of the block calls it: "" for a control, and null if the neighbour is content in its own right. */
function labelOf(tree: Tree, part: Element, block: Element, isInCodeWrapper: boolean): string | null {
  const text = isControl(tree, part) ? "" : labelIn(tree, part, (inner) => isControl(tree, inner));
  if (text === null || part.tag.headingLevel !== null || part.tag.preformatted) return null;
  if (text === "") return part.images > 0 && !isControl(tree, part) ? null : "";
  const names = `${classNames(part)} ${classNames(firstChild(tree, part))}`;
  const isTitle = part.tag.name === "figcaption" || TITLE_NAME.test(names) || isCommonLanguage(text);
  if (isTitle && part.index < block.index && (isInCodeWrapper || CODE_NAME.test(names))) return text;
  return part.dropped ? "" : null;
}

function isControl(tree: Tree, element: Element): boolean {
  const { tag } = element;
  if (tag.nonText || element.withheld || tag.name === "button" || element.attribute("role") === "button") return true;
  if (element.length > 30) return false;
  const text = labelIn(tree, element) ?? "";
  const isPermalink = tag.name === "a" && /^[¶#]$/.test(text);
  return isPermalink || CONTROL_WORDS.test(text) || (text === "" && CONTROL_NAME.test(classNames(element)));
}

/** Whether the element holds only a number for each line of the code. */
function isGutterOf(tree: Tree, element: Element, code: string): boolean {
  if (element.length === 0 || !holdsOnlyNumbers(tree, element)) return false;
  if (GUTTER_NAME.test(classNames(element))) return true;
  const numbers = codeIn(tree, element).split(/\s+/);
  return (
    numbers.length > 1 &&
    numbers.length === code.split("\n").length &&
    numbers.every((text, at) => text === `${at + 1}`)
  );
}
