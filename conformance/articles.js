import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { extractPage } from "../build/parse/html/extract-page.js";

const SHINGLE_WORDS = 4;
export const TARGET_F1 = 0.96;
export const CONTENT_TYPE = "text/html; charset=utf-8";

/**
 * Scores main content as Zyte's article extraction benchmark does. The rules are tuned on the
 * even-numbered cases, counting from 0, so the odd-numbered ones show how they carry over.
 */
export async function score(corpusDir) {
  const pages = (await loadArticles(corpusDir)).map(({ bytes, url, expected }) => {
    const page = extractPage(bytes, { url, contentType: CONTENT_TYPE });
    return { ...page, ...compare(page.text, expected) };
  });
  const half = (parity) => summarise(pages.filter((_, number) => number % 2 === parity));
  const all = summarise(pages);
  return [
    { name: "articles: F1", value: all.f1, target: TARGET_F1 },
    { name: "articles: precision", value: all.precision, target: null },
    { name: "articles: recall", value: all.recall, target: null },
    { name: "articles: F1, tuning half", value: half(0).f1, target: null },
    { name: "articles: F1, held-out half", value: half(1).f1, target: null },
    // The benchmark has no right answers for these.
    ...["author", "publishedAt", "modifiedAt"].map((field) => ({
      name: `articles: ${field} found`,
      passed: pages.filter((page) => page[field] !== null).length,
      total: pages.length,
      target: null,
    })),
  ];
}

export async function loadArticles(corpusDir) {
  const folder = join(corpusDir, "articles");
  const articles = [];
  for (const line of (await readFile(join(folder, "cases.jsonl"), "utf8")).trim().split("\n")) {
    const { file, url, text: expected } = JSON.parse(line);
    articles.push({ bytes: gunzipSync(await readFile(join(folder, file))), url, expected });
  }
  return articles;
}

/** Precision and recall for one page. Each is NaN where there is nothing to divide by. */
export function compare(extracted, expected) {
  const found = shingles(extracted);
  const wanted = shingles(expected);
  const overlap = sum([...found].map(([shingle, count]) => Math.min(count, wanted.get(shingle) ?? 0)));
  return { precision: overlap / sum([...found.values()]), recall: overlap / sum([...wanted.values()]) };
}

function shingles(text) {
  const words = text.match(/[\p{L}\p{N}_]+/gu) ?? [];
  const starts = words.length === 0 ? 0 : Math.max(1, words.length - SHINGLE_WORDS + 1);
  const counts = new Map();
  for (let start = 0; start < starts; start++) {
    const shingle = words.slice(start, start + SHINGLE_WORDS).join(" ");
    counts.set(shingle, (counts.get(shingle) ?? 0) + 1);
  }
  return counts;
}

export function summarise(pages) {
  const precision = mean(pages.map((page) => page.precision));
  const recall = mean(pages.map((page) => page.recall));
  return { precision, recall, f1: (2 * precision * recall) / (precision + recall) };
}

function mean(values) {
  const defined = values.filter((value) => !Number.isNaN(value));
  return sum(defined) / defined.length;
}

function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}
