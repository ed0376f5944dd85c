import type { Element } from "../tree/tree.ts";
import { isAgeInCell } from "./ages.ts";
import type { WrittenLine } from "./inline-writer.ts";

/** `colspan` and `rowspan` are honoured only in this many columns, or a table could grow with the square of the input. */
const MAX_SPANNED_COLUMNS = 32;

/** Gathers the cells of a table of data. It puts empty cells where others span, so each value stays under its heading. */
export class TableWriter {
  readonly element: Element;
  /** The Markdown of each cell, in the rows that have any. */
  readonly rows: string[][] = [];
  /** For each column, its heading, and the first row that no cell from above covers. */
  private readonly headings: string[] = [];
  private readonly freeFromRow: number[] = [];
  private rowNumber = 0;
  private row = emptyRow();

  constructor(element: Element) {
    this.element = element;
  }

  /** `line.stable` has had its noise removed, apart from ages, which only the table can recognise. */
  addCell(cell: Element, { text, markdown, stable }: WrittenLine): void {
    const { row, rowNumber } = this;
    while ((this.freeFromRow.at(row.markdown.length) ?? 0) > rowNumber) row.markdown.push("");
    const column = row.markdown.length;
    const end = Math.min(column + spanOf(cell, "colspan"), MAX_SPANNED_COLUMNS);
    row.markdown.push(markdown);
    while (row.markdown.length < end) row.markdown.push("");
    const freeFrom = rowNumber + spanOf(cell, "rowspan");
    for (let covered = column; covered < end; covered++) this.freeFromRow[covered] = freeFrom;

    const isHeading = cell.tag.name === "th";
    const isAge = !isHeading && isAgeInCell(text, this.headings.at(column) ?? "", row.heading);
    if (isHeading || this.rows.length === 0) this.headings[column] = text;
    if (isHeading && column === 0) row.heading = text;
    row.text.push(text);
    row.stable.push(isAge ? "" : stable);
  }

  /** Returns the row as a line of text, and as one of stable text. */
  endRow(): { text: string; stable: string } {
    const { markdown, text, stable } = this.row;
    if (markdown.some((cell) => cell !== "")) this.rows.push(markdown);
    this.row = emptyRow();
    this.rowNumber++;
    return { text: text.join("\t").trim(), stable: stable.join("\t").trimEnd() };
  }
}

function emptyRow(): { markdown: string[]; text: string[]; stable: string[]; heading: string } {
  return { markdown: [], text: [], stable: [], heading: "" };
}

function spanOf(cell: Element, name: "colspan" | "rowspan"): number {
  const value = cell.attribute(name);
  return value !== null && /^\d{1,6}$/.test(value) ? Number(value) : 1;
}
