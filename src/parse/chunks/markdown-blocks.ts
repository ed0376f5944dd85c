/** A run of lines that belong together, without the blank lines around it. */
type Lines = { lines: string[] } & (
  | { kind: "heading"; level: number }
  | { kind: "code"; closingFence: string }
  | { kind: "table" | "text" }
);

export type MarkdownBlock = Lines & {
  /** Where its first line starts in the Markdown. */
  offset: number;
  /** The next block follows with no blank line, as in a list. */
  isTight: boolean;
};

/** A heading within a list or a quotation is indented, and starts no section. */
const HEADING = /^#{1,6}(?= +\S)/;
const FENCE = /^((?:[ >]|[-*+] |\d{1,9}[.)] ){0,200})(`{3,}(?=[^`]{0,200}$)|~{3,})/;
const TABLE_RULE = /^[ >]*\| ?:?-[-:| ]*$/;

/** Splits Markdown into headings, code, tables and text: just enough structure to find safe places to split it. */
export function* blocksOf(markdown: string): Generator<MarkdownBlock> {
  const lines = markdown.split(/\r?\n/);
  for (let start = 0, offset = 0; start < lines.length; ) {
    const block = isBlank(lines[start]) ? null : blockAt(lines, start);
    const end = start + (block?.lines.length ?? 1);
    if (block) yield Object.assign(block, { offset, isTight: !isBlank(lines[end]) });
    for (; start < end; start++) offset = markdown.indexOf("\n", offset) + 1;
  }
}

function blockAt(lines: string[], start: number): Lines {
  const first = lines[start] as string;
  const level = HEADING.exec(first)?.[0].length;
  if (level) return { kind: "heading", level, lines: [first] };
  const [, prefix = "", fence] = FENCE.exec(first) ?? [];
  if (fence) return codeAt(lines, start, indentOf(prefix), fence);

  let end = start + 1;
  while (!endsText(lines[end] ?? "")) end++;
  const isTable = end > start + 1 && TABLE_RULE.test(lines[start + 1] as string);
  return { kind: isTable ? "table" : "text", lines: lines.slice(start, end) };
}

function codeAt(lines: string[], start: number, indent: string, fence: string): Lines {
  const closingFence = indent + fence;
  let end = start + 1;
  while (end < lines.length) {
    const line = lines[end] as string;
    if (isOutside(line, indent)) break;
    end++;
    if (closesCode(line, closingFence)) break;
  }
  return { kind: "code", closingFence, lines: lines.slice(start, end) };
}

const indentOf = (prefix: string) => prefix.replace(/[^>]/g, " ");

/** The end of a list item or a quotation ends the code in it. */
const isOutside = (line: string, indent: string) => indent !== "" && /^[^\s>]/.test(line);

function closesCode(line: string, closingFence: string): boolean {
  return line.startsWith(closingFence) && /^[`~]*\s*$/.test(line.slice(closingFence.length));
}

/** The stretches of Markdown around its blocks of code, with their offsets. It is far quicker than `blocksOf`. */
export function proseOf(markdown: string): { prose: string; offset: number }[] {
  const stretches = [];
  const mayBeFence = markdown.includes("~~~") ? /```|~~~/g : /```/g;
  let offset = 0;
  while (mayBeFence.test(markdown)) {
    const start = lineStartAt(markdown, mayBeFence.lastIndex - 1);
    const [, prefix = "", fence] = FENCE.exec(lineAt(markdown, start)) ?? [];
    mayBeFence.lastIndex = nextLineAt(markdown, start);
    if (!fence) continue;
    stretches.push({ prose: markdown.slice(offset, start), offset });
    offset = mayBeFence.lastIndex = endOfCode(markdown, mayBeFence.lastIndex, indentOf(prefix), fence);
  }
  return [...stretches, { prose: markdown.slice(offset), offset }];
}

function endOfCode(markdown: string, start: number, indent: string, fence: string): number {
  const closingFence = indent + fence;
  for (let at = start; at < markdown.length; ) {
    const next = nextLineAt(markdown, at);
    const line = markdown.slice(at, next);
    if (isOutside(line, indent)) return at;
    if (closesCode(line, closingFence)) return next;
    at = next;
  }
  return markdown.length;
}

export function isHeadingLine(line: string): boolean {
  return HEADING.test(line);
}

export function lineStartAt(markdown: string, at: number): number {
  return at === 0 ? 0 : markdown.lastIndexOf("\n", at - 1) + 1;
}

/** Where the line after the one at `at` starts, or else where the Markdown ends. */
export function nextLineAt(markdown: string, at: number): number {
  return markdown.indexOf("\n", at) + 1 || markdown.length;
}

/** From `start` to the end of its line, without the line break. */
export function lineAt(markdown: string, start: number): string {
  const end = markdown.indexOf("\n", start);
  return end < 0
    ? markdown.slice(start)
    : markdown.slice(start, end > start && markdown[end - 1] === "\r" ? end - 1 : end);
}

function endsText(line: string): boolean {
  return isBlank(line) || HEADING.test(line) || FENCE.test(line);
}

function isBlank(line = ""): boolean {
  return line.trim() === "";
}
