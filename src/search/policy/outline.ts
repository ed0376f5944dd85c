// The parts of a page's Markdown that say more than its plain text does: its headings, defined terms and links.

import { isHeadingLine, lineAt, lineStartAt, nextLineAt, proseOf } from "../../parse/chunks/markdown-blocks.ts";
import { inlineText } from "../../parse/chunks/plain-text.ts";
import type { SectionMarks } from "../../parse/chunks/section-marks.ts";

/** A heading, or the term of a definition. */
export interface Heading {
  /** Its inline Markdown. */
  content: string;
  /** Where it starts in the Markdown. */
  offset: number;
}

export interface TextLink {
  url: string;
  text: string;
  /** Whether its line is mostly links, as in a menu or a table of contents. */
  isListed: boolean;
}

const LINK_SIGN = "](http";
const LINK = /(?<![!\\])\[((?:\\.|[^[\]\\]){1,300})\]\((https?:(?:[^\s()]|\([^\s()]{0,100}\)){1,4096})/g;
const INLINE_MARKS = /[`*]+|\\(?=[\W_])|\]\((?:[^\s()]|\([^\s()]*\))*\)|<\/?(?:su[bp]|del|ins|em|strong|code)>/g;
const LETTER = /\p{L}/gu;
const HEADING_MARKS = /^#+ +/;
/** A list's bullets and numbers, and the marks of a quotation. */
const LINE_MARKS = /^(?:[ >]|[-*+] |\d{1,9}[.)] ){0,200}/;
const MAX_HEADING_LENGTH = 1000;
/** A line with fewer letters than this outside each of its links is no sentence. */
const MIN_LETTERS_BESIDE_A_LINK = 4;

/** It searches for the few lines that matter, and does not look at the others. */
export function outlineOf(
  markdown: string,
  { entries, anchors }: SectionMarks,
): { headings: Heading[]; links: TextLink[] } {
  const headings: Heading[] = [];
  const links: TextLink[] = [];
  const termOffsets = entries.toSorted((a, b) => b - a);
  const anchorOffsets = new Set<number>();
  if (entries.length > 0) for (const [offset, fragment] of anchors) if (fragment !== null) anchorOffsets.add(offset);
  for (const { prose, offset } of proseOf(markdown)) {
    addHeadings(prose, offset, headings);
    for (let termsEnd = 0; (termOffsets.at(-1) ?? Infinity) < offset + prose.length; ) {
      const start = (termOffsets.pop() as number) - offset;
      if (start >= termsEnd && lineStartAt(prose, start) === start)
        termsEnd = addTerms(prose, start, offset, anchorOffsets, headings);
    }
    for (let at = prose.indexOf(LINK_SIGN); at >= 0; at = prose.indexOf(LINK_SIGN, nextLineAt(prose, at)))
      addLinks(lineAt(prose, lineStartAt(prose, at)), links);
  }
  return { headings: headings.sort((a, b) => a.offset - b.offset), links };
}

function addHeadings(prose: string, offset: number, headings: Heading[]): void {
  for (let at = prose.indexOf("#"); at >= 0; at = prose.indexOf("#", nextLineAt(prose, at))) {
    if (at > 0 && prose[at - 1] !== "\n") continue;
    const line = lineAt(prose, at);
    if (line.length <= MAX_HEADING_LENGTH && isHeadingLine(line))
      headings.push({ content: line.replace(HEADING_MARKS, ""), offset: offset + at });
  }
}

/** Adds the terms of one definition, which are joined by line breaks. Returns where they end. */
function addTerms(prose: string, start: number, offset: number, anchored: Set<number>, headings: Heading[]): number {
  for (let at = start; ; at = nextLineAt(prose, at)) {
    const line = lineAt(prose, at);
    if (line.trim() === "" || isHeadingLine(line)) return at;
    if (line.length <= MAX_HEADING_LENGTH) {
      const content = line.replace(LINE_MARKS, "");
      // A table of contents is often written as a list of terms.
      if (anchored.has(offset + at) || !isOnlyLinks(content)) headings.push({ content, offset: offset + at });
    }
    if (!line.endsWith("  ")) return nextLineAt(prose, at);
  }
}

/** As it stands in the page's text. */
export function textOfHeading({ content }: Heading): string {
  return inlineText(content).trim();
}

/** It has the words of `textOfHeading`, though not all its punctuation, and is several times quicker. */
export function wordsOfHeading({ content }: Heading): string {
  return content.replace(INLINE_MARKS, "");
}

/** A heading without the parameters of a signature: `open(file, mode)` is about "open", and not about "mode". */
export function subjectOf(text: string): string {
  return text.replace(/(?<=\w)\(.*\)/, " ");
}

function isOnlyLinks(line: string): boolean {
  return line.includes(LINK_SIGN) && !hasLetters(line.replace(LINK, ""), 1);
}

function addLinks(line: string, links: TextLink[]): void {
  const first = links.length;
  let [rest, end] = ["", 0];
  for (let match = LINK.exec(line); match; match = LINK.exec(line)) {
    const text = match[1] as string;
    links.push({
      url: match[2] as string,
      text: text.includes("\\") ? text.replaceAll("\\", "") : text,
      isListed: false,
    });
    rest += line.slice(end, match.index);
    end = LINK.lastIndex;
  }
  if (hasLetters(rest + line.slice(end), MIN_LETTERS_BESIDE_A_LINK * (links.length - first))) return;
  for (let at = first; at < links.length; at++) (links[at] as TextLink).isListed = true;
}

function hasLetters(text: string, count: number): boolean {
  let found = 0;
  for (LETTER.lastIndex = 0; found < count && LETTER.test(text); ) found++;
  return found === count;
}
