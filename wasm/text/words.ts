// Hashes the words of a text in lower case, for src/parse/fingerprint/word-hashes.ts.
import { HAS_DIGIT, LINE_END, STARTS_WITH_DIGIT, WORD_HASH } from "../../src/parse/fingerprint/word-format";
import { addToHash, text, textEnd, wordHashes } from "./input";

const NEWLINE = 0x0a;
const FIRST_ACCENTED = 0xc0;
/** What each character adds to a word's marks if it comes first. A letter has 1, which is no mark, and a separator 0. */
const MARKS = memory.data(4 * FIRST_ACCENTED, 4);
for (let digit = 0x30; digit <= 0x39; digit++) store<i32>(MARKS + 4 * digit, HAS_DIGIT | STARTS_WITH_DIGIT | 1);
for (let letter = 0x61; letter <= 0x7a; letter++) store<i32>(MARKS + 4 * letter, 1);

/** The text must end with a line break. Returns the number of values written, which is at most one for each character. */
export function hashWords(): i32 {
  const end = textEnd;
  let out = wordHashes;
  let hash = 0;
  let marks = 0;
  let wasInWord = 0;
  for (let at = text; at < end; at += 2) {
    const code = i32(load<u16>(at));
    const kind = code < FIRST_ACCENTED ? load<i32>(4 * code, MARKS) : i32(code < 0x2000 || code > 0x303f);
    // All ones within a word. A branch would be slow, since the processor cannot predict where a word ends.
    const inWord = -(kind & 1);
    store<i32>(out, (hash & WORD_HASH) | (marks & ~WORD_HASH));
    out += 4 & wasInWord & ~inWord;
    hash = addToHash(hash, code) & inWord;
    marks = (marks | (kind & (HAS_DIGIT | ~wasInWord))) & inWord;
    wasInWord = inWord;
    if (code === NEWLINE) {
      store<i32>(out, LINE_END);
      out += 4;
    }
  }
  return i32((out - wordHashes) / 4);
}
