// Builds a page's tree from the events of the parser in wasm/html/, which has already mended its markup.
import { codeAt } from "../characters.ts";
import { FieldElements } from "../fields/field-elements.ts";
import type { PageMetadata } from "../metadata.ts";
import { withWasm } from "../wasm.ts";
import { type Attributes, attributeOf } from "./attributes.ts";
import { Batches, type ParserOptions } from "./batches.ts";
import * as protocol from "./protocol.ts";
import { StreamedParts } from "./streamed-parts.ts";
import type { Tag } from "./tags.ts";
import { type Element, emptyTree, type Tree } from "./tree.ts";
import { TreeWriter } from "./tree-writer.ts";

const JSON_LD = /^\s*application\/ld\+json/i;
const TEX_SCRIPT = /^\s*(?:math|text|application)\/(?:x-)?(?:la)?tex\b/i;
/** A Chinese, Japanese or Korean character counts as three letters, since it says about as much. */
const FIRST_CJK_CHARACTER = 0x2e80;

/** Reads a page in one pass, and reports its links and metadata to `metadata` on the way. */
export function buildTree(utf8: Buffer, options: ParserOptions, metadata: PageMetadata): Tree {
  return withWasm((wasm) => new TreeBuilder(new Batches(wasm, utf8, options), metadata).build());
}

/** A heading that links to its own anchor is still a heading, and not navigation. */
function countsAsLink(anchor: Element): boolean {
  const href = anchor.attribute("href");
  return href !== null && !(anchor.parent?.tag.headingLevel && href.startsWith("#"));
}

class TreeBuilder {
  private readonly tree = emptyTree();
  private readonly writer = new TreeWriter(this.tree);
  private readonly streamed = new StreamedParts();
  private readonly batches: Batches;
  private readonly metadata: PageMetadata;
  private link: Element | null = null;

  constructor(batches: Batches, metadata: PageMetadata) {
    this.batches = batches;
    this.metadata = metadata;
  }

  build(): Tree {
    for (let count = this.batches.next(); count > 0; count = this.batches.next()) this.readEvents(count);
    this.writer.closeAll();
    const assembled = this.streamed.assemble(this.tree);
    if (assembled !== this.tree) this.metadata.fieldElements = new FieldElements(assembled.elements);
    return assembled;
  }

  private readEvents(count: number): void {
    const { batches } = this;
    for (let event = 0; event < count; event++) {
      batches.moveTo(event);
      const { kind } = batches;
      if (kind === protocol.START_TAG) this.startTag(batches.tag(), batches.attributes(), batches.head);
      else if (kind === protocol.CLOSE) this.writer.closeAbove(batches.detail);
      else if (kind === protocol.SPACE) this.tree.nodes.push(" ");
      else if (kind === protocol.TEXT) this.addText(batches.text());
      else if (kind === protocol.LINK_END) this.link = null;
      else this.readHiddenEvent();
    }
  }

  private startTag(tag: Tag, attributes: Attributes, flags: number): void {
    if (attributes !== null) this.collectMetadata(tag.name, attributes, flags);
    if (!(flags & protocol.MAKES_ELEMENT)) return;
    const element = this.writer.append(tag, attributes);
    if (!(flags & protocol.OPENS_NON_TEXT)) this.metadata.fieldElements.note(element);
    if (!(flags & protocol.STAYS_OPEN)) return;
    this.writer.enter(element);
    if (tag.name === "a" && countsAsLink(element)) this.link = element;
    else if (tag.name === "template") this.streamed.addPlaceholder(element);
  }

  private collectMetadata(name: string, attributes: Attributes, flags: number): void {
    if (attributeOf(attributes, "data-nosnippet") !== null) this.tree.marksNoSnippet = true;
    if (name === "html" || name === "body") this.tree.rootAttributes[name] ??= attributes;
    if (flags & protocol.IN_TEMPLATE) return;
    if (name === "meta") this.metadata.addMeta(attributes, (flags & protocol.IN_NOSCRIPT) !== 0);
    else this.metadata.addElement(name, attributes, (flags & protocol.IN_HEAD) !== 0);
  }

  private addText(text: string): void {
    this.tree.nodes.push(text);
    const characters = text.length;
    if (characters <= 1 && (text === " " || text === "")) return;
    const element = this.writer.top;
    const length = codeAt(text, characters >> 1) >= FIRST_CJK_CHARACTER ? characters * 3 : characters;
    element.ownLength += length;
    // The link may have been closed by its parent's end tag. While it is open, its `end` is still `start + 1`.
    if (this.link && this.link.end === this.link.start + 1) element.ownLinkLength += length;
  }

  /** A comment, or text that is not part of a line. */
  private readHiddenEvent(): void {
    const { batches, writer } = this;
    const { kind, head, detail } = batches;
    if (kind === protocol.COMMENT) this.streamed.addComment(detail === 1, writer.top, this.tree.nodes.length);
    else if (kind === protocol.SCRIPT_TEXT) this.readScript(writer.top);
    else if (kind === protocol.TITLE_TEXT) this.metadata.addTitle(writer.top, batches.text());
    else this.annotate(writer.openAt(head >> protocol.KIND_BITS), batches.text());
  }

  private readScript(script: Element): void {
    const type = script.attribute("type") ?? "";
    if (TEX_SCRIPT.test(type)) this.annotate(script, this.batches.script());
    else if (JSON_LD.test(type)) this.metadata.addJsonLd(this.batches.script());
    else if (this.streamed.mayMovePart(script)) this.streamed.addScript(script, this.batches.script());
  }

  private annotate(element: Element, text: string): void {
    const { annotations } = this.tree;
    annotations.set(element, (annotations.get(element) ?? "") + text);
  }
}
