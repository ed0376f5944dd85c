import { dropChrome, LEAST_BODY_PROSE, type Outline } from "./chrome.ts";
import type { Declarations } from "./declarations.ts";
import { isProseLine, markDataTables, measure } from "./measure.ts";
import { childrenOf, type Element, findAll, openingText, type Tree, visit } from "./tree.ts";

const ARTICLE_TYPE = /^(?:\w*NewsArticle|Article|BlogPosting|Report|ScholarlyArticle)$/;
const OTHER_TYPE = /^(?:DiscussionForumPosting|QAPage|FAQPage|CollectionPage|TechArticle|APIReference)$/;
/** The share of an element's prose that a child must hold to stand for it. */
const DOMINANT_SHARE = 0.6;

/** Marks what is not content as dropped, and returns the elements that hold the rest, in reading order. */
export function chooseContent(tree: Tree, declarations: Declarations): Element[] {
  measure(tree);
  markDataTables(tree);
  measure(tree);
  const outline = outlineOf(tree, declarations);
  dropChrome(tree, outline);
  measure(tree);

  const root = narrow(tree, outline);
  dropLinkBlocks(tree, root, outline);
  return [root];
}

function outlineOf(tree: Tree, declarations: Declarations): Outline {
  const landmarks = findAll(
    tree,
    tree.body,
    (e) => e.length > 0 && (e.tag.name === "main" || e.attribute("role") === "main"),
  );
  const landmark = landmarks.reduce<Element | null>((a, b) => (a && a.length >= b.length ? a : b), null);
  const headings = findAll(tree, tree.body, (e) => e.tag.headingLevel === 1 && e.length > 0);
  const title = `${declarations.title} ${declarations.meta("og:title")}`;
  const longest = (a: Element | null, b: Element) => (a && a.length >= b.length ? a : b);
  const headline =
    headings.filter((h) => title.includes(openingText(tree, h))).reduce(longest, null) ??
    headings.find((h) => h.linkLength === 0) ??
    null;
  const types = [...declarations.schemaTypes];
  const isArticle =
    tree.body.prose >= LEAST_BODY_PROSE &&
    !types.some((type) => OTHER_TYPE.test(type)) &&
    (declarations.meta("og:type") === "article" || types.some((type) => ARTICLE_TYPE.test(type)));
  return { isArticle, landmark, headline };
}

function narrow(tree: Tree, { isArticle, landmark, headline }: Outline): Element {
  let root = landmark && landmark.prose >= tree.body.prose * 0.3 ? landmark : tree.body;
  while (root.prose >= LEAST_BODY_PROSE && !root.isDataTable) {
    const children = childrenOf(tree, root);
    const best = children.reduce((a, b) => (b.prose > a.prose ? b : a), children[0] as Element);
    if (!best || best.prose < root.prose * DOMINANT_SHARE || isProseLine(root) || isPassage(best)) break;
    if (!isArticle && !best.contains(headline)) break;
    if (children.some((c) => c !== best && continues(c, best))) break;
    root = best;
  }
  return root;
}

function isPassage({ tag, isDataTable }: Element): boolean {
  return isDataTable || tag.preformatted || ["p", "ul", "ol", "dl", "blockquote"].includes(tag.name);
}

function continues(sibling: Element, best: Element): boolean {
  if (sibling.prose === 0) return false;
  if (sibling.reference > 0 || isPassage(sibling)) return true;
  return sibling.tag === best.tag && sibling.attribute("class") === best.attribute("class");
}

function dropLinkBlocks(tree: Tree, root: Element, { isArticle }: Outline): void {
  if (!isArticle) return;
  visit(tree, root, (e) => {
    if (e.tag.block && !e.tag.tablePart && e.linkDensity > 0.7 && e.prose === 0) e.dropped = true;
  });
}
