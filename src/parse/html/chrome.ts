import { type Hint, HintReader } from "./hints.ts";
import { type Element, type Tree, visit } from "./tree.ts";

/** What is known of a page before its content is chosen. */
export interface Outline {
  /** It calls itself an article, and so has one body of text to which everything else is secondary. */
  isArticle: boolean;
  /** The element that the page marks as its main content. */
  landmark: Element | null;
  headline: Element | null;
}

/** With less prose than this, there is no telling the body of a page from its surroundings. */
export const LEAST_BODY_PROSE = 300;
const LONGEST_BYLINE = 200;
const LONGEST_VOLATILE = 80;
const LEAST_LISTING_ITEMS = 3;

/** Drops what the markup names as navigation, adverts and the like, and marks noise in what stays. */
export function dropChrome(tree: Tree, outline: Outline): void {
  const reader = new HintReader(outline.isArticle);
  const hints = new Map<Element, Hint>();
  visit(tree, tree.body, (element) => {
    const hint = reader.hintOf(element);
    if (hint) hints.set(element, hint);
    else if (element.tag.name === "button") element.dropped = !labelsContent(element);
  });

  const judge = new ChromeJudge(tree, outline, hints);
  for (const [element, hint] of hints) {
    element.dropped = judge.isChrome(element, hint);
    element.noise = noiseOf(element, hint);
  }
}

/** The question that opens an answer in an accordion is a button. */
function labelsContent(button: Element): boolean {
  const parent = button.parent?.tag;
  const expands = button.attribute("aria-expanded") !== null && button.length > 20;
  return expands || parent?.name === "dt" || Boolean(parent?.headingLevel);
}

function noiseOf(element: Element, hint: Hint): Element["noise"] {
  if (hint === "volatile" && element.length <= LONGEST_VOLATILE) return "volatile";
  return hint === "byline" && element.length <= LONGEST_BYLINE ? "byline" : null;
}

class ChromeJudge {
  private readonly outline: Outline;
  private readonly hints: Map<Element, Hint>;
  /** The prose that nothing hints against, and the length of all such text. */
  private readonly plain: { prose: number; length: number };
  private readonly pageProse: number;
  private readonly isListing: boolean;
  private readonly hasBodyBesideComments: boolean;

  constructor(tree: Tree, outline: Outline, hints: Map<Element, Hint>) {
    this.outline = outline;
    this.hints = hints;
    const { body } = tree;
    const comments = this.total((hint) => hint === "comments");
    const teasers = this.total((hint) => hint === "teaser");
    const hinted = this.total((hint) => hint !== "section" && hint !== "note");
    this.plain = { prose: body.prose - hinted.prose, length: body.length - hinted.length };
    this.pageProse = body.prose - this.total((hint) => hint === "comments" || hint === "hidden").prose;
    this.hasBodyBesideComments = body.prose - comments.prose >= LEAST_BODY_PROSE;
    const teaserCount = [...hints.values()].filter((hint) => hint === "teaser").length;
    this.isListing = teaserCount >= LEAST_LISTING_ITEMS && teasers.length > this.plain.prose && !outline.isArticle;
  }

  isChrome(element: Element, hint: Hint): boolean {
    const { isArticle, landmark, headline } = this.outline;
    if (element.contains(landmark)) return false;
    if (hint === "hidden") return element.prose < Math.max(LEAST_BODY_PROSE, this.pageProse * 4);
    if (hint === "comments" && !element.contains(headline)) return isArticle && this.hasBodyBesideComments;
    if (this.wrapsContent(element)) return false;

    switch (hint) {
      case "navigation":
      case "footer":
      case "clutter":
        return !this.isAttribution(element);
      case "menu":
        return element.linkDensity > 0.5;
      case "header":
        return isArticle || (!this.isInContent(element) && (element.links > 0 || headline !== null));
      case "sidebar":
        return isArticle || element.linkDensity > 0.5 || !this.isSection(element.parent);
      case "teaser":
        return !this.isListing;
      case "trimming":
        return isArticle && element.reference === 0;
      case "byline":
      case "volatile":
        return isArticle && element.reference === 0 && !isWithinSentence(element);
      default:
        return false;
    }
  }

  /** Wrappers have names like "page-with-sidebar", and an unclosed `<nav>` swallows the page. */
  private wrapsContent(element: Element): boolean {
    const { isArticle, headline } = this.outline;
    if (element.contains(headline)) return !isArticle || element.prose >= LEAST_BODY_PROSE;
    const { name } = element.tag;
    if (name === "nav" || name === "footer" || name === "aside") return false;
    return element.prose >= LEAST_BODY_PROSE && element.prose > this.pageProse * 0.5;
  }

  private isAttribution({ tag, parent }: Element): boolean {
    return tag.name === "footer" && parent?.tag.name === "blockquote";
  }

  private isSection(element: Element | null): boolean {
    if (!element) return false;
    return element.tag.name === "section" || element.tag.name === "article" || this.hints.get(element) === "section";
  }

  private isInContent(element: Element): boolean {
    const { landmark, headline } = this.outline;
    if (landmark?.contains(element) || this.isSection(element.parent)) return true;
    return headline !== null && element.index > headline.index;
  }

  /** Totals over the outermost elements with a matching hint. */
  private total(matches: (hint: Hint) => boolean): { prose: number; length: number } {
    const total = { prose: 0, length: 0 };
    let counted: Element | null = null;
    for (const [element, hint] of this.hints) {
      if (!matches(hint) || counted?.contains(element) || element.contains(this.outline.headline)) continue;
      counted = element;
      total.prose += element.prose;
      total.length += element.length;
    }
    return total;
  }
}

function isWithinSentence({ tag, parent }: Element): boolean {
  return !tag.block && parent !== null && (parent.ownLength > 40 || parent.tag.tablePart || parent.tag.name === "li");
}
