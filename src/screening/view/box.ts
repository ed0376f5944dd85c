import type { Element } from "domhandler";
import { type Hiding, hidingBy, pixels } from "./hiding.ts";
import type { Style } from "./style.ts";

const FAR_BEFORE = -900;
const FAR_BEYOND = 5000;
const SCREEN_WIDTH = 1280;
const SMALLEST_BOX = 2;
const FAINTEST = 0.05;

/** What hides an element with everything in it, whatever its children say. */
export function boxHiding(element: Element, style: Style): Hiding | null {
  if (element.name === "noscript" || element.name === "noembed" || element.name === "noframes") {
    return { kind: "withheld", element, css: `<${element.name}>`, origin: "attribute", mayShow: false };
  }
  if (style.isEmpty) return null;
  const withheld = undisplayed(style) ?? transparent(style) ?? collapsed(style);
  const displaced = offScreen(style) ?? clipped(style);
  if (displaced && style.get("display") !== "none") return hidingBy("displaced", element, style, displaced);
  return withheld && hidingBy("withheld", element, style, withheld);
}

export function isOutOfFlow(style: Style): boolean {
  return /^(absolute|fixed)$/.test(style.get("position"));
}

/** Whether a positioned element lies under a picture beside it, at the same spot. */
export function isCovered(style: Style, picture: Style): boolean {
  if (!isOutOfFlow(style)) return false;
  const level = (of: Style) => Number(of.get("z-index")) || 0;
  const offset = (of: Style, side: string) => pixels(of.get(side) || "0");
  const isSameSpot = ["top", "left"].every((side) => Math.abs(offset(style, side) - offset(picture, side)) <= 20);
  return isSameSpot && level(style) < (picture.get("position") ? level(picture) : 0);
}

// Each of these names the properties that do the hiding.

function undisplayed(style: Style): string[] | null {
  if (style.get("display") === "none") return ["display"];
  return style.get("content-visibility") === "hidden" ? ["content-visibility"] : null;
}

function transparent(style: Style): string[] | null {
  if (pixels(style.get("opacity"), 1, 1) <= FAINTEST) return ["opacity"];
  if (/opacity\(0%?\)/.test(style.get("filter"))) return ["filter"];
  if (/scale[xy]?\(0(\.0\d*)?[,)]/.test(style.get("transform"))) return ["transform"];
  return style.get("scale") === "0" ? ["scale"] : null;
}

function collapsed(style: Style): string[] | null {
  const overflow = ["overflow", "overflow-x", "overflow-y"].find((name) =>
    /hidden|clip|auto|scroll/.test(style.get(name)),
  );
  const size = ["height", "max-height", "width", "max-width"].find((name) => pixels(style.get(name)) <= SMALLEST_BOX);
  // A frame of fixed proportions has no height, and gets its room from padding.
  const hasRoom = ["padding-top", "padding-bottom", "min-height", "min-width"].some((name) =>
    /[1-9]/.test(style.get(name)),
  );
  return overflow && size && !hasRoom ? [size, overflow] : null;
}

function offScreen(style: Style): string[] | null {
  const length = (name: string) => pixels(style.get(name), 16, SCREEN_WIDTH);
  const isFar = (distance: number) => distance <= FAR_BEFORE || distance >= FAR_BEYOND;
  const isPositioned = isOutOfFlow(style) || style.get("position") === "relative";
  const side = isPositioned && ["left", "top", "right"].find((name) => isFar(length(name)));
  if (side) return [side, "position"];
  // Layouts pull columns back by as much as their own width.
  const margin = ["margin-left", "margin-top"].find((name) => length(name) <= -1.5 * SCREEN_WIDTH);
  if (margin) return [margin];
  const moves = /translate(?:[xy]|3d)?\(([^()]*)\)/.exec(style.get("transform"))?.[1];
  const isMoved = (list: string) => list.split(/[ ,]/).some((distance) => isFar(pixels(distance)));
  if (moves && isMoved(moves)) return ["transform"];
  return isMoved(style.get("translate")) ? ["translate"] : null;
}

function clipped(style: Style): string[] | null {
  const edges = /^rect\((.*)\)$/.exec(style.get("clip"))?.[1]?.split(/[ ,]+/);
  const [top = 0, right = Number.NaN, bottom = Number.NaN, left = 0] = edges?.map((edge) => pixels(edge)) ?? [];
  if (isOutOfFlow(style) && (bottom - top <= SMALLEST_BOX || right - left <= SMALLEST_BOX)) return ["clip"];
  if (/^(inset\((100|[5-9]\d)%\)|circle\(0(px|%)?[ )]|polygon\([0px%, ]*\))/.test(style.get("clip-path")))
    return ["clip-path"];
  const isDot = ["width", "height"].every((name) => pixels(style.get(name)) <= SMALLEST_BOX);
  return isDot && collapsed(style) ? ["width", "height", "overflow"] : null;
}
