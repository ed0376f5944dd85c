import { byTag } from "../../tree/tags.ts";
import { type Element, openingText, type Tree } from "../../tree/tree.ts";
import { MIN_BODY_PROSE } from "../measure.ts";
import { meaningOf, wordsOfName } from "../names.ts";
import { HINT, HINTS, type Hint, lowestBit, TOPIC } from "../vocabulary.ts";

const hintOfTag = byTag<Hint>([
  ["nav", "navigation"],
  ["search", "navigation"],
  ["menu", "menu"],
  ["header", "header"],
  ["footer", "footer"],
  ["aside", "sidebar"],
  ["dialog", "dialog"],
  ["figcaption", "caption"],
  ["form", "extra"],
  ["time", "byline"],
]);

const BY_ROLE = new Map<string, Hint>([
  ["navigation", "navigation"],
  ["search", "navigation"],
  ["menu", "navigation"],
  ["menubar", "navigation"],
  ["toolbar", "navigation"],
  ["banner", "header"],
  ["contentinfo", "footer"],
  ["complementary", "sidebar"],
  ["dialog", "dialog"],
  ["alertdialog", "dialog"],
  ["timer", "volatile"],
  ["note", "note"],
  ["doc-toc", "contents"],
]);

/** What these name is links or controls, so an element that is prose is something else. */
const NEVER_PROSE = HINT.related | HINT.share | HINT.navigation;
const MAX_PASSAGE_LINK_DENSITY = 0.25;
const MAX_SKIP_LINKS_LENGTH = 300;
const MAX_NAMES_LENGTH = 200;

/** What an element is for, going by its tag, role, class and id. */
export function hintOf(tree: Tree, element: Element, inArticle: boolean): Hint | null {
  const { tag } = element;
  const role = element.inCode ? null : element.attribute("role");
  const byRoleOrTag = (role && BY_ROLE.get(role)) || hintOfTag(tag);
  if (element.hints === 0) return byRoleOrTag;

  const byName = HINTS[lowestBit(element.hints)] as Hint;
  if (element.isNamedById && (byRoleOrTag || (tag.name === "section" && !inArticle))) return byRoleOrTag;
  if (byRoleOrTag === "navigation" || byRoleOrTag === "footer") return byName === "contents" ? byName : byRoleOrTag;
  if (byName === "section" || byName === "byline") return byRoleOrTag ?? byName;
  return isMisnamed(tree, element, byName) ? byRoleOrTag : byName;
}

/** A word in a name is weak evidence beside prose: `social-care` is no row of share buttons. */
function isMisnamed(tree: Tree, element: Element, hint: Hint): boolean {
  // The place that a skip link leads to is often named after the link.
  if (hint === "offscreen") return element.isNamedById && element.length > MAX_SKIP_LINKS_LENGTH;
  if (hint === "note" || element.linkDensity > MAX_PASSAGE_LINK_DENSITY) return false;
  if (element.tag.headingLevel) return hint !== "advert" && hint !== "comments" && introducesProse(tree, element);
  if (!element.tag.block || element.fields > 0) return false;

  const isProse = (HINT[hint] & NEVER_PROSE) !== 0 && element.prose >= element.length / 2;
  if (isProse && element.prose >= MIN_BODY_PROSE && element.linkDensity < 0.1) return true;
  const heading = element.headings > 0 ? openingHeading(tree, element) : null;
  if (!isProse && heading === null) return false;

  const names = namesWith(element, hint);
  return names.length > 0 && names.every((words) => (isProse && hasSubjectLast(words)) || repeats(heading, words));
}

function introducesProse({ elements }: Tree, heading: Element): boolean {
  const next = elements[heading.endIndex];
  return next?.parent === heading.parent && next.hints === 0 && next.tag.name === "p" && next.prose > 0;
}

/** The text of a heading that opens the element, in lower case. */
function openingHeading(tree: Tree, { index, endIndex }: Element): string | null {
  const heading = tree.elements.slice(index + 1, Math.min(endIndex, index + 4)).find(({ tag }) => tag.headingLevel);
  return heading ? openingText(tree, heading).toLowerCase() : null;
}

/** The words of each of the element's names that gives this hint. */
function namesWith(element: Element, hint: Hint): string[][] {
  const names = element.attribute(element.isNamedById ? "id" : "class") ?? "";
  return names
    .slice(0, MAX_NAMES_LENGTH)
    .split(/\s+/)
    .filter((name) => meaningOf(name).hints & HINT[hint])
    .map(wordsOfName);
}

/** The last word of a compound says what the thing is: `share-price` is a price, but `share-box` is for sharing. */
function hasSubjectLast(words: string[]): boolean {
  return words.length > 1 && isSubject(words.at(-1) as string);
}

/** Whether the name was made from the heading, as `maritime-navigation` is from "Maritime navigation". */
function repeats(heading: string | null, words: string[]): boolean {
  return heading !== null && words.length > 1 && words.some(isSubject) && words.every((word) => heading.includes(word));
}

/** A word that is not about the parts of a page. */
function isSubject(word: string): boolean {
  const { hints, topics } = meaningOf(word);
  return word.length > 2 && hints === 0 && (topics & ~(TOPIC.price | TOPIC.stock)) === 0;
}
