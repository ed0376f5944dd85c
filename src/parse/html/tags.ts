/** What the reader knows about a kind of element. */
export interface Tag {
  readonly name: string;
  /** Starts and ends a line of text. */
  readonly block: boolean;
  /** Has no content and no end tag. */
  readonly empty: boolean;
  /** Its content is not text that a reader sees. */
  readonly unread: boolean;
  /** Old pages open these by the thousand and never close them. */
  readonly formatting: boolean;
  /** End tags inside it cannot close elements outside it. */
  readonly scope: boolean;
  readonly tablePart: boolean;
  /** May stand in the head without ending it. */
  readonly metadata: boolean;
  readonly preformatted: boolean;
  readonly emphasis: "strong" | "italic" | "code" | null;
  /** 1 to 6 for a heading. */
  readonly headingLevel: number | null;
}

const names = (list: string) => new Set(list.split(/\s+/));

const TABLE_PARTS = names("caption tbody td tfoot th thead tr");
const PREFORMATTED = names("listing plaintext pre xmp");
const BLOCKS = names(`address article aside blockquote body center dd details dialog dir div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p search section
  summary table ul`);
const EMPTY = names("area base basefont bgsound br col embed frame hr img input link meta param source track wbr");
const UNREAD = names(`annotation annotation-xml audio canvas datalist iframe noembed noframes rp rt script select
  style svg template textarea title video`);
const FORMATTING = names("b big code em font i nobr s small strike strong sub sup tt u");
const SCOPES = names("caption marquee object table td template th");
const METADATA = names("base basefont bgsound head html link meta noframes noscript script style template title");
const STRONG = names("b strong");
const ITALIC = names("em i");
const CODE = names("code kbd samp tt");
const OTHERS = names("a abbr acronym button label math option span time");

function describe(name: string): Tag {
  return {
    name,
    block: BLOCKS.has(name) || TABLE_PARTS.has(name) || PREFORMATTED.has(name),
    empty: EMPTY.has(name),
    unread: UNREAD.has(name),
    formatting: FORMATTING.has(name),
    scope: SCOPES.has(name),
    tablePart: TABLE_PARTS.has(name),
    metadata: METADATA.has(name),
    preformatted: PREFORMATTED.has(name),
    emphasis: STRONG.has(name) ? "strong" : ITALIC.has(name) ? "italic" : CODE.has(name) ? "code" : null,
    headingLevel: /^h[1-6]$/.test(name) ? Number(name[1]) : null,
  };
}

const KNOWN_TAGS = new Map(
  [TABLE_PARTS, PREFORMATTED, BLOCKS, EMPTY, UNREAD, FORMATTING, SCOPES, METADATA, CODE, OTHERS]
    .flatMap((group) => [...group])
    .map((name) => [name, describe(name)]),
);

const UNKNOWN_TAG = describe("");

/** The tag for a name in any letter case. An unknown element is inline, as in a browser. */
export function tagNamed(name: string): Tag {
  return KNOWN_TAGS.get(name) ?? KNOWN_TAGS.get(name.toLowerCase()) ?? { ...UNKNOWN_TAG, name: name.toLowerCase() };
}
