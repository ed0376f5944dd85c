// How trees are stored. The compilers of both src/ and wasm/ read this file.

/** A tree asks every row the same questions, each of the form "is this feature above that level?". */
export const QUESTIONS = 6;
/** The answers are the bits of a leaf's number, the first question's being the highest. */
export const LEAVES = 1 << QUESTIONS;
/** A tree is stored as the column and the level of each question, and then the value of each leaf. */
export const TREE_BYTES = 2 * QUESTIONS + LEAVES;
/** A leaf's signed byte counts in these units of log odds. */
export const LEAF_UNIT = 1.0 / 256;
