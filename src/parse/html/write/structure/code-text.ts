// Reads the code in a highlighted block: its lines, without their numbers or the block's buttons.
import type { Element, Tree } from "../../tree/tree.ts";
import { anyWord, classNames, labelIn } from "../elements.ts";
import { isScript, scriptOf } from "../scripts.ts";

export const GUTTER_NAME = anyWord("line-?(?:no|num|number|nr)s? (?:row|code)-?num(?:ber)?s? gutter lnt? gl");
const LINE_NAME = /(?<![a-z])(?:code|token)?line(?![a-z]|-(?:no|num|content|marker))/;
const UNSELECTABLE = /user-select:\s*none/;
const ONLY_NUMBERS = /^\s*\d[\d\s]*[.:|]?\s*$/;
const MAX_SMALL_NODES = 8;

export function codeIn(tree: Tree, block: Element): string {
  let code = "";
  let atLineStart = true;
  for (let i = block.start + 1; i < block.end; i++) {
    const node = tree.nodes[i] as Element | string;
    if (typeof node === "string") {
      // Between the blocks of a listing that is not preformatted, white space is only the markup's indentation.
      if (node === " " && atLineStart && isBlock(tree.nodes[i + 1])) continue;
      code += node;
      atLineStart = node.endsWith("\n");
    } else if (node.dropped || node.tag.name === "button" || isLineNumber(tree, node)) {
      i = node.end - 1;
    } else if (node.tag.name === "br") {
      code += "\n";
      atLineStart = true;
    } else if (startsLine(node)) {
      if (!atLineStart) code += "\n";
      if (isBlankLine(tree, node)) code += "\n";
      atLineStart = true;
    } else if (isScript(node)) {
      const script = scriptOf(tree, node, "");
      if (script) i = node.end - 1;
      code += script?.text ?? "";
    }
  }
  return tidyCode(code);
}

export function tidyCode(code: string): string {
  return (code.includes("\r") ? code.replace(/\r\n?/g, "\n") : code).replace(/^\n+/, "").trimEnd();
}

function isBlock(node: Element | string | undefined): boolean {
  return typeof node === "object" && node.tag.block;
}

function isLineNumber(tree: Tree, element: Element): boolean {
  const first = tree.nodes[element.start + 1];
  const isToken = element.end === element.start + 2;
  if (!element.hasAttributes || (isToken && !(typeof first === "string" && ONLY_NUMBERS.test(first)))) return false;
  const isMarked =
    element.attribute("aria-hidden") === "true" ||
    UNSELECTABLE.test(element.attribute("style") ?? "") ||
    GUTTER_NAME.test(classNames(element));
  // A whole column of numbers stands at the top of the block. Searching every nested element would take quadratic time.
  const maySearch = element.end - element.start <= MAX_SMALL_NODES || element.parent?.parent?.inCode !== true;
  return isMarked && (isToken || (maySearch && holdsOnlyNumbers(tree, element)));
}

/** Reads only as far as the first thing that is not a number. */
export function holdsOnlyNumbers({ nodes }: Tree, { start, end }: Element): boolean {
  for (let i = start + 1; i < end; i++) {
    const node = nodes[i] as Element | string;
    if (typeof node === "string" ? /[^\d\s.:]/.test(node) : node.tag.name === "table") return false;
  }
  return true;
}

/** Style sheets put each such element on a line of its own. The cells of a row share one. */
function startsLine(element: Element): boolean {
  const { block, name } = element.tag;
  if (block) return name !== "td";
  return /line/i.test(element.attribute("class") ?? "") && LINE_NAME.test(classNames(element));
}

/** An empty line that is followed by the next with no line break between them. */
function isBlankLine(tree: Tree, line: Element): boolean {
  const next = tree.nodes[line.end];
  if (typeof next !== "object" || next.tag !== line.tag || next.parent !== line.parent) return false;
  const parts = line.end - line.start <= MAX_SMALL_NODES ? tree.nodes.slice(line.start + 1, line.end) : null;
  const hasBreak = parts?.some((node) => (typeof node === "string" ? node.includes("\n") : node.tag.name === "br"));
  return hasBreak === false && labelIn(tree, line, (part) => isLineNumber(tree, part)) === "";
}
