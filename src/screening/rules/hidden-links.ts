import type { Finding } from "../../core/screening.ts";
import type { Hiding } from "../view/hiding.ts";
import type { Link, View } from "../view/view.ts";
import { isKin, siteOf } from "./destinations.ts";
import { count, finding, quote, type Severity, shorten } from "./evidence.ts";
import { isCertain } from "./hidden-text.ts";
import { keywordsIn } from "./keyword-list.ts";
import { tradeTermsIn } from "./trades.ts";
import type { Widgets } from "./widgets.ts";

const A_BLOCK = 3;
const A_BLOCK_IN_A_WIDGET = 8;
/** Not digits, letters, arrows or daggers, which honestly number notes and turn pages. */
const SPECK = /^[.,\-_'`·:;|]$/;

/** Only links that vouch for another site matter, and only if the page does not link to that site openly too. */
export function hiddenLinks(view: View, widgets: Widgets): Finding[] {
  const isSpeck = (link: Link) => !link.hiding && !link.hasPicture && SPECK.test(link.text.trim());
  const open = new Set(view.links.filter((link) => !link.hiding && !isSpeck(link)).map(({ url }) => siteOf(url)));
  const suspects = view.links.filter(
    ({ url, isEndorsed }) => isEndorsed && !open.has(siteOf(url)) && !isKin(url, view.url),
  );

  const findings = groupsOf(suspects, widgets).flatMap(({ hiding, links }) => {
    const anchors = links.map(({ text }) => text.trim()).join(", ");
    const isSpam = tradeTermsIn(anchors).terms.length > 0 || keywordsIn(anchors) !== null;
    const sites = new Set(links.map(({ url }) => siteOf(url))).size;
    const verdict = judge(hiding, links, sites, isSpam, widgets);
    if (!verdict || !isCertain(hiding, view, isSpam || sites >= A_BLOCK)) return [];
    return report(view, verdict, links, `hidden by ${shorten(hiding.css, 100)}`);
  });
  const specks = suspects.filter(isSpeck);
  if (specks.length > 0)
    findings.push(
      report(view, specks.length >= A_BLOCK ? "reject" : "review", specks, "on a single mark of punctuation"),
    );
  return findings;
}

function judge(hiding: Hiding, links: Link[], sites: number, isSpam: boolean, widgets: Widgets): Severity | null {
  if (hiding.mayShow) return null;
  if (widgets.canOpen(hiding))
    return isSpam && links.length >= A_BLOCK && hiding.kind === "displaced" ? "review" : null;
  // Icons and counters have no words to rank a site for.
  const worded = links.filter(({ text, hasPicture }) => !hasPicture && text.trim() !== "").length;
  if (isSpam) return links.length >= 2 || hiding.kind !== "withheld" ? "reject" : "review";
  if (widgets.isForScreenReaders(hiding)) return sites >= A_BLOCK && isWholeLink(hiding, links) ? "review" : null;
  if (widgets.explains(hiding)) return Math.min(sites, worded) >= A_BLOCK_IN_A_WIDGET ? "review" : null;
  if (hiding.kind === "withheld")
    return worded >= 2 || (worded === 1 && !hiding.element.attribs.class && !hiding.element.attribs.id)
      ? "review"
      : null;
  if (!isWholeLink(hiding, links)) return null;
  return Math.min(sites, worded) >= A_BLOCK ? "reject" : "review";
}

/** A hidden label inside a link is how icons are named, and the icon may be in a font or a sheet that is missing. */
function isWholeLink({ element, css }: Hiding, links: Link[]): boolean {
  if (css.startsWith("color") || element.name === "img") return true;
  const isLabel = (link: Link) =>
    link.hiding?.element.parent === link.element || link.hiding?.element.parent?.parent === link.element;
  const isIcon = (link: Link) =>
    link.hiding?.element === link.element && /^(text-indent|font-size)/.test(css) && link.element.attribs.class;
  return !links.every((link) => isLabel(link) || isIcon(link));
}

/** Links that are hidden in the same way count together, wherever on the page they are. */
function groupsOf(links: Link[], widgets: Widgets): { hiding: Hiding; links: Link[] }[] {
  const groups = new Map<unknown, { hiding: Hiding; links: Link[] }>();
  const explained = new Map<Hiding, boolean>();
  for (const link of links) {
    const { hiding } = link;
    if (!hiding) continue;
    explained.set(hiding, explained.get(hiding) ?? widgets.explains(hiding));
    const key = explained.get(hiding) ? hiding.element : hiding.css;
    const group = groups.get(key) ?? { hiding, links: [] };
    groups.set(key, group);
    group.links.push(link);
  }
  return [...groups.values()];
}

function report(view: View, verdict: Severity, links: Link[], how: string): Finding {
  const examples = links.slice(0, 2).map(({ text, url }) => `${quote(text, 30)} to ${shorten(url, 45)}`);
  return finding(
    "hidden-links",
    verdict,
    view.url,
    `${count(links.length, "outside link")} ${how}: ${examples.join(", ")}`,
  );
}
