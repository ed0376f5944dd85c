import type { Element } from "./tree.ts";

/** What an element's tag, role, class or id says it is for. */
export type Hint =
  | "hidden"
  | "navigation"
  /** Of links, or of dishes. */
  | "menu"
  | "header"
  | "footer"
  /** Beside the page, or a boxed passage within a chapter. */
  | "sidebar"
  /** Adverts, related links, share buttons, dialogs: never the page's own content. */
  | "clutter"
  /** A pointer to another page: clutter beside an article, content on a listing. */
  | "teaser"
  | "comments"
  /** Author, date and tags. */
  | "byline"
  /** Captions, credits and other trimmings of an article. */
  | "trimming"
  /** Clocks and counters. */
  | "volatile"
  | "section"
  | "note";

const BY_TAG = new Map<string, Hint>([
  ["nav", "navigation"],
  ["search", "navigation"],
  ["menu", "menu"],
  ["header", "header"],
  ["footer", "footer"],
  ["aside", "sidebar"],
  ["dialog", "clutter"],
  ["figure", "trimming"],
  ["figcaption", "trimming"],
  ["form", "trimming"],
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
  ["dialog", "clutter"],
  ["alertdialog", "clutter"],
  ["timer", "volatile"],
  ["note", "note"],
]);

/** Words and phrases in class names and ids, as patterns. The first hint that matches wins. */
const VOCABULARY: [Hint, string][] = [
  [
    "clutter",
    `ads? adverts? advertisements? advertising adsbygoogle ad-?(?:slot|unit|box) dfp sponsored related\\w* recirc\\w*
     recommended recommendations trending most-(?:read|popular|viewed) popular-posts more-stories read-next also-read
     share sharing share(?:bar|daddy|this) social newsletter cookies?-(?:banner|bar|notice|consent|law) consent gdpr
     modal popup sr-only screen-reader\\w* visually-?hidden skip-(?:link|to|nav)\\w* headerlink edit-?section`,
  ],
  [
    "volatile",
    `clock (?:server|current|render|load|generation)-?time (?:view|hit|visit|visitor|comment|like|reply)s?-?count(?:er)?
     views likes request-?id csrf time-?ago relative-?time`,
  ],
  ["comments", "comments? comment(?:list|form)"],
  [
    "navigation",
    "(?:main|top|sub|site|doc)?nav nav(?:bar|header|footer|links|box) navigation breadcrumbs? pagination pager",
  ],
  ["menu", "(?:main|top|sub)?menu toolbar"],
  ["footer", "footer colophon"],
  ["note", "footnotes? admonition callout note tip warning"],
  ["sidebar", "side-?bar rail widget-area"],
  ["teaser", "teasers? promos? promotion"],
  [
    "byline",
    "byline authors? meta metadata date dateline timestamp published posted submitted updated post-?info tags",
  ],
  [
    "trimming",
    `captions? credits? gallery slideshow carousel subscribe subscription sign-?up cta bio disclaimer copyright
     read-more print no-?print rating nocontent`,
  ],
  ["header", "masthead banner (?:site|global)-?header ^header"],
  ["section", "section (?:ref)?sect\\d chapter appendix preface"],
];

const wordPattern = (words: string) => new RegExp(`(?:^|[ -])(?:${words.split(/\s+/).join("|")})(?![a-z])`);
const PATTERNS = VOCABULARY.map(([hint, words]) => ({ hint, pattern: wordPattern(words) }));
const ANY_WORD = wordPattern(VOCABULARY.map(([, words]) => words).join(" "));
/** Class names that tell of state, subject or styling, like `has-sidebar`, `tag-social` and `md:top-[--nav]`. */
const DESCRIPTIVE_NAME = /(?:^| )(?:(?:tag|category|topic|has|is|with|without|no(?!-print))-|[^ :[]*[:[])[^ ]*/g;
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const LONGEST_NAMES = 400;

/** Reads the hints of one page, whose elements repeat a few class names many times. */
export class HintReader {
  private readonly byNames = new Map<string, Hint | null>();
  private readonly isArticle: boolean;

  constructor(isArticle: boolean) {
    this.isArticle = isArticle;
  }

  hintOf(element: Element): Hint | null {
    const { name } = element.tag;
    if (name === "noscript") return "hidden";
    const byTag = BY_TAG.get(name) ?? null;
    if (element.attributes.length === 0) return byTag;
    if (isHidden(element)) return "hidden";
    if (element.inCode || element.tag.preformatted || element.tag.emphasis === "code") return null;

    const role = element.attribute("role");
    const stated = (role && BY_ROLE.get(role)) || byTag;
    if (stated === "navigation" || stated === "footer") return stated;
    const byClass = this.hintIn(element.attribute("class"));
    if (byClass) return stated && (byClass === "section" || byClass === "byline") ? stated : byClass;
    return stated ?? (this.hasStructuralId(element) ? this.hintIn(element.attribute("id")) : null);
  }

  /** A manual derives the ids of its sections and terms from their subjects, such as "comments" or "sharing". */
  private hasStructuralId({ tag: { name } }: Element): boolean {
    if (name === "section") return this.isArticle;
    return name === "div" || name === "ul" || name === "ol" || name === "td" || name === "p" || name === "span";
  }

  private hintIn(names: string | null): Hint | null {
    if (!names) return null;
    let hint = this.byNames.get(names);
    if (hint === undefined) {
      const words = names
        .slice(0, LONGEST_NAMES)
        .replace(/([a-z])(?=[A-Z])|_+/g, "$1-")
        .toLowerCase()
        .replace(/\s+/g, " ")
        .replace(DESCRIPTIVE_NAME, "");
      hint = (ANY_WORD.test(words) && PATTERNS.find(({ pattern }) => pattern.test(words))?.hint) || null;
      this.byNames.set(names, hint);
    }
    return hint;
  }
}

function isHidden(element: Element): boolean {
  const hidden = element.attribute("hidden");
  const style = element.attribute("style");
  const concealed = (hidden !== null && hidden !== "until-found") || (style !== null && HIDING_STYLE.test(style));
  return concealed && element.attribute("role") !== "tabpanel";
}
