// The numbers by which the parser in wasm/html/ and the TypeScript around it talk. Both compilers read this file.

/** An event is four 32-bit words: its kind, a detail, and the start and end of a range. */
export const EVENT_WORDS = 4;

/** A start tag. The detail is its tag's number, and the range is of attributes. Flags are added to the kind. */
export const START_TAG = 0;
/** The detail is the number of elements that stay open, apart from the body. */
export const CLOSE = 1;
/** Visible text. The detail is its form. */
export const TEXT = 2;
/** Visible text that is one space. */
export const SPACE = 3;
/** Text of the `<title>`. The detail is its form. */
export const TITLE_TEXT = 4;
/** Text of an `<annotation>` or an `<rt>`. The detail is its form, and that element's depth is added to the kind. */
export const ANNOTATION_TEXT = 5;
/** The range is in the page itself, since few scripts are of use. */
export const SCRIPT_TEXT = 6;
/** The detail is 1 if the comment starts with a slash. */
export const COMMENT = 7;
/** An `</a>`, whether or not it closes anything. */
export const LINK_END = 8;
export const KIND_BITS = 4;
export const KIND_MASK = (1 << KIND_BITS) - 1;

/** Flags of a start tag. It makes an element; and that element stays open. */
export const MAKES_ELEMENT = 1 << 4;
export const STAYS_OPEN = 1 << 5;
/** Where it stands. */
export const IN_HEAD = 1 << 6;
export const IN_NOSCRIPT = 1 << 7;
export const IN_TEMPLATE = 1 << 8;
/** It opens an element whose content is not visible text, or one inside such. */
export const OPENS_NON_TEXT = 1 << 9;

/** An attribute is four words too: its name's number, and the form, start and end of its value. */
export const ATTRIBUTE_WORDS = 4;

/** Flags of the form of a string. Its range is in the UTF-16 text, and not in the Latin-1 text. */
export const WIDE = 1;
/** It has a rare character reference, so its range is in the page itself, and it has yet to be decoded. */
export const UNDECODED = 2;
/** Its white space is to be collapsed. */
export const COLLAPSED = 4;

/** The number of a name that is not among the known ones. */
export const UNKNOWN_NAME = -1;
/** Known tags have numbers below this. */
export const MAX_KNOWN_TAGS = 160;

/** The traits of a tag, as bits. It starts and ends a line of text. */
export const BLOCK = 1;
/** It has no content and no end tag. */
export const EMPTY = 1 << 1;
/** Its content is not visible text. */
export const NON_TEXT = 1 << 2;
/** `<b>`, `<font>` and the like, which old pages open by the thousand and never close. */
export const FORMATTING = 1 << 3;
/** End tags inside it cannot close elements outside it. */
export const SCOPE = 1 << 4;
export const TABLE_PART = 1 << 5;
/** It may stand in the head without ending it. */
export const METADATA = 1 << 6;
export const PREFORMATTED = 1 << 7;
/** It opens SVG or MathML. */
export const FOREIGN = 1 << 8;
/** A part of an SVG drawing that has no bearing on text or links. */
export const SHAPE = 1 << 9;
/** Only its own end tag is markup within it, as in `<script>`. */
export const RAW_TEXT = 1 << 10;
export const HEADING = 1 << 11;
