import * as protocol from "./protocol.ts";

/** The properties of a kind of element. */
export interface Tag {
  readonly name: string;
  /** Numbers the known tags from 0, so that arrays can stand in for maps. Null for the others. */
  readonly id: number | null;
  /** Starts and ends a line of text. */
  readonly block: boolean;
  /** Has no content and no end tag. */
  readonly empty: boolean;
  /** Its content is not visible text, as in `<script>` or `<svg>`. */
  readonly nonText: boolean;
  readonly tablePart: boolean;
  /** A paragraph, or a list or one of its items. */
  readonly passage: boolean;
  /** May stand in the head without ending it. */
  readonly metadata: boolean;
  readonly preformatted: boolean;
  /** Preformatted, or inline code. */
  readonly code: boolean;
  readonly emphasis: "strong" | "italic" | "code" | null;
  /** 1 to 6 for a heading. */
  readonly headingLevel: number | null;
  /** What the parser needs to know, as the bits in protocol.ts. */
  readonly traits: number;
}

const names = (list: string) => new Set(list.split(/\s+/));

const TABLE_PARTS = names("caption tbody td tfoot th thead tr");
const PREFORMATTED = names("listing plaintext pre xmp");
const BLOCKS = names(`address article aside blockquote body center dd details dialog dir div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p search section
  summary table ul`);
const PASSAGES = names("dd dl dt li ol p ul");
const EMPTY = names("area base basefont bgsound br col embed frame hr img input link meta param source track wbr");
const NON_TEXT = names(`annotation annotation-xml audio canvas datalist iframe noembed noframes rp rt script select
  style svg template textarea title video`);
const FORMATTING = names("b big code em font i nobr s small strike strong sub sup tt u");
const SCOPES = names("caption marquee object table td template th");
const METADATA = names("base basefont bgsound head html link meta noframes noscript script style template title");
const RAW_TEXT = names("iframe noembed noframes plaintext script style textarea title xmp");
const STRONG = names("b strong");
const ITALIC = names("em i");
const CODE = names("code kbd samp tt");
const SHAPES = names(
  "circle clippath defs ellipse g line lineargradient mask path polygon polyline rect stop symbol use",
);
const OTHERS = names(
  "picture a abbr acronym button cite col colgroup del ins label math option q rb ruby span time var foreignobject optgroup",
);
const TRAITS: [trait: number, names: Set<string>][] = [
  [protocol.BLOCK, new Set([...BLOCKS, ...TABLE_PARTS, ...PREFORMATTED])],
  [protocol.EMPTY, EMPTY],
  [protocol.NON_TEXT, NON_TEXT],
  [protocol.FORMATTING, FORMATTING],
  [protocol.SCOPE, SCOPES],
  [protocol.TABLE_PART, TABLE_PARTS],
  [protocol.METADATA, METADATA],
  [protocol.PREFORMATTED, PREFORMATTED],
  [protocol.FOREIGN, names("math svg")],
  [protocol.SHAPE, SHAPES],
  [protocol.RAW_TEXT, RAW_TEXT],
  [protocol.HEADING, names("h1 h2 h3 h4 h5 h6")],
];

function describe(name: string, id: number | null): Tag {
  const traits = id === null ? 0 : TRAITS.reduce((bits, [trait, group]) => bits | (group.has(name) ? trait : 0), 0);
  const has = (trait: number) => (traits & trait) !== 0;
  return {
    name: interned(name),
    id,
    block: has(protocol.BLOCK),
    empty: has(protocol.EMPTY),
    nonText: has(protocol.NON_TEXT),
    tablePart: has(protocol.TABLE_PART),
    passage: PASSAGES.has(name),
    metadata: has(protocol.METADATA),
    preformatted: has(protocol.PREFORMATTED),
    code: has(protocol.PREFORMATTED) || CODE.has(name),
    emphasis: STRONG.has(name) ? "strong" : ITALIC.has(name) ? "italic" : CODE.has(name) ? "code" : null,
    headingLevel: has(protocol.HEADING) ? Number(name[1]) : null,
    traits,
  };
}

/**
 * The engine's one copy of a name, as property keys are. It compares with a literal by address. A single name that is not
 * interned would make every comparison that it reaches read characters from then on.
 */
function interned(name: string): string {
  return Object.keys({ __proto__: null, [name]: true })[0] as string;
}

const GROUPS = [TABLE_PARTS, PREFORMATTED, BLOCKS, EMPTY, NON_TEXT, FORMATTING, SCOPES, METADATA, CODE, SHAPES, OTHERS];
const KNOWN_NAMES = [...new Set(GROUPS.flatMap((group) => [...group]))];
const TAGS_BY_NAME = new Map(KNOWN_NAMES.map((name, id) => [name, describe(name, id)]));

/** In the order of their ids. */
export const KNOWN_TAGS = [...TAGS_BY_NAME.values()];

/** An unknown element is inline, as in a browser. */
export function tagNamed(name: string): Tag {
  return TAGS_BY_NAME.get(name) ?? describe(name, null);
}

/** Makes a function that gives the value of a known tag, more quickly than a `Map` of names would. */
export function byTag<Value>(entries: [name: string, value: Value][]): (tag: Tag) => Value | null {
  const byName = new Map(entries);
  const values = KNOWN_TAGS.map(({ name }) => byName.get(name) ?? null);
  return ({ id }) => (id === null ? null : (values[id] as Value | null));
}
