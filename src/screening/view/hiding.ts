import type { Element } from "domhandler";
import type { Applied, Style } from "./style.ts";

/** Why some text cannot be seen. */
export interface Hiding {
  /**
   * `camouflaged` text is in its place but cannot be read, `displaced` text is out of view but there for screen
   * readers, and `withheld` text is not shown until something changes.
   */
  kind: "camouflaged" | "displaced" | "withheld";
  /** The element that is hidden, or that the hiding style is inherited from. */
  element: Element;
  /** The CSS that does it, and where that is written. */
  css: string;
  origin: Applied["origin"];
  /** The styles themselves provide for showing it: on hover, on a phone, by an animation. */
  mayShow: boolean;
}

export function hidingBy(kind: Hiding["kind"], element: Element, style: Style, properties: string[]): Hiding {
  const winner = style.winner(properties[0] ?? "");
  const css = properties.map((property) => `${property}:${style.get(property)}`).join(";");
  const motion = ["animation", "animation-name", "transition", "transition-property", "transition-duration"];
  const moves =
    kind !== "camouflaged" && properties[0] !== "display" && motion.some((name) => /^(?!none)./.test(style.get(name)));
  // Animation libraries render a block in its starting pose: clear, and a little out of place.
  const isPoised = properties[0] === "opacity" && style.get("transform") !== "";
  return {
    kind,
    element,
    css: `${css} in ${winner?.source}`,
    origin: winner?.origin ?? "attribute",
    mayShow: moves || isPoised || properties.some((property) => style.mayChange(property)),
  };
}

const PIXELS_IN: Record<string, number> = {
  "": 1,
  px: 1,
  pt: 4 / 3,
  pc: 16,
  in: 96,
  cm: 37.8,
  mm: 3.78,
  rem: 16,
  vw: 12.8,
  vh: 8,
};

/** NaN for what is not a plain length, so that every comparison with it fails. */
export function pixels(value: string, em = 16, whole = Number.NaN): number {
  const [, number, unit = ""] = /^([+-]?[\d.]+(?:e\d+)?)([a-z]{0,3}|%)$/.exec(value) ?? [];
  if (Number(number) === 0) return 0;
  return Number(number) * (unit === "em" ? em : unit === "%" ? whole / 100 : (PIXELS_IN[unit] ?? Number.NaN));
}
