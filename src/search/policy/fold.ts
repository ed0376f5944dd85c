// Folds the variant spellings of a word, such as "Café" and "cafe", into one. Changing a rule requires a reindex.

import { MAX_WORD_LENGTH } from "./word-kinds.ts";

const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
const LATIN_OR_GREEK_ACCENTS = /(?<=[\p{sc=Latn}\p{sc=Grek}])\p{M}+/gu;
/** Harakat, hamza and madda, Hebrew points, tatweel, and the Devanagari nukta. */
const OPTIONAL_MARKS = /(?=\p{M})[\p{scx=Arab}\p{sc=Hebr}]|\u0640|\u093c/gu;
/** Accents that compose with nothing, such as Russian stress marks, and keycaps. Й and ї compose, and stay. */
const LOOSE_ACCENTS = /[\u0300-\u036f]|\p{Me}/gu;
/** A nasal before a consonant of its own class may be written as a dot: हिन्दी, हिंदी. */
const DEVANAGARI_NASAL = /ङ्(?=[कखगघ])|ञ्(?=[चछजझ])|ण्(?=[टठडढ])|न्(?=[तथदध])|म्(?=[पफबभ])/g;
/** مسؤول is also written مسئول. */
const HAMZA_BEFORE_WAW = /\u0648\u0654(?=\p{M}*\u0648)/gu;
/** امضاء is also written امضا. Shorter words keep it: ماء is not ما. */
const HAMZA_AFTER_FINAL_ALEF = /(?<=..\u0627)\u0621$/;

/** Letters that Unicode does not decompose, by what they fold to. */
const VARIANTS: Record<string, string> = {
  ae: "æ",
  d: "đð",
  h: "ħ",
  l: "ł",
  o: "ø",
  oe: "œ",
  th: "þ",
  σ: "ς",
  е: "ё",
  "\u0627": "\u0671\u0672\u0673", // alef: wasla, wavy hamzas
  "\u06a9": "\u0643\u06aa", // Persian kaf: Arabic, swash
  "\u0647": "\u0629\u06be\u06c1\u06c3\u06d5", // heh: teh marbuta, doachashmee, goal, teh marbuta goal, ae
  "\u06cc": "\u064a\u0649\u06d2", // Persian yeh: Arabic, alef maksura, barree
  "\u0902": "\u0901", // anusvara: chandrabindu
};

/** The digit zero in Arabic, Persian, Devanagari, Bengali, Thai, Lao, Myanmar and Khmer. */
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0xed0, 0x1040, 0x17e0];

const replacements = new Map<string, string>();
for (const [plain, variants] of Object.entries(VARIANTS)) {
  for (const variant of variants) replacements.set(variant, plain);
}
for (const zero of ZEROS) {
  for (let digit = 0; digit <= 9; digit++) replacements.set(String.fromCharCode(zero + digit), String(digit));
}
const REPLACEABLE = new RegExp([...replacements.keys()].join("|"), "g");

/** The result may be empty, or several words: ½ becomes 1⁄2. */
export function fold(word: string): string {
  const bare = word
    .slice(0, MAX_WORD_LENGTH)
    .replace(INVISIBLE, "")
    .normalize("NFKD")
    .replace(LATIN_OR_GREEK_ACCENTS, "")
    .replace(HAMZA_BEFORE_WAW, "\u06cc")
    .replace(OPTIONAL_MARKS, "");
  return foldCase(bare)
    .normalize("NFC")
    .replace(LOOSE_ACCENTS, "")
    .replace(REPLACEABLE, (variant) => replacements.get(variant) ?? variant)
    .replace(DEVANAGARI_NASAL, "\u0902")
    .replace(HAMZA_AFTER_FINAL_ALEF, "");
}

/** The trip through upper case turns ẞ and ß into ss, and dotless ı into i. */
function foldCase(word: string): string {
  return word.toLowerCase().toUpperCase().toLowerCase();
}

/**
 * The Arabic "the", alone or after "and", "so", "with", "like" or "for". Enough letters must remain to be a word, which
 * leaves بالغ whole. A second ال is removed too, since ألعاب loses its own first letters and must still match الألعاب.
 */
const ARABIC_ARTICLE = /^(?:[وف]?(?:[بک]?ال|لل)(?:ال)?(?=...)|ال(?!له$)(?=..))/;

/** `word` must already be folded. */
export function withoutArticle(word: string): string {
  return word.replace(ARABIC_ARTICLE, "");
}
