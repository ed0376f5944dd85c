import type { Element } from "domhandler";
import { isOutOfFlow } from "./box.ts";
import { BLACK, blendsIn, type Colour, nameOf, paint, readBackground, readColour, WHITE } from "./colour.ts";
import { type Hiding, hidingBy, pixels } from "./hiding.ts";
import type { Style } from "./style.ts";

const SMALLEST_TYPE = 3;
const FAR_INDENT = 900;
const INHERITS = /^(|inherit|unset|currentcolor)$/;
const LINK_BLUE: Colour = { r: 0, g: 0, b: 238, a: 1 };
const PICTURE = /url\(|gradient\(|image-set\(/;

interface Styled {
  element: Element;
  style: Style;
}

/** How text is drawn in an element: what it inherits, and what lies behind it. Null stands for what cannot be told. */
export interface Ink {
  colour: Colour | null;
  colourFrom: Styled | null;
  background: Colour | null;
  backgroundFrom: Styled | null;
  /** A shadow or an outline shows the letters whatever their colour. */
  isOutlined: boolean;
  size: number;
  tiny: Hiding | null;
  indented: Hiding | null;
  invisible: Hiding | null;
}

export const PLAIN_INK: Ink = {
  colour: BLACK,
  colourFrom: null,
  background: WHITE,
  backgroundFrom: null,
  isOutlined: false,
  size: 16,
  tiny: null,
  indented: null,
  invisible: null,
};

/** `hasLayers` says that a child is laid over or under the others, as a banner's picture is. */
export function inkOf(styled: Styled, outer: Ink, linkColour: Colour | null, hasLayers: boolean): Ink {
  const { element, style } = styled;
  const ink = { ...outer };
  const colour = style.get("text-fill-color") || style.get("color");
  if (!INHERITS.test(colour)) [ink.colour, ink.colourFrom] = [readColour(colour), styled];
  else if (!colour && element.name === "a" && element.attribs.href)
    [ink.colour, ink.colourFrom] = [linkColour ?? LINK_BLUE, styled];
  setBackground(ink, styled, hasLayers);
  if (style.isEmpty) return ink;

  const outlines = ["text-shadow", "text-stroke", "text-stroke-width", "mix-blend-mode"];
  ink.isOutlined ||=
    style.get("background-clip") === "text" || outlines.some((name) => /^(?!none|normal)./.test(style.get(name)));
  const hiding = (kind: Hiding["kind"], property: string, hides: boolean) =>
    hides ? hidingBy(kind, element, style, [property]) : null;
  const size = style.get("font-size");
  if (!INHERITS.test(size)) {
    // Scripts set the root's size on many mobile sites, so a `rem` may be anything.
    ink.size =
      element.name === "html" || (size.endsWith("rem") && pixels(size) > 0) ? 16 : pixels(size, outer.size, outer.size);
    if (Number.isNaN(ink.size)) ink.size = 16;
    ink.tiny = hiding("camouflaged", "font-size", ink.size < SMALLEST_TYPE);
  }
  const indent = style.get("text-indent");
  if (!INHERITS.test(indent))
    ink.indented = hiding("displaced", "text-indent", Math.abs(pixels(indent, 16, 1280)) >= FAR_INDENT);
  const visibility = style.get("visibility");
  if (!INHERITS.test(visibility))
    ink.invisible = hiding("withheld", "visibility", /^(hidden|collapse)$/.test(visibility));
  return ink;
}

/** What hides the text directly inside an element. */
export function inkHiding(ink: Ink, element: Element, hasAllSheets: boolean): Hiding | null {
  const inherited = ink.invisible ?? ink.indented ?? ink.tiny;
  // A missing sheet may undo an inherited style on any element on the way down.
  if (inherited && (hasAllSheets || inherited.element === element || inherited.kind !== "camouflaged"))
    return inherited;
  const { colour, colourFrom, background, backgroundFrom } = ink;
  if (!colour || ink.isOutlined || !(colour.a === 0 || (background && blendsIn(colour, background)))) return null;
  const isSelfContained = colourFrom?.element === element && backgroundFrom?.element === element;
  const from = colourFrom?.style.winner("color") || !backgroundFrom ? colourFrom : backgroundFrom;
  if (!from || !(hasAllSheets || isSelfContained)) return null;

  const hiding = hidingBy("camouflaged", from.element, from.style, [
    from === colourFrom ? "color" : "background-color",
  ]);
  const source =
    (from.style.winner("color") ?? from.style.winner("text-fill-color"))?.source ??
    from.style.winner("background-color")?.source ??
    "the colour of links";
  const css = `color:${nameOf(colour)}${background ? ` on ${nameOf(background)}` : ""} in ${source}`;
  const behind = [from, backgroundFrom].some((each) => each?.style.mayChange("background-color"));
  return { ...hiding, css, mayShow: hiding.mayShow || behind };
}

export function hasPicture({ element, style }: Styled): boolean {
  const isLazy = Object.keys(element.attribs).some((name) => /^data-.*(bg|background|src|image)/.test(name));
  return isLazy || PICTURE.test(style.get("background-image"));
}

function setBackground(ink: Ink, styled: Styled, hasLayers: boolean): void {
  const { style } = styled;
  const isPulled = ["margin-top", "top"].some((name) => pixels(style.get(name), 16, 800) < -16);
  if (isOutOfFlow(style) || isPulled || style.get("transform").includes("translate")) ink.background = null;
  const own = readBackground(style.get("background-color"), ink.colour);
  if (own?.a !== 0) {
    const below = own?.a === 1 ? own : ink.background;
    [ink.background, ink.backgroundFrom] = [own && below && paint(own, below), styled];
  }
  if (hasLayers || hasPicture(styled) || style.hasBackdrop || style.get("box-shadow").includes("inset"))
    ink.background = null;
}
