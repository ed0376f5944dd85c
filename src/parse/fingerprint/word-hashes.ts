import { putText, withWasm } from "../html/wasm.ts";
import { LINE_END, WORD_HASH } from "./word-format.ts";

const WORD = /[a-z\d\u00C0-\u1FFF\u3040-\uFFFF]+/g;

/** A text's words, in lower case, as word-format.ts describes them. Making a string for each would cost far more. */
export function hashWords(text: string): Int32Array {
  return withWasm((wasm) => {
    putText(wasm, `${text.toLowerCase()}\n`);
    const count = wasm.hashWords();
    return new Int32Array(wasm.memory.buffer, wasm.wordHashes.value, count).slice();
  });
}

/** The same words as `hashWords` finds, spelt out. */
export function wordsIn(text: string): string[] {
  return text.toLowerCase().match(WORD) ?? [];
}

/** The set of a short text's words, looked up by hash. */
export class WordSet {
  private readonly hashes = new Set<number>();
  /** A bit for each value of a hash's low nine bits. It rules out most other words without a lookup in the set. */
  private readonly filter = new Int32Array(16);

  constructor(text: string) {
    for (const word of hashWords(text)) {
      if (word === LINE_END) continue;
      const hash = word & WORD_HASH;
      this.hashes.add(hash);
      (this.filter[(hash >> 5) & 15] as number) |= 1 << hash;
    }
  }

  has(hash: number): boolean {
    return ((this.filter[(hash >> 5) & 15] as number) & (1 << hash)) !== 0 && this.hashes.has(hash);
  }
}
