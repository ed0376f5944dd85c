import type { Attributes } from "./attributes.ts";
import { collapseSpace } from "./characters.ts";
import type { Declarations } from "./declarations.ts";
import { type Frame, OpenElements } from "./open-elements.ts";
import { type Tag, tagNamed } from "./tags.ts";
import { type TokenSink, tokenize } from "./tokenize.ts";
import { Element, type Tree } from "./tree.ts";

const HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"];
/** A formatting tag this deep, inside another of its name, was left open by its author and adds nothing. */
const FORMATTING_DEPTH = 64;
/** From here up lie the Chinese, Japanese and Korean scripts, in which a character says about three letters' worth. */
const FIRST_DENSE_CHARACTER = 0x2e80;

/**
 * Reads a page in one pass, and reports its links and metadata to `declarations` on the way. Missing and
 * misplaced tags are mended by the HTML Standard's rules, as far as they affect text and its grouping.
 */
export function buildTree(html: string, xhtml: boolean, declarations: Declarations): Tree {
  const body = new Element(tagNamed("body"), [], null);
  const tree = { body, nodes: [body], elements: [body] };
  const stack = new OpenElements(tree);
  tokenize(html, xhtml, new TreeBuilder(tree, stack, declarations));
  stack.closeAll();
  return tree;
}

/** A heading that links to its own anchor is still a heading, and not navigation. */
function leadsAway(anchor: Element): boolean {
  const href = anchor.attribute("href");
  return href !== null && !(anchor.parent?.tag.headingLevel && href.startsWith("#"));
}

class TreeBuilder implements TokenSink {
  private readonly tree: Tree;
  private readonly stack: OpenElements;
  private readonly declarations: Declarations;
  private inHead = true;
  private link: Element | null = null;

  constructor(tree: Tree, stack: OpenElements, declarations: Declarations) {
    this.tree = tree;
    this.stack = stack;
    this.declarations = declarations;
  }

  startTag(tag: Tag, attributes: Attributes, selfClosing: boolean): void {
    const { stack } = this;
    const { name } = tag;
    if (tag.block || tag.formatting) this.leaveForeignContent();
    if (this.inHead && !tag.metadata && !stack.top.unread && !stack.find("noscript")) this.inHead = false;
    if (attributes.length > 0) this.declare(name, attributes);

    if (name === "body" && this.inHead) {
      stack.closeAbove(0);
      this.inHead = false;
    }
    if (name === "html" || name === "head" || name === "body") return;
    if (tag.tablePart && !stack.find("table")) return;
    if (tag.formatting && stack.top.depth > FORMATTING_DEPTH && stack.find(name)) return;

    this.closeImplied(tag);
    if (tag.empty || selfClosing) {
      stack.append(tag, attributes);
      return;
    }
    stack.open(tag, attributes);
    if (name === "a" && leadsAway(stack.top.element)) this.link = stack.top.element;
  }

  endTag(tag: Tag): void {
    const { stack } = this;
    const { name } = tag;
    if (name === "a") this.link = null;

    if (name === stack.top.element.tag.name) stack.close(stack.top);
    else if (name === "table" || name === "template") stack.close(stack.find(name));
    else if (tag.tablePart) stack.close(stack.find(name, stack.find("table")?.depth));
    else if (tag.headingLevel) stack.close(this.openHeading());
    else {
      const frame = stack.find(name, stack.top.scopeDepth);
      if (!frame) {
        if (name === "p" || name === "br") stack.append(tag, []);
      } else if (tag.block || tag.unread || name === "noscript" || name === "button") stack.close(frame);
      else if (frame.depth > stack.top.blockDepth) stack.close(frame);
      else frame.ended = true;
    }
  }

  wantsText(): boolean {
    return !this.stack.top.unread || this.inTitle() || this.inLinkedData();
  }

  text(raw: string): void {
    const { element, unread, preformatted } = this.stack.top;
    if (unread) {
      if (this.inTitle()) this.declarations.addTitle(element, raw);
      else this.declarations.addLinkedData(raw);
      return;
    }
    const text = preformatted ? raw : collapseSpace(raw);
    this.tree.nodes.push(text);
    if (text === " " || text === "") return;

    if (element === this.tree.body) this.inHead = false;
    const length = text.charCodeAt(text.length >> 1) >= FIRST_DENSE_CHARACTER ? text.length * 3 : text.length;
    element.ownLength += length;
    // An element's end is recorded only when it closes, which its parent's end tag may have brought about.
    if (this.link && this.link.end === this.link.start + 1) element.ownLinkLength += length;
  }

  inForeignContent(): boolean {
    return this.stack.top.foreign;
  }

  private declare(name: string, attributes: Attributes): void {
    const { stack } = this;
    if (stack.top.unread && stack.find("template")) return;
    if (name === "meta") this.declarations.addMeta(attributes, stack.find("noscript") !== null);
    else this.declarations.addElement(name, attributes, this.inHead);
  }

  private inTitle(): boolean {
    const { element, below, foreign } = this.stack.top;
    return element.tag.name === "title" && !foreign && !below?.unread;
  }

  private inLinkedData(): boolean {
    const { element } = this.stack.top;
    return element.tag.name === "script" && element.attribute("type") === "application/ld+json";
  }

  private leaveForeignContent(): void {
    while (this.stack.top.foreign) this.stack.close(this.stack.top);
  }

  private openHeading(): Frame | null {
    return HEADINGS.map((name) => this.stack.find(name, this.stack.top.scopeDepth)).find(Boolean) ?? null;
  }

  /** Closes the elements whose end tags this start tag implies. */
  private closeImplied(tag: Tag): void {
    const { stack } = this;
    const { name } = tag;
    if (tag.tablePart) {
      this.closeTableParts(name);
    } else if (tag.block) {
      if (name === "li") stack.close(stack.find("li", stack.top.itemScopeDepth));
      if (name === "dd" || name === "dt") {
        stack.close(stack.find("dd", stack.top.itemScopeDepth) ?? stack.find("dt", stack.top.itemScopeDepth));
      }
      if (name === "table") stack.close(stack.find("table", stack.top.scopeDepth));
      stack.close(stack.find("p", stack.top.scopeDepth));
      if (tag.headingLevel && stack.top.element.tag.headingLevel) stack.close(stack.top);
    } else if (name === "a" || name === "button" || name === "option" || name === "optgroup") {
      if (stack.find(name)) this.endTag(tag);
    } else if (name === "input" || name === "textarea" || name === "select") {
      stack.close(stack.find("select", stack.top.scopeDepth));
    }
  }

  private closeTableParts(name: string): void {
    const { stack } = this;
    const table = stack.find("table")?.depth ?? 0;
    const isCell = name === "td" || name === "th";
    const row = isCell ? stack.find("tr", table) : null;
    const group = isCell || name === "tr" ? (stack.find("tbody", table) ?? stack.find("thead", table)) : null;
    stack.closeAbove((row ?? group)?.depth ?? table);
    if (isCell && !row) stack.open(tagNamed("tr"), []);
  }
}
