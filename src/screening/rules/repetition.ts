import { spell } from "./words.ts";

const LONGEST_PHRASE = 4;
/** No article, preposition or name of a type takes up this much of a text. */
const MORE_THAN_GRAMMAR = { count: 15, share: 0.4 };

export interface Repetition {
  phrase: string[];
  count: number;
  /** The share of the words that it takes up. */
  share: number;
  among: number;
}

/** Short words and numbers are frequent in any text. Length tells them apart with no list for each language. */
export function isWeighty(word: string): boolean {
  if (word.length >= 4 && word < "\u0080") return !/\d/.test(word);
  if (/^[\p{sc=Hira}]+$|\d/u.test(word)) return false;
  return word.length >= (/[\p{sc=Han}\p{sc=Hang}]/u.test(word) ? 2 : 4);
}

/** The phrase that takes up most of the words, among those that come at least `fewest` times. */
export function commonestPhrase(words: string[], fewest: number): Repetition | null {
  if (words.length < fewest) return null;
  let best: Repetition | null = null;
  let starts = words.map((_, at) => at);
  for (let length = 1; length <= LONGEST_PHRASE; length++) {
    const places = new Map<string, number[]>();
    for (const at of starts) {
      if (at + length > words.length) break;
      const key = length === 1 ? (words[at] as string) : words.slice(at, at + length).join(" ");
      const list = places.get(key);
      if (list) list.push(at);
      else places.set(key, [at]);
    }
    const frequent = [...places].filter(([, list]) => list.length >= fewest);
    for (const [key, list] of frequent) {
      const phrase = key.split(" ");
      // "spam spam" is no phrase, and its places overlap.
      if (new Set(phrase).size < length) continue;
      const share = (list.length * length) / words.length;
      if (
        !phrase.some(isWeighty) &&
        !(
          length === 1 &&
          share >= MORE_THAN_GRAMMAR.share &&
          list.length >= MORE_THAN_GRAMMAR.count &&
          /^\p{L}{3}$/u.test(key)
        )
      )
        continue;
      if (share > (best?.share ?? 0)) best = { phrase, count: list.length, share, among: words.length };
    }
    starts = frequent.flatMap(([, list]) => list).sort((a, b) => a - b);
  }
  return best;
}

export function describe({ phrase, count, among }: Repetition): string {
  return `"${spell(phrase).slice(0, 60)}" ${count} times in ${among} words`;
}
