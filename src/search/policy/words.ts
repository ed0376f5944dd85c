// Finds the words of a text, before any folding, so that their offsets are those of the original. In scripts that do
// not mark where words end, each character with its marks counts as a word.

import {
  ABBREVIATION,
  ARABIC_LETTER,
  continuesWord,
  HALF_SPACE,
  LETTER,
  MARK,
  RAISED_DIGIT,
  SEPARATOR,
  startsWord,
  UNCLASSIFIED,
  UNSPACED_LETTER,
  ZERO_WIDTH_SPACE,
} from "./word-kinds.ts";

const UNSPACED_SCRIPT =
  /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}ーｰ〆]/u;
/**
 * Unicode calls these letters, but they act as marks: tatweel, Thai and Lao "am", Hangul vowels and finals,
 * half-width voicing.
 */
const MARK_LIKE_LETTER = /[\u0640\u0e33\u0eb3\u1160-\u11ff\uff9e\uff9f]/;

/** A cache by code point. Testing Unicode properties every time is several times slower. */
const kinds = new Uint8Array(0x110000);

function classify(character: string): number {
  if (character === "\u200c") return HALF_SPACE;
  if (character === "\u200b") return ZERO_WIDTH_SPACE;
  if (character === "ʼ") return SEPARATOR;
  if (/[\p{M}\p{Default_Ignorable_Code_Point}]/u.test(character) || MARK_LIKE_LETTER.test(character)) return MARK;
  if (/[⁰¹²³⁴-⁹]/.test(character)) return RAISED_DIGIT;
  if (/\p{Nd}/u.test(character)) return LETTER;
  if (!/[\p{L}\p{N}]/u.test(character.normalize("NFKC"))) return SEPARATOR;
  if (UNSPACED_SCRIPT.test(character)) return UNSPACED_LETTER;
  if (!/[\p{L}\p{N}]/u.test(character)) return ABBREVIATION;
  return /\p{sc=Arab}/u.test(character) ? ARABIC_LETTER : LETTER;
}

export function kindOf(codePoint: number): number {
  const known = kinds[codePoint] ?? SEPARATOR;
  if (known !== UNCLASSIFIED) return known;
  const kind = classify(String.fromCodePoint(codePoint));
  kinds[codePoint] = kind;
  return kind;
}

/** People type m² as "m2", so a unit keeps its power. */
export function isUnit(word: string): boolean {
  return /^\d*[a-zµ]{1,2}$/i.test(word);
}

/** A cursor over the words of a text. It allocates nothing, because it runs over every crawled page. */
export class WordCursor {
  start = 0;
  end = 0;
  isAscii = true;
  /** Whether something separates this character of an unspaced script from one before it. */
  followsGap = false;
  readonly #text: string;
  #kind = SEPARATOR;

  constructor(text: string) {
    this.#text = text;
  }

  get word(): string {
    return this.#text.slice(this.start, this.end);
  }

  get isUnspaced(): boolean {
    return this.#kind === UNSPACED_LETTER;
  }

  get isArabic(): boolean {
    return this.#kind === ARABIC_LETTER;
  }

  /** Moves to the next word; false at the end of the text. */
  next(): boolean {
    const text = this.#text;
    let word = SEPARATOR;
    let at = this.end;
    let bits = 0;
    while (at < text.length) {
      const codeUnit = text.charCodeAt(at);
      // Most characters are letters within a word.
      if (word === LETTER && kinds[codeUnit] === LETTER) {
        bits |= codeUnit;
        at++;
        continue;
      }
      const codePoint = codeUnit < 0xd800 ? codeUnit : (text.codePointAt(at) ?? 0);
      const kind = kindOf(codePoint);
      if (word !== SEPARATOR) {
        if (!continuesWord(word, kind) && !(kind === RAISED_DIGIT && isUnit(text.slice(this.start, at)))) break;
      } else if (startsWord(kind)) {
        word = kind;
        this.start = at;
      }
      if (word !== SEPARATOR) bits |= codePoint;
      at += codePoint > 0xffff ? 2 : 1;
    }
    this.followsGap = word === UNSPACED_LETTER && this.#kind === UNSPACED_LETTER && this.end < this.start;
    this.end = at;
    this.isAscii = bits < 0x80;
    this.#kind = word;
    return word !== SEPARATOR;
  }
}

export function wordsOf(text: string): string[] {
  const found: string[] = [];
  for (const words = new WordCursor(text); words.next(); ) found.push(words.word);
  return found;
}

export function replaceWords(text: string, replace: (word: string) => string): string {
  let [replaced, end] = ["", 0];
  for (const words = new WordCursor(text); words.next(); end = words.end)
    replaced += text.slice(end, words.start) + replace(words.word);
  return replaced + text.slice(end);
}

const segmenter = new Intl.Segmenter("en", { granularity: "word" });

/** Splits words by ICU's dictionaries. This is slow and depends on context, so the index never uses it. */
export function dictionaryWords(text: string): Intl.Segments {
  return segmenter.segment(text);
}
