import { pathOf } from "../core/site.ts";

/** What a URL has in common with others that the same code generated. */
export interface UrlShape {
  /** Its path with numbers and tokens blanked, and the names of its parameters: `/shop/#?colour&size`. */
  shape: string;
  /** Wider: every query on that path, or everything below its first directory. */
  family: string;
  /** Whether it has a query or a token, which can be multiplied without any new page behind them. */
  multipliable: boolean;
  dated: boolean;
  /** Three directories down, or more. */
  isDeep: boolean;
}

const PAGINATION = /^(page|paged|pg|p|offset|start)$/i;
const DATE = /(?<!\d)(1[89]|2\d)\d\d([-/_.]?[01]\d|[-/_.]\d(?!\d))|[?&](date|day|week|month|year)=/i;

export function shapeOf(url: string): UrlShape {
  const whole = pathOf(url);
  const queryAt = whole.indexOf("?");
  const segments = (queryAt < 0 ? whole : whole.slice(0, queryAt)).split("/").filter(Boolean);
  const blanked = segments.map(blank);
  const dated = DATE.test(whole);

  if (queryAt >= 0) {
    const names = [...new Set([...new URLSearchParams(whole.slice(queryAt)).keys()].map(blankName))].sort();
    const stem = `/${blanked.join("/")}?`;
    const shape = stem + names.join("&");
    // Plain pagination keeps its own account, so that filters beside it cannot use it up.
    return {
      shape,
      family: PAGINATION.test(names.join()) ? shape : `${stem}*`,
      multipliable: true,
      dated,
      isDeep: false,
    };
  }
  // A last segment of words is a page's own name; one with numbers is a template.
  const last = blanked.pop() ?? "";
  const shape = `/${[...blanked, last.includes("#") ? last : "*"].join("/")}`;
  const family = blanked.length > 0 ? `/${blanked[0]}/**` : shape;
  return { shape, family, multipliable: segments.some(isToken), dated, isDeep: segments.length > 3 };
}

/** Whether it looks generated, like a session id, rather than chosen by a person. */
export function isToken(text: string): boolean {
  if (text.length < 8 || !/^[\w.~=+-]+$/.test(text)) return false;
  return /^[\da-f-]+$/i.test(text) || /\d[a-z]+\d/i.test(text) || /[a-z][A-Z]+[a-z]{0,2}[A-Z]/.test(text);
}

function blank(segment: string): string {
  return isToken(segment) ? "#" : segment.replace(/(%[\dA-F]{2})|\d+/g, (_, escaped) => escaped ?? "#").slice(0, 60);
}

function blankName(name: string): string {
  return isToken(name) ? "#" : name.slice(0, 30);
}
