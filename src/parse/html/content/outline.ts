import type { PageMetadata } from "../metadata.ts";
import { type Element, openingText, type Tree } from "../tree/tree.ts";
import { isProseLine, MIN_BODY_PROSE, visitVisible } from "./measure.ts";
import { NameReader } from "./names.ts";
import { hasPriceTag } from "./offers.ts";
import { HINT, TOPIC } from "./vocabulary.ts";

/** What is known of a page before its content is chosen. */
export interface Outline {
  /** The page has one body of text, to which everything else on it is secondary. */
  isArticle: boolean;
  /** The `<main>` element, or the one with `role="main"`. */
  landmark: Element | null;
  /** The `<h1>` that names the page. */
  headline: Element | null;
  /** The element marked as the body of an article, if just one is. A thread or a blog's front page has several. */
  articleBody: Element | null;
  /** One element, however short, is marked as the body of an article, and a place for comments follows it. */
  isBlogPost: boolean;
  /** What the page's titles and descriptions say. */
  summary: string;
}

const ARTICLE_TYPE = /^(?:\w*NewsArticle|Article|BlogPosting|Report|ScholarlyArticle)$/;
/** Types that are not articles. They outrank `og:type`, which many sites set to "article" on every page. */
const OTHER_TYPE = /^(?:DiscussionForumPosting|QAPage|FAQPage|CollectionPage|TechArticle|APIReference)$/;
const OFFERING_TYPE = /^(?:Product|Event|JobPosting)$/;
const MAX_TITLE_LENGTH = 500;
/** How many elements before and after the headline its price may be. */
const PRICE_RANGE = { before: 4, after: 30 };
const MAX_ELEMENTS_TO_FIRST_POST = 150;

/** Also sets the `hints` and `topics` of the elements. */
export function outlineOf(tree: Tree, metadata: PageMetadata): Outline {
  const landmarks: Element[] = [];
  const headings: Element[] = [];
  const articleBodies: Element[] = [];
  let hasComments = false;
  const names = new NameReader();
  visitVisible(tree, (element) => {
    if (element.hasAttributes && !isCode(element)) names.read(element);
    if (element.length === 0) return;
    if (element.tag.block && element.topics & TOPIC.articleBody && !articleBodies.at(-1)?.contains(element))
      articleBodies.push(element);
    if (element.hints & HINT.comments && articleBodies[0]?.contains(element) === false) hasComments = true;
    if (element.tag.headingLevel === 1) headings.push(element);
    else if (element.tag.name === "main" || element.attribute("role") === "main") landmarks.push(element);
  });
  const landmark = longest(landmarks);

  // A site's name is often an <h1> too, and in the title too, but it is shorter, or a link.
  const titles = [metadata.title, metadata.meta("og:title")]
    .map((title) => title?.slice(0, MAX_TITLE_LENGTH))
    .join(" ");
  const within = headings.filter((heading) => landmark?.contains(heading));
  const candidates = within.length > 0 ? within : headings;
  const unlinked = candidates.filter((heading) => heading.linkDensity < 0.5);
  const inTitle = (heading: Element) => titles.includes(openingText(tree, heading));
  const headline = longest(unlinked.filter(inTitle)) ?? unlinked[0] ?? longest(candidates.filter(inTitle));

  const articleBody =
    articleBodies.length === 1 ? (articleBodies.find(({ prose }) => prose >= MIN_BODY_PROSE) ?? null) : null;
  const isArticle =
    tree.body.prose >= MIN_BODY_PROSE &&
    readsAsArticle(metadata, articleBody) &&
    !(headline && (isPriced(tree, headline) || (!articleBody && headsThread(tree, headline))));
  const descriptions = ["description", "og:description"].map((name) =>
    metadata.allMeta(name)[0]?.slice(0, MAX_TITLE_LENGTH),
  );
  const isBlogPost = articleBodies.length === 1 && hasComments;
  return { isArticle, landmark, headline, articleBody, isBlogPost, summary: [titles, ...descriptions].join(" ") };
}

/** In code, class names describe the syntax and not the page. */
function isCode({ inCode, tag }: Element): boolean {
  return inCode || tag.code;
}

function readsAsArticle(metadata: PageMetadata, articleBody: Element | null): boolean {
  const types = [...metadata.schemaTypes];
  const openGraphType = metadata.meta("og:type")?.toLowerCase() ?? "";
  if (openGraphType.startsWith("product") || types.some((type) => OTHER_TYPE.test(type))) return false;
  // Shops and calendars reuse a blog's class names, but keep the price or the date outside that element.
  if (articleBody && !types.some((type) => OFFERING_TYPE.test(type))) return true;
  if (metadata.meta("article:published_time")) return true;
  return openGraphType === "article" || types.some((type) => ARTICLE_TYPE.test(type));
}

/** Many shops and forums call every page an article, so what stands by the headline outranks that. */
function isPriced(tree: Tree, { index, endIndex }: Element): boolean {
  return hasPriceTag(tree, Math.max(0, index - PRICE_RANGE.before), endIndex + PRICE_RANGE.after);
}

/** Whether the first prose is in a post that another like it follows. Comments on an article come after its own prose. */
function headsThread({ elements }: Tree, headline: Element): boolean {
  const opening = elements.slice(headline.endIndex, headline.endIndex + MAX_ELEMENTS_TO_FIRST_POST);
  let post = opening.find((element) => element.tag.block && isProseLine(element));
  for (; post && !post.contains(headline); post = post.parent ?? undefined) {
    const next = elements[post.endIndex];
    if (next?.previous === post && isPost(post) && isPost(next) && firstName(post) === firstName(next)) return true;
  }
  return false;
}

/** A post has a link to its author or to itself, and more than one line. */
function isPost({ topics, hints, links, holdsLayout }: Element): boolean {
  return ((topics & TOPIC.post) !== 0 || (hints & HINT.comments) !== 0) && links > 0 && holdsLayout;
}

function firstName(element: Element): string | undefined {
  return element.attribute("class")?.split(" ", 1)[0];
}

function longest(elements: Element[]): Element | null {
  return elements.reduce<Element | null>((best, next) => (best && best.length >= next.length ? best : next), null);
}
