// The pictures, players and embedded frames of an article, as a browser would show them once its scripts had run.
import { escapeAttribute } from "entities";
import { isHidden } from "../html/content/rules/hidden.ts";
import type { Element, Tree } from "../html/tree/tree.ts";
import { nextSibling } from "../html/write/elements.ts";

/** Lazy loaders keep the real address aside, as in `data-lazy-src`, and put a placeholder in `src`. */
const LAZY_SOURCE = /^data-(?:[\w-]*-)?(?:src|original)$/;
const LAZY_SOURCE_SET = /^data-(?:[\w-]*-)?srcset$/;
const PICTURE_ATTRIBUTES = new Set(["alt", "title", "width", "height"]);
const PLAYER_ATTRIBUTES = new Set(["src", "type", "poster", "width", "height"]);
const PLAYER_RIGHTS = /fullscreen|autoplay|encrypted-media/;
const MAX_SOURCES = 10;

/** The element's attributes that have these names, as they stand in a start tag. */
export function attributesOf({ attributes }: Element, names: Set<string>): string {
  let html = "";
  for (let at = attributes; at !== null; at = at.next) if (names.has(at.name)) html += attribute(at.name, at.value);
  return html;
}

/** Empty for a spacer, a tracking pixel, or a picture with no address. */
export function pictureOf(tree: Tree, image: Element): string {
  const lazy = sourcesOf(image, LAZY_SOURCE, LAZY_SOURCE_SET);
  const isTiny = [image.attribute("width"), image.attribute("height")].some((size) => size === "0" || size === "1");
  if (isTiny) return "";
  const sources = lazy || sourcesOf(fallbackOf(tree, image) ?? image, /^src$/, /^srcset$/) || chosenSource(image);
  return sources && `<img${sources}${attributesOf(image, PICTURE_ATTRIBUTES)}>`;
}

/** A player, or a frame that holds one. Empty for any other element, such as an advert's frame or a looping backdrop. */
export function embedOf(tree: Tree, element: Element): string {
  const { name } = element.tag;
  if (isHidden(element) || element.parent?.tag.name === "noscript") return "";
  if (name === "iframe") {
    const mayPlay =
      firstValue(element, /^allowfullscreen$/) !== null || PLAYER_RIGHTS.test(firstValue(element, /^allow$/) ?? "");
    const isPlayer = mayPlay || element.parent?.tag.name === "figure";
    const source = isPlayer && (addressOf(element, LAZY_SOURCE) ?? addressOf(element, /^src$/));
    return source ? `<iframe${attribute("src", source)}></iframe>` : "";
  }
  if ((name !== "video" && name !== "audio") || firstValue(element, /^controls$/) === null) return "";
  const sources = tree.elements
    .slice(element.index + 1, Math.min(element.endIndex, element.index + 1 + MAX_SOURCES))
    .filter(({ tag }) => tag.name === "source")
    .map((source) => `<source${attributesOf(source, PLAYER_ATTRIBUTES)}>`);
  if (sources.length === 0 && !element.attribute("src")) return "";
  return `<${name} controls${attributesOf(element, PLAYER_ATTRIBUTES)}>${sources.join("")}</${name}>`;
}

function sourcesOf(element: Element, single: RegExp, set: RegExp): string {
  return attribute("src", addressOf(element, single)) + attribute("srcset", addressOf(element, set));
}

/** The copy of a lazily loaded picture that the page offers to browsers without scripts. */
function fallbackOf(tree: Tree, image: Element): Element | null {
  const next = nextSibling(tree, image);
  const copy = next?.tag.name === "noscript" && next.dropped ? tree.elements[next.index + 1] : undefined;
  return copy?.parent === next && copy?.tag.name === "img" ? copy : null;
}

/** In a `<picture>`, the `<source>` before the image. */
function chosenSource({ previous }: Element): string {
  return previous?.tag.name === "source" ? attribute("srcset", addressOf(previous, /^(?:data-)?srcset$/)) : "";
}

/** A picture that is written into its address is nearly always a placeholder. */
function addressOf(element: Element, name: RegExp): string | null {
  const value = firstValue(element, name)?.trim();
  return value && !value.startsWith("data:") ? value : null;
}

function firstValue({ attributes }: Element, name: RegExp): string | null {
  for (let at = attributes; at !== null; at = at.next) if (name.test(at.name)) return at.value;
  return null;
}

function attribute(name: string, value: string | null | undefined): string {
  return value === null || value === undefined ? "" : ` ${name}="${escapeAttribute(value)}"`;
}
