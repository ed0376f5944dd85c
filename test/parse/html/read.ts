import { type ExtractOptions, extractPage } from "../../../src/parse/html/extract-page.ts";

export const PAGE_URL = "https://site.example/docs/page.html";

export function read(html: string, options: Partial<ExtractOptions> = {}) {
  return extractPage(Buffer.from(html), { url: PAGE_URL, contentType: "text/html; charset=utf-8", ...options });
}

/** A distinct paragraph, long enough to count as prose. */
export function paragraph(subject: string): string {
  return `The ${subject} was measured at the weir each morning, and the figures were written in the station's log, where anyone in the valley could ask to see them.`;
}

export function paragraphs(...subjects: string[]): string {
  return subjects.map((subject) => `<p>${paragraph(subject)}</p>`).join("");
}
