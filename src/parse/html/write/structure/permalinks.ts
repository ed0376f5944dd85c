// Finds the controls that pages put in and beside headings: permalink marks, edit links and copy buttons.
import { isInPageLink } from "../../links.ts";
import type { Element } from "../../tree/tree.ts";
import { anyWord, classNames, fragmentOf, HAS_WORDS, labelIn, nextSibling } from "../elements.ts";
import type { Structure } from "./structure.ts";

/** A pilcrow, a hash, a section sign, a chain or an anchor, perhaps among invisible characters. */
const PERMALINK_SIGN = /^(?:[¶#§∞⚓🔗\p{Co}\u200B-\u200D\u2060]|\uFE0E|\uFE0F){1,3}$/u;
const PERMALINK_WORDS =
  /^(?:(?:perma(?:nent )?|direct |anchor |copy )?link(?: (?:to|for) .*)?|anchor|section titled .*|(?:back to )?top)$/i;
const PERMALINK_CLASS = anyWord("anchor\\w* perma-?link hash (?:header|heading|self)-?link");
const EDIT_WORDS =
  /^\W{0,2}(?:edit(?: (?:source|(?:this )?(?:section|page)|on \w+))?|bearbeiten|modifier|editar|modifica|править|编辑|編集)\W{0,2}$/i;
const EDIT_ADDRESS = /[?&;]\w*=edit\b|\/edit(?:[/?]|$)/i;
const EDIT_CLASS = anyWord("edit\\w*");
const MAX_PARTS = 24;
/** As `Element.length` counts it, in which one emoji is 6. */
const MAX_SIGN_LENGTH = 9;
const MAX_EDIT_BAR_LENGTH = 40;

/** Omits a link that is only a permalink sign, wherever it is: terms, captions and paragraphs have them too. */
export function findPermalink(structure: Structure, link: Element): boolean {
  if (link.length > MAX_SIGN_LENGTH || !link.attribute("href")?.includes("#")) return false;
  if (!PERMALINK_SIGN.test(labelIn(structure.tree, link) ?? "")) return false;
  structure.omit(link);
  return true;
}

export function findHeadingMarks(structure: Structure, heading: Element): void {
  const { tree } = structure;
  let title: string | null | undefined;
  for (let i = heading.index + 1; i < Math.min(heading.endIndex, heading.index + MAX_PARTS); i++) {
    const part = tree.elements[i] as Element;
    const { name } = part.tag;
    const isAllOfIt = part.length === heading.length;
    if (part.dropped || part.inCode || (name === "a" ? isAllOfIt && !isSelfLink(part) : isAllOfIt)) continue;
    const text = name === "a" || name === "button" || part.length <= MAX_SIGN_LENGTH ? labelIn(tree, part) : null;
    if (text === null) continue;
    title ??= labelIn(tree, heading);
    if (text !== title && isControl(part, text)) structure.omitWithBrackets(part);
    else if (text === title && isSelfLink(part)) structure.assign(part, { is: "unlinked" });
  }
  findMarksAfter(structure, heading);
}

/** The controls may also stand after the heading, in an element of their own. */
function findMarksAfter(structure: Structure, heading: Element): void {
  const { tree } = structure;
  const next = nextSibling(tree, heading);
  if (!next || next.tag.name === "p" || (next.tag.block && next.length > MAX_EDIT_BAR_LENGTH)) return;
  for (let i = next.index; i < Math.min(next.endIndex, next.index + MAX_PARTS); i++) {
    const part = tree.elements[i] as Element;
    const text = part.tag.name === "a" ? labelIn(tree, part) : null;
    if (text !== null && (isEditLink(part, text) || (!next.tag.block && isPermalink(part, text))))
      structure.omitWithBrackets(part);
  }
}

function isControl(part: Element, text: string): boolean {
  const { name } = part.tag;
  if (name === "a") return isPermalink(part, text) || isEditLink(part, text);
  if (name === "button") return !HAS_WORDS.test(text) || PERMALINK_WORDS.test(text) || EDIT_WORDS.test(text);
  // The "#" of "C#" may have a span of its own, so a sign alone is not enough.
  if (!PERMALINK_SIGN.test(text)) return false;
  return text === "¶" || part.attribute("aria-hidden") === "true" || PERMALINK_CLASS.test(classNames(part));
}

function isPermalink(link: Element, text: string): boolean {
  if (!link.attribute("href")?.includes("#")) return false;
  return !HAS_WORDS.test(text) || PERMALINK_WORDS.test(text);
}

function isEditLink(link: Element, text: string): boolean {
  const href = link.attribute("href") ?? "";
  const saysEdit = EDIT_WORDS.test(text);
  const leadsToEditor = EDIT_ADDRESS.test(href);
  if (saysEdit === leadsToEditor) return saysEdit;
  return (saysEdit && text.startsWith("[")) || EDIT_CLASS.test(`${classNames(link)} ${classNames(link.parent)}`);
}

function isSelfLink(part: Element): boolean {
  return part.tag.name === "a" && fragmentOf(part) !== null && isInPageLink(part.attribute("href") ?? "");
}
