import type { Element, Tree } from "../tree/tree.ts";
import { HINT } from "./vocabulary.ts";

/** With fewer characters of prose than this, a page's main content cannot be told from its surroundings. */
export const MIN_BODY_PROSE = 300;
/** A shorter line is as likely a label or a menu item as a sentence. */
const MIN_PROSE_LINE_LENGTH = 60;
const MIN_MENU_LINKS = 5;
/** Without header cells, a table with a longer cell than this is laying out the page. */
const MAX_DATA_CELL_LENGTH = 400;

/** Totals up the text in each element, leaving out what has been dropped. */
export function measure(tree: Tree): void {
  // Backwards, so that an element is complete before it is added to its parent.
  for (let i = tree.elements.length - 1; i >= 0; i--) {
    const element = tree.elements[i] as Element;
    if (element.endIndex === i + 1 && element.ownLength === 0 && element.tag.name !== "img") continue;
    total(tree, element);
    if (element.ownLength > 0) element.hasText = true;
    if (element.hasText && element.parent) noteChild(element.parent, element);
  }
}

/** Updates the totals after more elements have been dropped. Only their ancestors need it. */
export function remeasure(tree: Tree): void {
  const { elements } = tree;
  let nextDropped = elements.length;
  for (let i = elements.length - 1; i >= 0; i--) {
    const element = elements[i] as Element;
    if (nextDropped < element.endIndex) total(tree, element);
    if (element.dropped) nextDropped = i;
  }
}

function total(tree: Tree, element: Element): void {
  element.length = element.lineLength = element.ownLength;
  element.linkLength = element.lineLinkLength = element.ownLinkLength;
  element.links = element.images = element.headings = element.fields = element.prose = element.dataLength = 0;
  for (let i = element.index + 1; i < element.endIndex; ) {
    const child = tree.elements[i] as Element;
    if (!child.dropped) addTo(element, child);
    if (child.length === 0 && isField(child)) element.fields++;
    i = child.endIndex;
  }

  const { tag } = element;
  if (tag.name === "table") element.isDataTable = holdsData(tree, element);
  if (tag.preformatted || element.isDataTable) {
    element.prose = element.dataLength = element.length - element.linkLength;
  } else if (tag.block && isProseLine(element)) {
    element.prose += element.lineLength - element.lineLinkLength;
  }
  if (tag.name === "a" && element.linkLength > 0) element.links = 1;
  if (tag.name === "img") element.images = 1;
  if (tag.headingLevel && element.length > 0) element.headings = 1;
}

function noteChild(parent: Element, { tag, holdsBlocks, holdsLayout }: Element): void {
  parent.hasText = true;
  parent.holdsBlocks ||= tag.block || holdsBlocks;
  parent.holdsLayout ||= holdsLayout || (tag.block && !tag.passage);
}

function isField(element: Element): boolean {
  const { name } = element.tag;
  return name === "input" ? (element.attribute("type") ?? "") !== "hidden" : name === "textarea" || name === "select";
}

/**
 * Visits the elements that show text or pictures. On a page with a body of text, it passes over the inside of plain
 * menus, which are half of many pages and are kept or dropped whole.
 */
export function visitVisible(tree: Tree, visitor: (element: Element) => void): void {
  const hasBody = tree.body.prose >= MIN_BODY_PROSE;
  for (let i = 1; i < tree.elements.length; ) {
    const element = tree.elements[i] as Element;
    const isVisible = !element.dropped && element.length + element.images > 0;
    if (isVisible) visitor(element);
    i = !isVisible || element.dropped || (hasBody && isPlainMenu(element, tree)) ? element.endIndex : i + 1;
  }
}

/** Navigation or a footer that is many links and no prose. A name may mislead, so it must be a lesser part of the page. */
export function isPlainMenu({ tag, hints, links, prose, linkLength, length }: Element, { body }: Tree): boolean {
  if (links < MIN_MENU_LINKS || prose > 0 || linkLength <= length / 2 || hints & HINT.contents) return false;
  return (
    tag.name === "nav" ||
    tag.name === "footer" ||
    ((hints & (HINT.navigation | HINT.footer)) !== 0 && length < body.length / 2)
  );
}

export function isProseLine({ tag, lineLength, lineLinkLength }: Element): boolean {
  return lineLength >= MIN_PROSE_LINE_LENGTH && lineLinkLength < lineLength * 0.6 && tag.headingLevel === null;
}

function addTo(parent: Element, child: Element): void {
  parent.length += child.length;
  parent.linkLength += child.linkLength;
  parent.links += child.links;
  parent.images += child.images;
  parent.headings += child.headings;
  parent.fields += child.fields;
  parent.prose += child.prose;
  parent.dataLength += child.dataLength;
  if (child.tag.block) return;
  parent.lineLength += child.lineLength;
  parent.lineLinkLength += child.lineLinkLength;
}

/** Tells a table of values from one used for layout. Stops at a nested table, so no element is examined twice. */
function holdsData(tree: Tree, table: Element): boolean {
  if (table.attribute("role") === "presentation") return false;
  let rows = 0;
  let cells = 0;
  let hasHeaders = false;
  let hasPassages = false;
  for (let i = table.index + 1; i < table.endIndex; i++) {
    const { tag, length } = tree.elements[i] as Element;
    const { name } = tag;
    if (name === "table" || name === "h1") return false;
    if (name === "tr") rows++;
    else if (name === "td" || name === "th") cells++;
    hasHeaders ||= name === "th";
    hasPassages ||= tag.preformatted || tag.headingLevel !== null || name === "ul" || name === "form";
    hasPassages ||= name === "td" && length > MAX_DATA_CELL_LENGTH;
  }
  return hasHeaders ? rows > 1 || cells > 1 : cells > rows && !hasPassages;
}
