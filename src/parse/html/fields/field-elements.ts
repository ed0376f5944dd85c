import type { Element } from "../tree/tree.ts";

export const AUTHOR_PROPERTY = /\b(?:author|creator)\b/;
const DATE_PROPERTY = /date(?:Published|Created|Posted|Modified)|^dc\w*:(?:date|created|issued|modified)/;
/** A page's own headline and byline come early among their kind. */
const MAX_OF_A_KIND = 100;

/** The elements that may give a page's headline, date or author. Noting them as the tree is built saves searching it. */
export class FieldElements {
  /** `<h1>` to `<h3>`. */
  readonly headings: Element[] = [];
  /** `<time>`, and whatever microdata or RDFa marks as a date. */
  readonly dates: Element[] = [];
  /** Whatever microdata, RDFa or `rel` marks as an author. */
  readonly authors: Element[] = [];

  constructor(elements: Element[] = []) {
    for (const element of elements) this.note(element);
  }

  note(element: Element): void {
    const { tag, attributes } = element;
    if (tag.headingLevel === 1) this.headings.push(element);
    else if (tag.headingLevel === 2 || tag.headingLevel === 3) add(this.headings, element);
    else if (tag.name === "time") add(this.dates, element);
    for (let attribute = attributes; attribute !== null; attribute = attribute.next) {
      const { name, value } = attribute;
      if (name === "rel" ? tag.name === "a" : name === "itemprop" || (name === "property" && tag.name !== "meta"))
        this.#noteProperty(element, value);
    }
  }

  #noteProperty(element: Element, property: string): void {
    if (AUTHOR_PROPERTY.test(property)) add(this.authors, element);
    else if (element.tag.name !== "time" && DATE_PROPERTY.test(property)) add(this.dates, element);
  }
}

function add(list: Element[], element: Element): void {
  if (list.length < MAX_OF_A_KIND) list.push(element);
}
