import type { Page } from "../core/records.ts";
import { jsonLine, plainLines } from "./terminal.ts";

export interface Format {
  header: string;
  write(page: Page): string;
}

const CSV_COLUMNS = [
  "url",
  "title",
  "description",
  "language",
  "fetchedAt",
  "changedAt",
  "hash",
  "importance",
  "text",
] as const;

export const FORMATS = {
  jsonl: { header: "", write: (page) => `${jsonLine(page)}\n` },
  markdown: { header: "", write: markdownDocument },
  csv: {
    header: `${CSV_COLUMNS.join(",")}\r\n`,
    write: (page) => `${CSV_COLUMNS.map((column) => csvCell(page[column])).join(",")}\r\n`,
  },
} satisfies Record<string, Format>;

/** With front matter. JSON's strings are YAML too. */
function markdownDocument({ url, title, description, language, fetchedAt, changedAt, markdown }: Page): string {
  const fields = Object.entries({ url, title, description, language, fetchedAt, changedAt });
  return `---\n${fields.map(([name, value]) => `${name}: ${jsonLine(value)}\n`).join("")}---\n\n${plainLines(markdown)}\n\n`;
}

/** A spreadsheet runs a cell that starts like a formula, even in quotes, unless an apostrophe comes first. */
function csvCell(value: string | number | null): string {
  if (typeof value !== "string") return String(value ?? "");
  const text = plainLines(value).replace(/^(?=\s*[=+\-@＝＋－＠]|[\t\n])/, "'");
  return `"${text.replaceAll('"', '""')}"`;
}
