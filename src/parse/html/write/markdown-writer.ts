import { noMarks } from "../../chunks/section-marks.ts";
import { ExpansionLimit } from "../../limits.ts";
import type { WrittenLine } from "./inline-writer.ts";
import { safeTex } from "./math/tex.ts";
import { fenceFor } from "./spans.ts";

/** Deeper lists and quotations are written at this depth, or indentation would grow with the square of the input. */
const MAX_INDENT_DEPTH = 12;
const BLOCK_SYNTAX = /^(?:[#>+=-]|:(?=[ -]|$)|\d{1,9}[.)](?= |$))/;
const MAY_START_BLOCK = /^[#>+=:\d-]/;
const QUOTE = "> ";

/** An open list item, quotation or footnote. */
interface Container {
  /** The prefix of the first line, such as "- ". Null once that line is written. */
  marker: string | null;
  /** The prefix of the later lines. */
  indent: string;
}

/** Lays out blocks of Markdown within lists and quotations, and marks its sections for chunking. */
export class MarkdownWriter {
  output = "";
  readonly marks = noMarks();
  /** The fragment that leads to what is written next. */
  anchor: string | null = null;
  /** How many definitions lie around the next term. */
  termDepth = 0;

  private readonly containers: Container[] = [];
  private readonly expansion = new ExpansionLimit("lists and quotations");
  private depth = 0;
  private previous: "item" | "broken-line" | "term" | "definition" | "other" = "other";
  /** How many containers were open for the last block. */
  private previousDepth = 0;
  private markedAnchor: string | null = null;
  /** What the last block introduces, and so must stay with. */
  private introduces: "nothing" | "text" | "anything" = "nothing";

  get isInContainer(): boolean {
    return this.depth > 0;
  }

  openQuote(): void {
    this.open(QUOTE, QUOTE);
  }

  /** `box` is the tick box of a task, if it is one. */
  openItem(marker: string, box = ""): void {
    this.open(marker + box, " ".repeat(marker.length));
  }

  openNote(label: string): void {
    this.open(`[^${label}]: `, "    ");
  }

  closeContainer(): void {
    if (this.depth-- <= MAX_INDENT_DEPTH) this.containers.pop();
    if (this.previous !== "item") this.previous = "other";
  }

  /** Keeps the last block with the next. A heading starts a new subject, unless the block is the label of a panel. */
  keepWithNext({ evenHeading = false } = {}): void {
    this.introduces = evenHeading ? "anything" : "text";
  }

  /** `broken` means that a `<br>` ended the line, so the next one belongs to the same paragraph. */
  paragraph(line: WrittenLine, broken: boolean): void {
    if (line.formula) {
      const tex = safeTex(line.formula.tex);
      this.block("$$");
      this.nextLine(/^[\\a-z{(]/i.test(tex) ? tex : `{}${tex}`);
      this.nextLine("$$");
      return;
    }
    this.block(withoutBlockSyntax(line), this.previous === "broken-line" ? "  \n" : null);
    if (broken) this.previous = "broken-line";
  }

  endParagraph(): void {
    if (this.previous === "broken-line") this.previous = "other";
  }

  term(line: WrittenLine): void {
    const isFirst = this.previous !== "term";
    const offset = this.block(withoutBlockSyntax(line), isFirst ? null : "  \n");
    if (isFirst) this.marks.entries.push(offset);
    if (isFirst && this.termDepth > 0) {
      this.marks.nested ??= [];
      this.marks.nested.push([offset, this.termDepth]);
    }
    this.previous = "term";
    this.keepWithNext();
  }

  /**
   * The first paragraph of a definition goes under its term, after a colon. The rest is not indented, since CommonMark
   * knows no definition lists and would take that for code.
   */
  definition(line: WrittenLine, broken: boolean): void {
    if (line.formula || (this.previous !== "term" && this.previous !== "definition")) {
      this.paragraph(line, broken);
      return;
    }
    this.block(`: ${withoutBlockSyntax(line)}`, "\n");
    this.previous = broken ? "broken-line" : "definition";
  }

  heading(level: number, markdown: string): void {
    if (this.introduces === "text") this.introduces = "nothing";
    const words = markdown.endsWith("#") ? markdown.replace(/(^| )(#+)$/, "$1\\$2") : markdown;
    this.block(`${"#".repeat(level)} ${words}`);
    // Any other heading starts a chunk, so it needs no mark.
    if (this.depth > 0) this.keepWithNext();
  }

  code(code: string, language: string): void {
    const fence = fenceFor(code, 3);
    this.block(fence + language);
    if (this.depth === 0) this.nextLine(code);
    else for (const line of code.split("\n")) this.nextLine(line);
    this.nextLine(fence);
  }

  /** Markdown has no table without a header, so the first row serves as one. */
  table(rows: string[][]): void {
    const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
    const header = rows[0] ?? [];
    this.block(`| ${header.join(" | ")} |${"  |".repeat(width - header.length)}`);
    this.nextLine(`|${" --- |".repeat(width)}`);
    for (const row of rows.slice(1)) this.nextLine(`| ${row.join(" | ")} |`);
  }

  private open(marker: string, indent: string): void {
    if (++this.depth <= MAX_INDENT_DEPTH) this.containers.push({ marker, indent });
    if (this.previous !== "item") this.previous = "other";
  }

  /** Writes a block's first line, and returns its offset. `continuation` is the break to use if it continues a paragraph. */
  private block(line: string, continuation: string | null = null): number {
    const item = this.depth === 0 ? undefined : this.containers.find(isUnwrittenItem);
    if (continuation !== null) this.output += continuation;
    else if (item && this.previous === "item" && this.mayFollowAtOnce(item)) this.output += "\n";
    else if (this.output !== "") this.output += this.depth === 0 ? "\n\n" : `\n${this.blankLine()}\n`;

    const offset = this.output.length;
    this.mark(offset);
    this.output += this.prefix() + line;
    this.previous = item ? "item" : "other";
    this.previousDepth = this.containers.length;
    return offset;
  }

  private nextLine(line: string): void {
    this.output += `\n${this.prefix()}${line}`;
  }

  /** A nested list that starts at a number other than 1 would be read as more of the paragraph above it. */
  private mayFollowAtOnce(item: Container): boolean {
    return this.containers.indexOf(item) < this.previousDepth || !/^(?!1\.)\d/.test(item.marker ?? "");
  }

  private mark(offset: number): void {
    if (this.anchor !== this.markedAnchor) this.marks.anchors.push([offset, this.anchor]);
    if (this.introduces !== "nothing") this.marks.joins.push(offset);
    this.markedAnchor = this.anchor;
    this.introduces = "nothing";
  }

  private blankLine(): string {
    let line = "";
    for (const { marker, indent } of this.containers) if (marker === null) line += indent;
    return line.trimEnd();
  }

  private prefix(): string {
    if (this.depth === 0) return "";
    let prefix = "";
    for (const container of this.containers) {
      prefix += container.marker ?? container.indent;
      container.marker = null;
    }
    return this.expansion.add(prefix);
  }
}

function isUnwrittenItem({ marker }: Container): boolean {
  return marker !== null && marker !== QUOTE;
}

function withoutBlockSyntax({ text, markdown }: WrittenLine): string {
  // Tests the text and not the Markdown, which V8 would have to flatten now and copy again at the end.
  if (!MAY_START_BLOCK.test(text)) return markdown;
  return markdown.replace(BLOCK_SYNTAX, (syntax) => `${syntax.slice(0, -1)}\\${syntax.slice(-1)}`);
}
