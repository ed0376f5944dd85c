// What search knows about languages: which one a text is in, the stems of its words, and its function words.

export { languageOf } from "./detect.ts";
export { findStem, stemOf } from "./stem.ts";
export { isStopWord } from "./stop-words.ts";
export { primaryLanguage } from "./tags.ts";
