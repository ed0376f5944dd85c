/** The attributes that extraction uses. The parser skips the others without decoding them. It can know 64 names, of up to 16 bytes. */
export const ATTRIBUTE_NAMES = [
  ...(["class", "id", "role", "hidden", "style", "aria-expanded", "itemprop", "itemtype", "lang", "xml:lang"] as const),
  ...(["href", "hreflang", "rel", "accesskey", "title", "type", "name", "property", "http-equiv", "content"] as const),
  ...(["src", "data-src", "alt", "width", "height", "start", "colspan", "rowspan", "datetime"] as const),
  ...(["for", "checked", "disabled", "reversed", "aria-controls", "aria-labelledby", "aria-hidden"] as const),
  ...(["data-lang", "data-language", "data-title", "data-tex", "data-latex"] as const),
  ...(["alttext", "encoding", "display", "mathvariant", "linethickness", "open", "close", "separators"] as const),
  ...(["data-target", "popovertarget", "onclick", "onload"] as const),
  "data-nosnippet" as const,
];

export type AttributeName = (typeof ATTRIBUTE_NAMES)[number];

/** A linked list, which is far cheaper to build than a map or an array, and as quick to search. */
export type Attributes = Attribute | null;

interface Attribute {
  readonly name: AttributeName;
  readonly value: string;
  readonly next: Attributes;
}

export function attributeOf(attributes: Attributes, name: AttributeName): string | null {
  for (let attribute = attributes; attribute !== null; attribute = attribute.next) {
    if (attribute.name === name) return attribute.value;
  }
  return null;
}
