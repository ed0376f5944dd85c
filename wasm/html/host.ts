// What the parser asks of src/parse/html/wasm.ts. Names are ranges of memory.

/** The number of a known tag, in any letter case, or `UNKNOWN_NAME`. */
export declare function findTag(start: usize, end: usize): i32;
export declare function findAttribute(start: usize, end: usize): i32;
/** The code point that a name such as "nbsp" stands for, or `UNKNOWN_NAME` unless it is just one. */
export declare function findCharacter(start: usize, end: usize): i32;

/** Numbers a name that is not known, for this page. Tags count up from `MAX_KNOWN_TAGS`. */
export declare function addTag(start: usize, end: usize): i32;
export declare function addAttribute(start: usize, end: usize): i32;

export declare function traitsOfTag(tag: i32): i32;

/** How many elements may be open at once. */
export declare function maxDepth(): i32;
/** Throws. */
export declare function refuseDepth(): void;
