import { tidyLine } from "../characters.ts";
import type { LinkResolver } from "../links.ts";
import type { Element, Tree } from "../tree/tree.ts";
import { isAgeOfInstant } from "./ages.ts";
import { isBlankBetween, labelIn } from "./elements.ts";
import type { InlineWriter } from "./inline-writer.ts";
import { scriptOf } from "./scripts.ts";
import { escapeMarkdown } from "./spans.ts";
import type { Role } from "./structure/structure.ts";

/** The whole text of a raised link that marks a note, and has no brackets of its own. */
const BARE_MARK = /^[\p{L}\p{N}]{1,3}$/u;

/** Writes the elements that stand within a line: links, images, emphasis, scripts, edits and ruby. */
export class PhraseWriter {
  private readonly tree: Tree;
  private readonly inline: InlineWriter;
  private readonly resolver: LinkResolver;
  /** The open element that shows an age, the open `<ins>` that is marked as such, and the last struck element. */
  private age: Element | null = null;
  private insertion: Element | null = null;
  private deletion: Element | null = null;

  constructor(tree: Tree, inline: InlineWriter, resolver: LinkResolver) {
    this.tree = tree;
    this.inline = inline;
    this.resolver = resolver;
  }

  /** Returns true if it has written all of the element, which is then not left. */
  enter(element: Element, role: Role | undefined): boolean {
    const { inline } = this;
    const { name } = element.tag;
    if (name === "sup" || name === "sub") {
      if (this.writeScript(element)) return true;
    } else if (name === "a") {
      const href = role?.is === "unlinked" ? null : element.attribute("href");
      inline.link = href === null ? null : this.resolver.resolveWithFragment(href);
      if (element.parent?.tag.name === "sup" && this.writeMark(element)) {
        inline.link = null;
        return true;
      }
    } else if (name === "img") this.writeImage(element);
    else if (name === "ins") this.openInsertion(element);
    else if (name === "q") inline.write("“");

    this.count(element, role, 1);
    if (element.hasAttributes && this.age === null && name !== "img" && isAgeOfInstant(this.tree, element)) {
      this.age = element;
      inline.volatile++;
    }
    return false;
  }

  leave(element: Element, role: Role | undefined): void {
    const { inline } = this;
    const { name } = element.tag;
    if (name === "a") inline.link = null;
    else if (name === "q") inline.write("”");
    else if (name === "ruby") this.writeReading(element);
    this.count(element, role, -1);
    if (element === this.age) {
      this.age = null;
      inline.volatile--;
    }
    if (element === this.insertion) {
      this.insertion = null;
      inline.inserted--;
    }
    if ((name === "a" || name === "label" || name === "kbd" || name === "button") && this.hasTwinAfter(element))
      inline.space();
  }

  private count(element: Element, role: Role | undefined, step: 1 | -1): void {
    const { inline } = this;
    const { name, emphasis } = element.tag;
    if (emphasis === "code") inline.code += step;
    else if (emphasis === "strong") inline.strong += step;
    else if (emphasis === "italic") inline.italic += step;
    else if (name === "del" || name === "s" || name === "strike" || role?.is === "struck") {
      inline.struck += step;
      this.deletion = element;
      // Style sheets set an old price apart from the new one.
      const next = this.tree.nodes[element.end];
      const endsClause = step < 0 && typeof next === "string" && /^[.,;:!?)]/.test(next);
      if (!endsClause && /\d/.test(labelIn(this.tree, element) ?? "")) inline.space();
    }
  }

  /** Links, labels and keys that touch are separated by style sheets, so they must not be joined into one word. */
  private hasTwinAfter(element: Element): boolean {
    let next = this.tree.nodes[element.end];
    if (typeof next === "object" && next.tag.name === "input") next = this.tree.nodes[next.end];
    if (typeof next !== "object" || next.tag !== element.tag) return false;
    return element.tag.name === "a" ? element.links > 0 && next.links > 0 : true;
  }

  /** What replaces struck text is simply the text that holds now, and needs no mark of its own. */
  private openInsertion(element: Element): void {
    const { deletion } = this;
    if (deletion && deletion.end <= element.start && isBlankBetween(this.tree, deletion.end, element.start)) {
      this.inline.space();
    } else if (this.insertion === null) {
      this.insertion = element;
      this.inline.inserted++;
    }
  }

  private writeScript(element: Element): boolean {
    const { inline, tree } = this;
    const { name } = element.tag;
    if (name === "sup" && inline.link !== null && element.parent?.length === element.length && this.writeMark(element))
      return true;
    const script = scriptOf(tree, element, inline.lastWords);
    const [first, last] = [tree.nodes[element.start + 1], tree.nodes[element.end - 1]];
    // Small print is written like other text, but must not join the word before it.
    if (typeof first === "string" && (script ? /^\s/ : /^[\s\p{L}\p{N}]/u).test(first)) inline.space();
    if (!script) return false;

    const { text, tagged } = script;
    if (tagged === undefined) inline.write(text);
    else inline.writeAs(text, `<${name}>${escapeMarkdown(tagged)}</${name}>`);
    if (typeof last === "string" && last.endsWith(" ")) inline.space();
    return true;
  }

  /** A raised link to a note that is not in the content. Brackets keep it from joining the number before it. */
  private writeMark(element: Element): boolean {
    const mark = labelIn(this.tree, element) ?? "";
    const before = this.inline.lastWords;
    if (!BARE_MARK.test(mark) || before.endsWith("[") || before.endsWith("(")) return false;
    this.inline.write(`[${mark}]`);
    return true;
  }

  /** The reading follows the whole word, and only in the Markdown, so that a search finds the phrase around it. */
  private writeReading(ruby: Element): void {
    let reading = "";
    for (let i = ruby.index + 1; i < ruby.endIndex; i++) {
      const part = this.tree.elements[i] as Element;
      if (part.tag.name === "ruby") i = part.endIndex - 1;
      else if (!part.withheld) reading += this.tree.annotations.get(part) ?? "";
    }
    const line = tidyLine(reading);
    if (line !== null && this.inline.code === 0) this.inline.writeAs("", `(${escapeMarkdown(line)})`);
  }

  private writeImage(image: Element): void {
    // Lazy loaders keep the real address aside, and put a placeholder in `src`.
    const source = image.attribute("data-src") || image.attribute("src");
    const isSpacer = image.attribute("width") === "1" || image.attribute("height") === "1";
    const url = source && !isSpacer && !source.startsWith("data:") ? this.resolver.resolve(source) : null;
    if (url) this.inline.image(url, tidyLine(image.attribute("alt")) ?? "");
  }
}
