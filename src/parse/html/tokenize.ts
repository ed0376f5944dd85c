import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import { Tokenizer, type TokenizerCallbacks } from "htmlparser2";
import { ATTRIBUTE_NAMES, type AttributeName, type Attributes, attributeOf } from "./attributes.ts";
import { printable } from "./characters.ts";
import { type Tag, tagAt, tagNamed } from "./tags.ts";

export interface TokenSink {
  startTag(tag: Tag, attributes: Attributes, selfClosing: boolean): void;
  endTag(tag: Tag): void;
  text(text: string): void;
  /** False where text would be thrown away, as in a script. */
  wantsText(): boolean;
  /** True within SVG and MathML, where `<title>` and `<style>` are ordinary elements. */
  inForeignContent(): boolean;
}

const NO_ATTRIBUTES: Attributes = [];

/** Sends a page's tags and text to `sink`, with character references decoded and control characters removed. */
export function tokenize(html: string, xhtml: boolean, sink: TokenSink): void {
  const source = printable(html);
  // Left to decode references, the tokenizer examines text a character at a time instead of skipping to the next tag.
  const options = { decodeEntities: false, recognizeSelfClosing: xhtml };
  const tokenizer = new Tokenizer(options, new TokenAssembler(source, xhtml, sink));
  tokenizer.write(source);
  tokenizer.end();
}

/** Turns the tokenizer's offsets into whole tags. */
class TokenAssembler implements TokenizerCallbacks {
  private readonly source: string;
  private readonly xhtml: boolean;
  private readonly sink: TokenSink;
  private tag = tagNamed("html");
  private attributes: string[] | null = null;
  private name: AttributeName | null = null;
  private value = "";

  constructor(source: string, xhtml: boolean, sink: TokenSink) {
    this.source = source;
    this.xhtml = xhtml;
    this.sink = sink;
  }

  onopentagname(start: number, end: number): void {
    this.tag = tagAt(this.source, start, end);
    this.attributes = null;
  }

  onattribname(start: number, end: number): void {
    this.name = ATTRIBUTE_NAMES.find(this.source, start, end);
    this.value = "";
  }

  onattribdata(start: number, end: number): void {
    if (this.name) this.value += this.source.slice(start, end);
  }

  onattribend(): void {
    if (!this.name || (this.attributes && attributeOf(this.attributes, this.name) !== null)) return;
    const value = this.value.includes("&") ? printable(decodeHTMLAttribute(this.value)) : this.value;
    if (this.attributes) this.attributes.push(this.name, value);
    else this.attributes = [this.name, value];
  }

  onopentagend(): void {
    this.sink.startTag(this.tag, this.attributes ?? NO_ATTRIBUTES, false);
  }

  onselfclosingtag(): void {
    // In HTML the slash means nothing: `<script/>` runs on to the next `</script>`.
    const { name } = this.tag;
    const closes = this.xhtml || name === "svg" || name === "math" || this.sink.inForeignContent();
    this.sink.startTag(this.tag, this.attributes ?? NO_ATTRIBUTES, closes);
  }

  onclosetag(start: number, end: number): void {
    this.sink.endTag(tagAt(this.source, start, end));
  }

  ontext(start: number, end: number): void {
    // The tokenizer reports a tag that the end of the page cuts short as text from -1.
    if (start < 0 || !this.sink.wantsText()) return;
    const text = this.source.slice(start, end);
    this.sink.text(text.includes("&") ? printable(decodeHTML(text)) : text);
  }

  oncdata(start: number, end: number, endOffset: number): void {
    if (this.xhtml && this.sink.wantsText()) this.sink.text(this.source.slice(start, end - endOffset));
  }

  isInForeignContext(): boolean {
    return this.sink.inForeignContent();
  }

  onattribentity(): void {}
  ontextentity(): void {}
  oncomment(): void {}
  ondeclaration(): void {}
  onprocessinginstruction(): void {}
  onend(): void {}
}
