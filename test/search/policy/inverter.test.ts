// The index is built in WebAssembly, and queries are split in TypeScript. They must agree on every text.
import fc from "fast-check";
import { expect, test } from "vitest";
import { VarintReader } from "../../../src/core/varints.ts";
import { markedTermOf } from "../../../src/search/policy/identifiers.ts";
import { entriesIn } from "../../../src/search/policy/index/blocks.ts";
import { languageNumber } from "../../../src/search/policy/index/document-table.ts";
import { isStemKey, stemKey } from "../../../src/search/policy/index/keys.ts";
import { decodePostings } from "../../../src/search/policy/index/postings.ts";
import { decodeForms } from "../../../src/search/policy/index/word-forms.ts";
import { GAP, termsOfWord } from "../../../src/search/policy/terms.ts";
import { WordCursor } from "../../../src/search/policy/words.ts";
import { acquireInverter } from "../../../src/search/store/index/inverters.ts";
import { awkwardText } from "./arbitraries.ts";

const PIECES = [
  ..."- -- . _ : $ @ \\ + ++ # / ` [ { a Z 0 9 Eight888 ² m µ é ’ 東 𠮷 﨎 ａ \u0301".split(" "),
  ...[" ", "        ", "w".repeat(62), "W".repeat(127), "é".repeat(64)],
];
const identifiers = fc.array(fc.constantFrom(...PIECES), { maxLength: 30, size: "max" }).map((list) => list.join(""));

/** Each as "document position key". */
function occurrencesByCursor(text, document) {
  const found = [];
  // The empty title takes a position.
  let position = 1;
  for (const words = new WordCursor(text); words.next(); ) {
    if (words.followsGap) found.push(`${document} ${position++} ${GAP}`);
    const marked = markedTermOf(text, words);
    if (marked !== null) found.push(`${document} ${position} ${marked}`);
    for (const term of termsOfWord(words.word)) found.push(`${document} ${position++} ${term}`);
  }
  return found;
}

function occurrencesIn([key, postings]) {
  const found = [];
  const { length, documents, counts } = decodePostings(postings);
  const gaps = new VarintReader(postings.positions);
  for (let at = 0; at < length; at++)
    for (let left = counts[at], position = 0; left > 0; left--) {
      position += gaps.read();
      found.push(`${documents[at]} ${position} ${key}`);
    }
  return found;
}

function invert(inverter, texts, languages = []) {
  for (const [at, text] of texts.entries()) {
    inverter.addTexts("", [], [text]);
    inverter.endDocument(languageNumber(languages[at] ?? "en"));
  }
  return inverter.finish().flatMap((block) => [...entriesIn(block)]);
}

function expectAgreement(inverter, texts) {
  const entries = invert(inverter, texts);
  const keys = entries.map(([key]) => key);
  expect(keys).toEqual([...new Set(keys)].sort());
  const occurrences = entries.filter(([key]) => !isStemKey(key)).flatMap(occurrencesIn);
  expect(occurrences.sort()).toEqual(texts.flatMap(occurrencesByCursor).sort());
}

test("segment after segment, the index has the terms and marks that a query would find, in sorted keys", () => {
  const inverter = acquireInverter("pages");
  const text = fc.oneof(awkwardText, identifiers).map((it) => it.toWellFormed());
  const agrees = fc.property(fc.array(text, { maxLength: 8 }), (texts) => expectAgreement(inverter, texts));
  fc.assert(agrees, { seed: 1, numRuns: 600 });
});

test("it holds while the memory and the table of words grow, and for words that lie far apart", () => {
  const words = Array.from({ length: 20_000 }, (_, n) => `${n.toString(36)}${n % 10 === 0 ? "é" : ""}`).join(" ");
  expectAgreement(acquireInverter("pages"), [`${words} ${words}`, "last"]);
});

test("each segment lists a word under its stem once for each language", () => {
  const inverter = acquireInverter("pages");
  const stemsOf = (texts, languages) =>
    invert(inverter, texts, languages).flatMap(([key, forms]) => (isStemKey(key) ? [[key, decodeForms(forms)]] : []));
  expect(stemsOf(["Hands handing hand", "hands", "hands"], ["en", "de", "en"])).toEqual([
    [stemKey("hand"), ["en hands", "en handing", "de hands"]],
  ]);
  expect(stemsOf(["hands"], ["de"])).toEqual([[stemKey("hand"), ["de hands"]]]);
});
