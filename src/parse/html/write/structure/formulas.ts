// Finds formulas. A page often has one several times over: as MathML, as TeX, and drawn with spans or an image.
import type { Element, Tree } from "../../tree/tree.ts";
import { anyWord, classNames, firstChildren, isBlankBetween, previousSibling } from "../elements.ts";
import { convertMathMl } from "../math/mathml.ts";
import { formulaOfTex, hasTexSyntax, looksLikeTex, wholeFormula } from "../math/tex.ts";
import type { Structure } from "./structure.ts";

const MATH_NAME = anyWord("\\w*math\\w* (?:la|ka)?tex formula equation eqn");
const DISPLAY_NAME = anyWord("display block");
const DRAWINGS = new Set(["img", "svg", "script", "meta"]);
const MAX_WRAPPERS = 5;
const MAX_COPIES = 4;
const OPENS_DISPLAY = /^ ?(?:\$\$|\\\[|\\begin\{)/;
const MAX_SOURCE_NODES = 200;

/** Returns the index of the first element after the formula and its copies. */
export function findMathMl(structure: Structure, math: Element): number {
  const { tree } = structure;
  if (math.withheld) return math.endIndex;
  let wrapper = math;
  for (let steps = 0; steps < MAX_WRAPPERS && wrapper.parent && holdsOnlyCopies(tree, wrapper.parent, wrapper); steps++)
    wrapper = wrapper.parent;
  // The content may start inside the wrapper, as when a selector picks the formula.
  const formula = convertMathMl(tree, math);
  for (const element of [wrapper, math]) structure.assign(element, { is: "formula", formula });
  return wrapper.endIndex;
}

/** Whether all else in an inline parent is hidden from screen readers, which are meant to read the MathML instead. */
function holdsOnlyCopies(tree: Tree, parent: Element, source: Element): boolean {
  const { name, id } = parent.tag;
  if (parent.ownLength > 0 || !(name === "span" || name === "div" || id === null)) return false;
  const children = firstChildren(tree, parent, MAX_COPIES + 1);
  const isCopy = (child: Element) =>
    child.attribute("aria-hidden") === "true" || (DRAWINGS.has(child.tag.name) && MATH_NAME.test(classNames(child)));
  if (name === "div" && children.length === 1 && !source.dropped) return false;
  return children.length <= MAX_COPIES && children.every((child) => child === source || isCopy(child));
}

/** TeX in a `<script>`. A typesetter puts its preview and its drawing just before that. */
export function findTexScript(structure: Structure, script: Element): void {
  const { tree } = structure;
  const tex = tree.annotations.size > 0 && !script.withheld ? tree.annotations.get(script) : undefined;
  if (tex === undefined) return;
  const formula = formulaOfTex(tex, /mode\s*=\s*display/i.test(script.attribute("type") ?? ""));
  structure.assign(script, { is: "formula", formula });

  let copy = script;
  for (let steps = 0; steps < 2; steps++) {
    const before = previousSibling(tree, copy);
    if (!before || before.tag.name === "script" || !isBlankBetween(tree, before.end, copy.start)) return;
    if (!MATH_NAME.test(classNames(before))) return;
    structure.omit(before);
    copy = before;
  }
}

/** An image that was drawn from TeX, and has that as its alternative text. */
export function findFormulaImage(structure: Structure, image: Element): void {
  const tex = image.attribute("alt");
  if (!tex || !looksLikeTex(tex)) return;
  const names = `${classNames(image)} ${classNames(image.parent)} ${classNames(image.parent?.parent ?? null)}`;
  if (!MATH_NAME.test(names) && !MATH_NAME.test(image.attribute("src")?.slice(0, 200) ?? "")) return;
  structure.assign(image, { is: "formula", formula: wholeFormula(tex) ?? formulaOfTex(tex, false) });
}

/**
 * TeX that is left for a script to typeset, and is all of an element. Delimiters within one run of text are found as
 * that is written.
 */
export function findTexElement(structure: Structure, element: Element): boolean {
  const { tree } = structure;
  const given = element.hasAttributes ? (element.attribute("data-tex") ?? element.attribute("data-latex")) : null;
  if (given === null && element.ownLength !== element.length) return false;
  const isNamed = element.attribute("class")?.includes("math") === true;
  const first = element.end > element.start + 2 ? tree.nodes[element.start + 1] : null;
  if ((given === null && !isNamed && !(typeof first === "string" && OPENS_DISPLAY.test(first))) || element.inCode)
    return false;

  const source = given ?? sourceIn(tree, element);
  if (source === null) return false;
  const isBare = given !== null || (isNamed && hasTexSyntax(source) && !/\$|\\[([]/.test(source));
  const isDisplay = element.tag.block || DISPLAY_NAME.test(classNames(element));
  const formula = wholeFormula(source) ?? (isBare ? formulaOfTex(source, isDisplay) : null);
  if (formula) structure.assign(element, { is: "formula", formula });
  return formula !== null;
}

/** Null if the element has any markup but line breaks. */
function sourceIn({ nodes }: Tree, { start, end }: Element): string | null {
  if (end - start > MAX_SOURCE_NODES) return null;
  const parts = nodes.slice(start + 1, end);
  if (parts.some((node) => typeof node !== "string" && node.tag.name !== "br")) return null;
  return parts.map((node) => (typeof node === "string" ? node : " ")).join("");
}
