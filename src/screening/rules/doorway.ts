import type { Element } from "domhandler";
import type { Finding } from "../../core/screening.ts";
import { decodeEscapes, pathOf } from "../../core/site.ts";
import { hostOf, normalizeUrl } from "../../core/url.ts";
import type { Departure } from "../view/departures.ts";
import { hasRelation, parentOf } from "../view/markup.ts";
import { textOf, type View } from "../view/view.ts";
import { isKin } from "./destinations.ts";
import { finding, percent, quote, shorten } from "./evidence.ts";
import { shareIn, shinglesOf, spell, wordsOf } from "./words.ts";

const FEWEST_PAGES = 3;
const FEWEST_TO_REJECT = 4;
const FEWEST_WORDS = 20;
const ALIKE = 0.9;
const FEWEST_MENTIONS = 2;
const LONGEST_KEYWORD = 6;
/** What a shop's page has, and a doorway has not: a way to get the thing right there. */
const BUYING = /cart|basket|add.to.bag|warenkorb|panier|carrito|корзин|カート|购物车/i;

interface Page {
  view: View;
  /** The words of its title that set it apart from the others. */
  keywords: string[];
  /** Its text with those words blanked. */
  template: Set<string>;
  numbers: Set<string>;
}

/** Doorways are one text with a keyword swapped in, each of which leads on to the same place. */
export function doorways(sample: { view: View; departures: Departure[] }[]): Finding[] {
  const redirects = new Map(sample.map(({ view, departures }) => [view, departures.map(({ target }) => target)]));
  const candidates = [...redirects.keys()].filter(standsAlone);
  if (candidates.length < FEWEST_PAGES) return [];
  const pages = candidates.flatMap((view) => templateOf(view, candidates) ?? []);
  const groups = pages.map((page) => pages.filter((other) => other === page || likeness(page, other) >= ALIKE));
  const group = groups.sort((a, b) => b.length - a.length)[0] ?? [];
  const [first, second] = group;
  if (!first || !second || group.length < FEWEST_PAGES) return [];

  const targets = group.map(
    ({ view }) => new Set([...(redirects.get(view) ?? []), ...exitsOf(view)].map(withoutQuery)),
  );
  const own = new Set(group.map(({ view }) => view.url));
  const shared = [...(targets[0] ?? [])].filter((url) => !own.has(url) && targets.every((each) => each.has(url)));
  const outside = shared.find((url) => !isKin(url, first.view.url));
  const funnel = outside ?? shared[0];
  if (!funnel) return [];

  const keywords = group.slice(0, 4).map((page) => quote(spell(page.keywords), 20));
  const evidence = `${group.length} sampled pages share ${percent(likeness(first, second))} of their text but for ${keywords.join(", ")}, and all lead to ${shorten(funnel, 60)}. Compare ${second.view.url}`;
  return [
    finding("doorway", outside && group.length >= FEWEST_TO_REJECT ? "reject" : "review", first.view.url, evidence),
  ];
}

/** A page that asks not to be indexed, or names another as the original, does not compete for queries. */
function standsAlone({ elements, url, base }: View): boolean {
  return !elements.some((element) => {
    const { name, attribs } = element;
    if (name === "meta") return attribs.name === "robots" && /noindex/i.test(attribs.content ?? "");
    if (name === "form") return BUYING.test(`${attribs.action} ${attribs.class} ${attribs.id}`);
    return name === "link" && hasRelation(element, "canonical") && normalizeUrl(attribs.href ?? "", base) !== url;
  });
}

function templateOf(view: View, all: View[]): Page | null {
  const names = all.map(namingWords);
  const isRare = (word: string) => names.filter((name) => name.has(word)).length <= all.length / 2;
  const keywords = [...namingWords(view)].filter((word) => isRare(word) && !/\d/.test(word));
  const shown = view.runs.filter(({ hiding }) => !hiding);
  if (keywords.length === 0 || keywords.length > LONGEST_KEYWORD) return null;
  if (shown.some(({ block, text }) => block.name === "button" && BUYING.test(text))) return null;

  // Lists of links are the site's menus, and the doorways' links to one another.
  const words = wordsOf(textOf(shown.filter(({ link }) => !link)));
  const prose = wordsOf(textOf(shown.filter(({ link, isCode }) => !link && !isCode)));
  const mentions = Math.max(...keywords.map((keyword) => prose.filter((word) => word === keyword).length));
  if (prose.length < FEWEST_WORDS || mentions < FEWEST_MENTIONS) return null;
  const template = shinglesOf(words.filter((word) => !keywords.includes(word)));
  return { view, keywords, template, numbers: new Set(words.filter((word) => /\d/.test(word))) };
}

function namingWords({ title, runs, url }: View): Set<string> {
  const headline = textOf(runs.filter(({ block }) => block.name === "h1"));
  return new Set(wordsOf(`${title} ${headline}`.slice(0, 500).trim() || decodeEscapes(hostOf(url) + pathOf(url))));
}

/** Pages with their own addresses, hours, prices or measures are not alike, however much else they share. */
function likeness(a: Page, b: Page): number {
  const ownNumbers = [...a.numbers].filter((number) => !b.numbers.has(number)).length;
  if (ownNumbers >= 3 || a.keywords.join() === b.keywords.join()) return 0;
  return Math.min(shareIn(a.template, b.template), shareIn(b.template, a.template));
}

/** Where the page's own text leads, as opposed to the site's menus. */
function exitsOf({ links, elements, base }: View): string[] {
  const inText = links.filter(({ element, hiding }) => !hiding && !isInFrame(element)).map(({ url }) => url);
  const forms = elements.flatMap(
    ({ name, attribs }) => (name === "form" && attribs.action && normalizeUrl(attribs.action, base)) || [],
  );
  return [...inText, ...forms];
}

/** The query only tells which doorway sent the visitor. */
function withoutQuery(url: string): string {
  return url.split("?")[0] as string;
}

function isInFrame(element: Element): boolean {
  for (let outer: Element | null = element; outer; outer = parentOf(outer))
    if (/^(nav|header|footer)$/.test(outer.name)) return true;
  return false;
}
