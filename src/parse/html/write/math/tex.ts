// Recognises TeX in a page's text, and makes it safe to stand in Markdown.

export interface Formula {
  /** Without delimiters, on one line. */
  tex: string;
  /** As it reads in plain text. */
  text: string;
  /** It stands on a line of its own. */
  isDisplay: boolean;
}

/** No body can hold its own opening delimiter, so a search never passes over the same text twice. */
const DELIMITED = new RegExp(
  [
    String.raw`\\\((?<inline>(?:[^\\]|\\[^()]){1,4000})\\\)`,
    String.raw`\\\[(?<display>(?:[^\\]|\\[^[\]]){1,4000})\\\]`,
    String.raw`\$\$(?<doubled>[^$]{1,4000})\$\$`,
    String.raw`(?<environment>\\begin\{(?<name>(?:equation|align|gather|multline|eqnarray)\*?)\}(?:(?!\\begin\{(?:equ|align\*?\}|gat|mul|eqn)).){1,4000}?\\end\{\k<name>\})`,
    String.raw`(?<![\w$\\])\$(?<single>[^\s$](?:[^$]{0,300}[^\s$\\])?)\$(?![\w$])`,
  ].join("|"),
  "g",
);
const TEX_SYNTAX = /\\[a-zA-Z]{2}|[\w)}|]\^[\w{\\(-]|_\{/;
const LONG_WORD = /\p{L}{4}|\p{L}{2} \p{L}{2}/u;
const PROSE = /^(?:and|or|to)$/;
const STYLE_WRAPPER = /^\{\\(?:display|text)style\s(.*)\}$/;

export function hasTexSyntax(text: string): boolean {
  return TEX_SYNTAX.test(text);
}

/** Tells `x + 1` and `\alpha` from the words between two prices. */
export function looksLikeTex(text: string): boolean {
  return hasTexSyntax(text) || (/[a-z\d]/i.test(text) && !LONG_WORD.test(text) && !PROSE.test(text.trim()));
}

export function formulaOfTex(source: string, isDisplay: boolean): Formula {
  const line = source
    .replace(/(?<!\\)%[^\n]*(?:\n|$)/g, (comment) => (comment.endsWith("\n") ? " " : `\\${comment}`))
    .replace(/\s+/g, " ")
    .trim();
  const tex = STYLE_WRAPPER.exec(line)?.[1]?.trim() ?? line;
  return { tex, text: tex, isDisplay };
}

/** Splits text into words and the formulas that stand between delimiters such as `\(` and `\)`. */
export function splitAtFormulas(text: string): (string | Formula)[] {
  const parts: (string | Formula)[] = [];
  let from = 0;
  // Not `matchAll`, which would copy the long pattern for every price.
  DELIMITED.lastIndex = 0;
  for (let match = DELIMITED.exec(text); match; match = DELIMITED.exec(text)) {
    const { 0: whole, index, groups = {} } = match;
    const { inline, display, doubled, environment, single } = groups;
    const tex = inline ?? display ?? doubled ?? environment ?? single ?? "";
    const mayBeMoney = (single ?? doubled) !== undefined && !hasTexSyntax(tex) && !/=|^\s*[a-z(]/i.test(tex);
    if (mayBeMoney || !looksLikeTex(tex)) continue;
    if (index > from) parts.push(text.slice(from, index));
    parts.push(formulaOfTex(tex, (inline ?? single) === undefined));
    from = index + whole.length;
  }
  if (from < text.length) parts.push(text.slice(from));
  return parts;
}

/** The formula, if the text is one between delimiters and nothing else. */
export function wholeFormula(text: string): Formula | null {
  const [only, other] = splitAtFormulas(text.trim());
  return typeof only === "object" && other === undefined ? only : null;
}

/**
 * TeX cannot be escaped, and a Markdown parser that knows no formulas reads it as text. So whatever could be a tag, a
 * link or code there is broken up by a space, which TeX ignores, or is written as a command.
 */
export function safeTex(tex: string, { inCell = false } = {}): string {
  const safe = tex
    .replace(/<(?=\S)|\](?=[([])|\[(?=\^)|~(?=~)/g, "$& ")
    .replace(/\\?`/g, "\\grave{}")
    .replace(/\\.|[$\\]/g, (token) => (token.length === 2 ? token : ""));
  return (inCell ? safe.replace(/\\.|\|/g, (token) => BARS[token] ?? token) : safe).trim().replace(/(?<!\\)\\$/, "");
}

/** A bar would end a table's cell. */
const BARS: Record<string, string> = { "|": "\\vert ", "\\|": "\\Vert " };
