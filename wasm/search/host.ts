// What this module asks of src/search/policy/index/inverter.ts, which knows Unicode and the languages.

/** One of the kinds in word-kinds.ts. */
export declare function kindOf(codePoint: i32): i32;

/** Whether a raised digit belongs to this word. */
export declare function isUnit(start: usize, end: usize): bool;

/** Calls `addTerm` for each term of a word that is not ASCII. */
export declare function addTermsOf(start: usize, end: usize): void;

/** Unless a word is its own stem, calls `noteStem`. */
export declare function findStem(start: usize, end: usize, language: i32): void;
