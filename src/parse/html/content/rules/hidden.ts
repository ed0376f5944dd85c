// Tells what a visitor can bring into view, such as the panels of an accordion, from what is hidden for good.
import { type Element, openingText, type Tree } from "../../tree/tree.ts";
import { meaningOfLabel } from "../names.ts";
import { TOPIC } from "../vocabulary.ts";

const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
/** The attributes by which a control names the element that it shows. */
const TARGET_ATTRIBUTES = new Set(["aria-controls", "data-target", "popovertarget", "onclick"]);
const ID = /[\w:.-]+/g;
const MAX_TARGETS_LENGTH = 300;
const MAX_BUTTON_LENGTH = 20;
const MAX_CONTROL_LENGTH = 300;
/** How far into a panel's header its button may lie. */
const MAX_CONTROL_ELEMENTS = 6;
const MAX_PANES = 12;
const QUESTION = /[?？؟]$/;
const SHOWS_PARTS = TOPIC.disclosure | TOPIC.slider;

export function isHidden({ tag, attributes }: Element): boolean {
  for (let attribute = attributes; attribute !== null; attribute = attribute.next) {
    const { name, value } = attribute;
    if (name === "hidden" && value !== "until-found") return true;
    if (name === "style" && HIDING_STYLE.test(value)) return true;
  }
  return tag.name === "noscript";
}

/** The controls of a page, and the hidden elements that they show. */
export class Disclosures {
  private readonly tree: Tree;
  private targets: Set<string> | null = null;

  constructor(tree: Tree) {
    this.tree = tree;
  }

  canReveal(element: Element): boolean {
    const role = element.attribute("role");
    if (role === "tabpanel" || (role === "region" && element.attribute("aria-labelledby") !== null)) return true;
    // A form's "Thank you" and error messages say nothing until it has been sent.
    const isMessage = role === "alert" || role === "status" || (element.topics & TOPIC.status) !== 0;
    if (isMessage || element.tag.name === "noscript" || element.length === 0) return false;

    const { previous, parent } = element;
    if (element.topics & SHOWS_PARTS) return true;
    if (previous && element.tag.block && (parent?.topics ?? 0) & SHOWS_PARTS) return true;
    const next = this.tree.elements[element.endIndex];
    if (this.holdsToggle(previous) || (next?.parent === parent && this.holdsToggle(next))) return true;
    const isPassage = element.tag.block && element.fields === 0 && element.linkDensity < 0.5;
    if (isPassage && (this.asks(previous) || this.followsTabs(element))) return true;
    const id = element.attribute("id");
    if (id === null) return false;
    this.targets ??= this.findTargets();
    return this.targets.has(id);
  }

  /** Most buttons are controls, but the name of a tab, or the question that opens an answer, is content. */
  labelsContent(button: Element): boolean {
    const parent = button.parent?.tag;
    if (parent?.name === "dt" || parent?.headingLevel || button.attribute("role") === "tab") return true;
    if (button.headings > 0) return true;
    const label = meaningOfLabel(openingText(this.tree, button));
    // "Sold out" often takes the place of "Buy".
    if (label.topics & TOPIC.stock && button.length <= MAX_BUTTON_LENGTH) return true;
    const panel = this.tree.elements[button.endIndex];
    const opensPanel = panel?.tag.block && panel.length > 0 && panel.linkDensity < 0.5;
    if (!opensPanel || !(isToggle(button) || (isHidden(panel) && this.canReveal(panel)))) return false;
    return button.length > MAX_BUTTON_LENGTH || !(label.topics & TOPIC.control);
  }

  /** Whether the element is a question, a term, or a heading that can be pressed. Only a script ties it to its answer. */
  private asks(element: Element | null): boolean {
    if (!element || element.length > MAX_CONTROL_LENGTH || isHidden(element)) return false;
    const { tag, index, endIndex } = element;
    const isPressable = endIndex > index + 1 && this.tree.elements[index + 1]?.tag.name === "button";
    return (
      tag.name === "dt" || (tag.headingLevel !== null && isPressable) || QUESTION.test(openingText(this.tree, element))
    );
  }

  /** Whether the element is one of a run of panes, the first of them shown, after a row of tabs. */
  private followsTabs(pane: Element): boolean {
    let panes = 0;
    let first = pane;
    for (let at: Element | null = pane; at?.tag === pane.tag && panes < MAX_PANES; at = at.previous) {
      if (this.tabsIn(at) > 0) break;
      first = at;
      panes++;
    }
    const row = first.previous ?? first.parent?.previous;
    if (!row || isHidden(first)) return false;
    return isTab(row) ? row.previous?.tag === row.tag : this.tabsIn(row) >= panes;
  }

  /** The number of tabs in an element that holds nothing else. */
  private tabsIn(row: Element): number {
    if (
      row.length > MAX_CONTROL_LENGTH ||
      row.ownLength > 0 ||
      row.endIndex - row.index > MAX_PANES * MAX_CONTROL_ELEMENTS
    )
      return 0;
    // Buttons may have been dropped already.
    const parts = this.tree.elements
      .slice(row.index + 1, row.endIndex)
      .filter((part) => part.parent === row && part.length > 0);
    return row.topics & TOPIC.disclosure || parts.every(isTab) ? parts.length : 0;
  }

  private holdsToggle(element: Element | null): boolean {
    if (!element || element.length > MAX_CONTROL_LENGTH || isHidden(element)) return false;
    const { index, endIndex } = element;
    return this.tree.elements.slice(index, Math.min(endIndex, index + MAX_CONTROL_ELEMENTS)).some(isToggle);
  }

  private findTargets(): Set<string> {
    const targets = new Set<string>();
    for (const { attributes } of this.tree.elements) {
      for (let attribute = attributes; attribute !== null; attribute = attribute.next) {
        const { name, value } = attribute;
        if (name === "href" ? !value.startsWith("#") : !TARGET_ATTRIBUTES.has(name)) continue;
        for (const id of value.slice(0, MAX_TARGETS_LENGTH).match(ID) ?? []) targets.add(id);
      }
    }
    return targets;
  }
}

function isTab({ tag }: Element): boolean {
  return tag.name === "button" || tag.name === "label";
}

/** Whether the element opens and closes the one beside it. */
function isToggle(element: Element): boolean {
  if (element.attribute("aria-expanded") !== null) return true;
  const isClickable = element.tag.name === "button" || element.attribute("onclick") !== null;
  return isClickable && ((element.topics | (element.parent?.topics ?? 0)) & TOPIC.disclosure) !== 0;
}
