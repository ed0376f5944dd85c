import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { extractPage } from "../build/parse/html/extract-page.js";

/** Scores html5lib's encoding cases. The HTML Standard requires only those within the prescan. */
export async function score(corpusDir) {
  const lines = await readFile(join(corpusDir, "html-encoding", "cases.jsonl"), "utf8");
  const cases = lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const within = cases.filter((testCase) => !testCase.beyond_prescan);
  const beyond = cases.filter((testCase) => testCase.beyond_prescan);
  return [row("encoding: prescan", within, 1), row("encoding: beyond the prescan", beyond, null)];
}

function row(name, cases, target) {
  const failures = cases.flatMap(({ id, html_base64, encoding: expected }) => {
    const { encoding } = extractPage(Buffer.from(html_base64, "base64"), { url: "https://site.example/" });
    return encoding.toLowerCase() === expected.toLowerCase() ? [] : [`${id}: ${encoding}, expected ${expected}`];
  });
  return { name, passed: cases.length - failures.length, total: cases.length, target, failures };
}
