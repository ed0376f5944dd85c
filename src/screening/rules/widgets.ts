import type { Element } from "domhandler";
import type { Hiding } from "../view/hiding.ts";
import { parentOf } from "../view/markup.ts";
import type { View } from "../view/view.ts";

const WIDGET = new RegExp(
  [
    "menu|nav|dropdown|flyout|drawer|sidebar|off-?canvas|(?<![a-z])tabs?(?![a-z])|tab-?(pan|content)|pane|accordion|collaps|expand|toggle",
    "slide|carousel|swiper|gallery|lightbox|modal|dialog|pop-?(up|over)|overlay|tip|cookie|consent|gdpr|banner|alert|notice",
    "spoiler|answer|faq|more|reveal|fade|animat|(?<![a-z])(aos|wow)|lazy|share|social|search|login|newsletter|subscri|paywall",
    "comment|caption|footnote|transcript|error|success|message|step|mobile|desktop|print|lang|(?<![a-z])js-",
  ].join("|"),
  "i",
);
const SCREEN_READER =
  /(?<![a-z])sr-|screen-?reader|visually-?hidden|a11y|accessib|assistive|off-?screen|skip|element-invisible/i;
const WIDGET_TAG = /^(nav|menu|dialog|details|form|button|label|figure|noscript|noframes|amp-.*)$/;
const WIRING = /^(aria-(?!hidden)|data-|on|x-|v-|ng-|@|popover|itemprop|itemscope|tabindex)/;
const ANCESTORS_ASKED = 4;

/** Tells the honest reasons that a page has for keeping something out of sight. */
export class Widgets {
  readonly #view: View;
  readonly #named = new WeakMap<Element, boolean>();
  #mentions: Set<string> | null = null;

  constructor(view: View) {
    this.#view = view;
  }

  /** It is called a menu, a tab or the like, or the page has a way to show it. */
  explains(hiding: Hiding): boolean {
    return (
      hiding.mayShow ||
      (hiding.kind !== "camouflaged" && this.#looksLikeWidget(hiding.element)) ||
      /spoiler/i.test(labelOf(hiding.element))
    );
  }

  /** The name is not merely borrowed: something could open it. */
  canOpen(hiding: Hiding): boolean {
    const { hasScripts, hasAllSheets } = this.#view;
    if (hiding.mayShow) return true;
    return (
      (hasScripts || !hasAllSheets) &&
      !this.isForScreenReaders(hiding) &&
      !hiding.css.startsWith("<") &&
      this.explains(hiding)
    );
  }

  isForScreenReaders({ element }: Hiding): boolean {
    return SCREEN_READER.test(labelOf(element));
  }

  #looksLikeWidget(element: Element): boolean {
    const { id = "", class: classes = "" } = element.attribs;
    if (Object.keys(element.attribs).some((name) => WIRING.test(name))) return true;
    if ([id, ...classes.split(" ")].some((name) => name !== "" && this.#isMentioned(name))) return true;
    let outer: Element | null = element;
    for (let asked = 0; outer && outer.name !== "body" && asked <= ANCESTORS_ASKED; asked++, outer = parentOf(outer)) {
      const isNamed = this.#named.get(outer) ?? (WIDGET_TAG.test(outer.name) || WIDGET.test(labelOf(outer)));
      this.#named.set(outer, isNamed);
      if (isNamed) return true;
    }
    return false;
  }

  /** A script, a control or a link refers to it. */
  #isMentioned(name: string): boolean {
    this.#mentions ??= new Set(
      this.#view.elements.flatMap(({ name, attribs, firstChild }) => {
        const pointers = Object.entries(attribs).filter(
          ([key, value]) => WIRING.test(key) || key === "for" || (key === "href" && /^(#|javascript:)/.test(value)),
        );
        const script = name === "script" && firstChild && "data" in firstChild ? firstChild.data : "";
        return [
          ...pointers.flatMap(([, value]) => value.match(/[\w-]+/g) ?? []),
          ...(script.match(/(?<=["'`#.])[\w-]+(?=["'`])/g) ?? []),
        ];
      }),
    );
    return this.#mentions.has(name);
  }
}

function labelOf({ attribs }: Element): string {
  return `${attribs.id ?? ""} ${attribs.class ?? ""} ${attribs.role ?? ""}`.slice(0, 500);
}
