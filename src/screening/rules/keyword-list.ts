import { commonestPhrase, describe } from "./repetition.ts";
import { tradeTermsIn } from "./trades.ts";
import { wordsOf } from "./words.ts";

const SEPARATOR = /[,;|·•，、；،]/;
const SENTENCE_END = /[.!?](\s|$)|[。！？।؟]/g;
const LONGEST_ITEM = 5;

/** The items of a text that is nothing but a list of short phrases. */
export function itemsOf(text: string, wordCount: number): string[] {
  const items = text.split(SEPARATOR).filter((item) => item.trim() !== "");
  const sentences = text.match(SENTENCE_END)?.length ?? 0;
  return wordCount <= items.length * LONGEST_ITEM && sentences <= 1 + items.length / 10 ? items : [];
}

/** Says why a text that is out of sight reads as keywords and not as something to be read, or null. */
export function keywordsIn(text: string): string | null {
  const words = wordsOf(text);
  const { terms } = tradeTermsIn(text);
  if (terms.length >= 2 && terms.length * 25 >= words.length) return `with the terms ${terms.slice(0, 3).join(", ")}`;
  for (const line of text.split("\n").slice(0, 200)) {
    const own = wordsOf(line);
    const repeated = commonestPhrase(own, 4);
    if (!repeated) continue;
    const isList = itemsOf(line, own.length).length >= 5 || !line.slice(0, -1).match(SENTENCE_END);
    if (repeated.share >= (isList ? 0.18 : 0.3)) return `with ${describe(repeated)}`;
  }
  return null;
}
