import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import { UnreadableError } from "../../../core/errors.ts";
import { collapseSpace, printable } from "../characters.ts";
import type { Wasm } from "../wasm.ts";
import type { AttributeName, Attributes } from "./attributes.ts";
import { ATTRIBUTE_WORDS, COLLAPSED, EVENT_WORDS, KIND_MASK, UNDECODED, WIDE } from "./protocol.ts";
import type { Tag } from "./tags.ts";

/** The parser sets aside six bytes for each of the page's, and its addresses must stay below 2 GiB. */
const MAX_PAGE_MIB = 256;

export interface ParserOptions {
  xhtml: boolean;
  /** Also reads the attributes that only a selector could want. */
  allAttributes: boolean;
  /** Also reports, as visible text, what titles, lists to select from and the like hold. */
  allText?: boolean;
}

/** Runs the parser in wasm/html/ over a page, a batch of events at a time, and makes the strings that they refer to. */
export class Batches {
  /** The current event, as protocol.ts describes it. Its head is its kind, with flags or a depth above that. */
  head = 0;
  kind = 0;
  detail = 0;
  private start = 0;
  private end = 0;
  private readonly events: Int32Array;
  private readonly tags: Tag[];
  private readonly wasm: Wasm;
  private readonly page: Buffer;
  private readonly memory: Buffer;
  private readonly attributeRecords: Int32Array;
  private readonly attributeNames: AttributeName[];
  private narrowText = "";
  private wideText = "";

  constructor(wasm: Wasm, utf8: Buffer, { xhtml, allAttributes, allText = false }: ParserOptions) {
    if (utf8.length > MAX_PAGE_MIB * 2 ** 20) throw new UnreadableError("too-large", `it is over ${MAX_PAGE_MIB} MiB`);
    const place = wasm.startPage(utf8.length, xhtml, allAttributes, allText);
    const { buffer } = wasm.memory;
    this.events = new Int32Array(buffer, wasm.EVENTS.value);
    this.tags = wasm.names.tags;
    this.wasm = wasm;
    this.page = utf8;
    this.memory = Buffer.from(buffer);
    this.attributeRecords = new Int32Array(buffer, wasm.ATTRIBUTES.value);
    this.attributeNames = wasm.names.attributes;
    this.memory.set(utf8, place);
  }

  /** Returns the number of events, which is 0 at the end of the page. */
  next(): number {
    const count = this.wasm.readBatch();
    if (count === 0) return 0;
    const { narrowText, narrowLength, wideText, wideLength } = this.wasm;
    this.narrowText = this.memory.toString("latin1", narrowText.value, narrowText.value + narrowLength.value);
    this.wideText = this.memory.toString("utf16le", wideText.value, wideText.value + 2 * wideLength.value);
    return count;
  }

  /** Makes one of the batch's events the current one. */
  moveTo(event: number): void {
    const at = event * EVENT_WORDS;
    this.head = this.events[at] as number;
    this.kind = this.head & KIND_MASK;
    this.detail = this.events[at + 1] as number;
    this.start = this.events[at + 2] as number;
    this.end = this.events[at + 3] as number;
  }

  tag(): Tag {
    return this.tags[this.detail] as Tag;
  }

  attributes(): Attributes {
    const { attributeRecords: records, start, end } = this;
    let next: Attributes = null;
    for (let at = (end - 1) * ATTRIBUTE_WORDS; at >= start * ATTRIBUTE_WORDS; at -= ATTRIBUTE_WORDS) {
      const name = this.attributeNames[records[at] as number] as AttributeName;
      const value = this.string(records[at + 1] as number, records[at + 2] as number, records[at + 3] as number, true);
      next = { name, value, next };
    }
    return next;
  }

  text(): string {
    return this.string(this.detail, this.start, this.end, false);
  }

  script(): string {
    return this.source(this.start, this.end);
  }

  private string(form: number, start: number, end: number, inAttribute: boolean): string {
    if (form & UNDECODED) return this.decode(form, start, end, inAttribute);
    return (form & WIDE ? this.wideText : this.narrowText).slice(start, end);
  }

  /** A range of the page, without its control characters. */
  private source(start: number, end: number): string {
    return printable(this.page.toString("utf8", start, end));
  }

  private decode(form: number, start: number, end: number, inAttribute: boolean): string {
    const text = printable((inAttribute ? decodeHTMLAttribute : decodeHTML)(this.source(start, end)));
    return form & COLLAPSED ? collapseSpace(text) : text;
  }
}
