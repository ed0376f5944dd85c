// A server that streams a page sends its slow parts last and hidden, each followed by a script that moves it into place:
//   <template id="a"></template>Loading…<!--/-->  …  <div hidden id="b">…</div><script>swap("a", "b")</script>
import { LIMITS } from "../../../core/limits.ts";
import { tooDeep } from "../../limits.ts";
import { type Element, emptyTree, type Tree } from "./tree.ts";
import { TreeWriter } from "./tree-writer.ts";

const QUOTED_ID = /(["'])#?([\w:.-]{1,40})\1/g;
/** The call follows the definitions that it needs. */
const SEARCHED_SCRIPT_LENGTH = 4000;
const MAX_PLACEHOLDER_LENGTH = 30;

/** Collects the evidence while a tree is built, and then does what the scripts would. */
export class StreamedParts {
  /** Each hidden element that a script follows, and the ids in that script. */
  private readonly calls: { holder: Element; ids: string[] }[] = [];
  /** For a placeholder, the end in `Tree.nodes` of what is shown while it waits. */
  private readonly fallbackEnds = new Map<Element, number>();
  private placeholder: Element | null = null;

  /** Whether the text of this script is needed. */
  mayMovePart({ previous }: Element): boolean {
    return previous !== null && previous.endIndex > previous.index + 1 && previous.attribute("hidden") !== null;
  }

  addScript({ previous }: Element, code: string): void {
    const ids = [...code.slice(-SEARCHED_SCRIPT_LENGTH).matchAll(QUOTED_ID)].map(([, , id]) => id as string);
    if (previous) this.calls.push({ holder: previous, ids });
  }

  addPlaceholder(template: Element): void {
    this.placeholder = template;
  }

  /** A comment that starts with a slash closes the fallback of the placeholder before it. */
  addComment(isClosing: boolean, parent: Element, nodeIndex: number): void {
    if (this.placeholder?.parent !== parent) return;
    if (isClosing) this.fallbackEnds.set(this.placeholder, nodeIndex);
    this.placeholder = null;
  }

  /** The tree with each part in its place. A part whose place is unknown is shown where it is. */
  assemble(tree: Tree): Tree {
    if (this.calls.length === 0) return tree;
    const replacements = new Map<Element, Element | null>();
    let byId: Map<string | null, Element> | null = null;
    for (const { holder, ids } of this.calls) {
      // Table rows are sent inside a hidden table.
      const part = holder.attribute("id") === null ? (tree.elements[holder.index + 1] as Element) : holder;
      const at = ids.lastIndexOf(part.attribute("id") ?? "");
      if (at < 0) continue;
      byId ??= new Map(tree.elements.map((element) => [element.attribute("id"), element]));
      const place = [ids[at - 1], ids[at + 1]]
        .map((id) => (id === undefined ? undefined : byId?.get(id)))
        .find((other) => other && other.endIndex <= holder.index && isPlaceholder(other) && !replacements.has(other));
      replacements.set(holder, place ? null : part);
      if (place) replacements.set(place, part);
    }
    return replacements.size === 0 ? tree : this.copy(tree, replacements);
  }

  /** Copies a tree, putting the children of one element, or nothing, in the place of another. */
  private copy(
    { nodes, body, rootAttributes, annotations, marksNoSnippet }: Tree,
    replacements: Map<Element, Element | null>,
  ): Tree {
    const tree = emptyTree();
    Object.assign(tree.rootAttributes, rootAttributes);
    tree.marksNoSnippet = marksNoSnippet;
    const writer = new TreeWriter(tree);
    const unfinished: { source: Element; at: number; closes: boolean }[] = [];
    const enter = (source: Element, closes: boolean) => {
      writer.top.ownLength += source.ownLength;
      writer.top.ownLinkLength += source.ownLinkLength;
      unfinished.push({ source, at: source.start + 1, closes });
    };

    enter(body, false);
    for (let run = unfinished.at(-1); run; run = unfinished.at(-1)) {
      const node = run.at < run.source.end ? nodes[run.at++] : undefined;
      if (node === undefined) {
        if (unfinished.pop()?.closes) writer.closeAbove(writer.depth - 1);
      } else if (typeof node === "string") {
        tree.nodes.push(node);
      } else if (replacements.has(node)) {
        run.at = this.fallbackEnds.get(node) ?? node.end;
        const part = replacements.get(node);
        if (part) enter(part, false);
      } else {
        run.at = node.end;
        if (writer.depth >= LIMITS.nesting) throw tooDeep();
        writer.enter(writer.append(node.tag, node.attributes));
        const annotation = annotations.get(node);
        if (annotation !== undefined) tree.annotations.set(writer.top, annotation);
        enter(node, true);
      }
    }
    writer.closeAll();
    return tree;
  }
}

function isPlaceholder({ tag, index, endIndex, ownLength }: Element): boolean {
  return (
    tag.name === "template" || (tag.name === "div" && endIndex === index + 1 && ownLength <= MAX_PLACEHOLDER_LENGTH)
  );
}
