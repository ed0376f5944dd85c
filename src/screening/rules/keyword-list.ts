import { commonestPhrase, describe } from "./repetition.ts";
import { tradeTermsIn } from "./trades.ts";
import { wordsOf } from "./words.ts";

const SEPARATOR = /[,;|·•，、；،]/;
const SENTENCE_END = /[.!?](\s|$)|[。！？।؟]/g;
const LONGEST_ITEM = 5;
const FEWEST_REPEATS = 4;
const SHARE_OF_A_LIST = 0.2;
const SHARE_OF_PROSE = 0.3;

/** Signatures, formulas and unfilled templates repeat names, and are not always marked up as code. */
export function readsAsCode(text: string, wordCount: number): boolean {
  return (text.match(/[{}=*_]/g)?.length ?? 0) * 4 > wordCount;
}

/** The items of a text that is nothing but a list of short phrases. */
export function itemsOf(text: string, wordCount: number): string[] {
  const items = text.split(SEPARATOR).filter((item) => item.trim() !== "");
  const sentences = text.match(SENTENCE_END)?.length ?? 0;
  return wordCount <= items.length * LONGEST_ITEM && sentences <= 1 + items.length / 10 ? items : [];
}

/**
 * Says why a text that is out of sight reads as keywords and not as something to be read, or null.
 * Where it may be a menu or a table, whose items honestly resemble each other, it is judged `by line`.
 */
export function keywordsIn(text: string, how: "by line" | "whole"): string | null {
  const lines = text
    .split("\n")
    .map((line) => ({ line, words: wordsOf(line) }))
    .filter(({ line, words }) => !readsAsCode(line, words.length));
  const all = lines.flatMap(({ words }) => words);
  const { terms } = tradeTermsIn(text);
  if (terms.length >= 2 && terms.length * 12 >= all.length) return `with the terms ${terms.slice(0, 3).join(", ")}`;
  for (const { line, words } of lines) {
    const repeated = commonestPhrase(words, FEWEST_REPEATS);
    if (!repeated) continue;
    const isList = itemsOf(line, words.length).length >= 5 || !line.match(SENTENCE_END);
    if (repeated.share >= (isList ? SHARE_OF_A_LIST : SHARE_OF_PROSE)) return `with ${describe(repeated)}`;
  }
  const isData = all.filter((word) => /\d/.test(word)).length * 2 >= lines.length;
  const repeated = how === "whole" && !isData ? commonestPhrase(all, FEWEST_REPEATS + 1) : null;
  return repeated && repeated.share >= SHARE_OF_PROSE ? `with ${describe(repeated)}` : null;
}
