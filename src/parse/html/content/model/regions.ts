// Reduces a page to what the models judge: its blocks of text, and the regions that group them.
import { codeAt } from "../../characters.ts";
import { byTag } from "../../tree/tags.ts";
import type { Element, Tree } from "../../tree/tree.ts";
import { meaningOfLabel } from "../names.ts";
import type { Draft } from "../rules/draft.ts";
import { HINT, TOPIC } from "../vocabulary.ts";

/** A block, or a group of two or more regions. Elements that only wrap one region are part of it. */
export class Region {
  /** The innermost and outermost elements that hold exactly this text. */
  readonly inner: Element;
  outer: Element;
  parent: Region | null = null;
  children: Region[] = NO_CHILDREN;
  /** Its place in `Layout.regions`. */
  index = 0;
  /** The range of `Layout.blocks` that it holds. */
  firstBlock = 0;
  endBlock = 0;
  /** What the names of its elements say, from `inner` to `outer`. */
  hints = 0;
  topics = 0;
  /** The same for regions that a template made alike: a hash of the tags and class names of the nearest elements. */
  shape = 0;

  /** From `survey`: totals over its blocks. */
  totalLength = 0;
  draftedLength = 0;
  childCount = 0;
  blockCount = 0;
  prices = 0;
  prose = 0;
  /** The length of its text that came earlier on the page too. */
  repeats = 0;
  /** It is in a quotation, or is one. */
  isQuoted = false;
  /** It is in a sidebar, an advert or a footer that the rules dropped. */
  isMargin = false;
  /** The body of a post or an item that it is in, or is. */
  body: Region | null = null;
  /** The regions of the same shape, counting this one. */
  peers = NO_PEERS;
  /** The nearest region around it, or itself, that is one of several such as posts or cards. */
  item: Region | null = null;
  /** The largest region around it, or itself, that is less than half of the page. */
  section: Region = this;

  constructor(inner: Element) {
    this.inner = this.outer = inner;
  }
}

/** The least text that is kept or dropped: a paragraph or other line, or a whole list, table or piece of code. */
export class Block extends Region {
  length = 0;
  linkLength = 0;
  links = 0;
  emphasisLength = 0;
  hasCode = false;
  /** From `survey`, for a short block. */
  hasDigit = false;
  /** The length of its text that comes again later on the page. */
  repeatedLength = 0;
  /** Its first characters. */
  opening = "";
  lastCharacter = 0;
  /** What its text says, if that is a short label such as "Related posts". */
  labelHints = 0;
  labelTopics = 0;
  /** It is the loose text of an element that holds other blocks too. */
  isLoose = false;
  /** The rules kept it. */
  isDrafted = false;
}

export interface Peers {
  /** Numbers the page's shapes from 0. */
  index: number;
  count: number;
  length: number;
  prose: number;
}

export interface Layout {
  /** In document order. */
  blocks: Block[];
  /** Blocks and groups. Each comes after its children, so the last is the whole page. */
  regions: Region[];
  /** The number of elements that hold none of the text that the rules kept, apart from those that may rotate. */
  templateSize: number;
}

const NO_PEERS: Peers = { index: 0, count: 0, length: 0, prose: 0 };
const NO_CHILDREN: Region[] = [];
const OPENING_LENGTH = 80;
const MAX_LABEL_LENGTH = 40;
const HASHED_TEXT_LENGTH = 32;
/** A mask that leaves a number which the engine stores without allocating. */
const SMALL_INTEGER = 0x1fffffff;
const HASH_MULTIPLIER = 0x9e3779b1;
const HASHED_NAME_LENGTH = 24;
const topicsOfTag = byTag([
  ["article", TOPIC.article],
  ["blockquote", TOPIC.quote],
  ["button", TOPIC.control],
  ["details", TOPIC.disclosure],
  ["figure", TOPIC.media],
  ["form", TOPIC.form],
  ["label", TOPIC.form],
]);
/** What may show something else on each visit. */
export const ROTATING = HINT.advert | HINT.related | HINT.sidebar | HINT.teaser;

/** An open element that can hold a block. */
interface Box {
  element: Element;
  outer: Box | null;
  /** Where its regions start among those that have no parent yet. */
  firstChild: number;
  block: Block | null;
  isDrafted: boolean;
  /** Nothing inside it is a block of its own. */
  isWhole: boolean;
  shape: number;
}

/** Leaves out what the rules dropped beyond doubt. */
export function layoutOf(tree: Tree, draft: Draft): Layout {
  const { nodes, body } = tree;
  const builder = new LayoutBuilder(body, draft);
  let rotatingElements = 0;
  let rotatingEnd = 0;
  for (let i = 1; i < nodes.length; i++) {
    const node = nodes[i] as Element | string;
    while (builder.box.element.end <= i) builder.close();
    if (typeof node === "string") {
      if (node.length > 1 || (node !== " " && node !== "")) builder.addText(node);
      continue;
    }
    if (node.dropped && node.hints & ROTATING && i >= rotatingEnd) {
      rotatingElements += node.endIndex - node.index;
      rotatingEnd = node.end;
    }
    if (builder.skips(node)) i = node.end - 1;
    else builder.open(node);
  }
  builder.closeAll();
  const { blocks, regions } = builder;
  return { blocks, regions, templateSize: tree.elements.length - builder.draftedElements - rotatingElements };
}

class LayoutBuilder {
  readonly blocks: Block[] = [];
  readonly regions: Region[] = [];
  draftedElements = 0;
  /** The innermost. */
  box: Box;
  private readonly draft: Draft;
  private readonly originals = new Map<number, Block>();
  private readonly orphans: Region[] = [];

  constructor(body: Element, draft: Draft) {
    this.draft = draft;
    this.box = this.boxFor(body, null);
    this.count(body);
  }

  skips(element: Element): boolean {
    return !element.hasText || (element.dropped && (!element.isDoubtful || this.box.isWhole));
  }

  open(element: Element): void {
    const isApart = !this.box.isWhole && (element.tag.block || element.dropped || element.holdsBlocks);
    if (isApart || this.isChosen(element)) this.box = this.boxFor(element, this.box);
    this.count(element);
  }

  private isChosen(element: Element): boolean {
    return element === this.draft.root || element === this.draft.headline;
  }

  private boxFor(element: Element, outer: Box | null): Box {
    const { tag } = element;
    const isList = tag.name === "ul" || tag.name === "ol" || tag.name === "dl";
    return {
      element,
      outer,
      firstChild: this.orphans.length,
      block: null,
      isDrafted: !element.dropped && (this.isChosen(element) || outer?.isDrafted === true),
      isWhole: tag.preformatted || element.isDataTable || (isList && !element.holdsLayout),
      shape: extendShape(outer?.shape ?? 0, element),
    };
  }

  private count(element: Element): void {
    const { tag } = element;
    if (this.box.isDrafted) this.draftedElements++;
    if (element.ownLength === 0 && element.links === 0 && element.topics === 0) return;
    if (element.ownLength === 0 && element === this.box.element) return;

    const block = this.currentBlock();
    block.length += element.ownLength;
    block.linkLength += element.ownLinkLength;
    block.topics |= element.topics;
    if (tag.name === "a") block.links += element.links;
    if (tag.emphasis === "strong") block.emphasisLength += element.length;
    if (tag.emphasis === "code") block.hasCode = true;
  }

  addText(text: string): void {
    const { block } = this.box;
    if (!block) return;
    if (block.opening.length === 0) {
      block.firstBlock = this.blocks.length;
      block.endBlock = this.blocks.push(block);
      this.orphans.push(block);
    }
    if (block.opening.length < OPENING_LENGTH) block.opening += text.slice(0, OPENING_LENGTH);
    this.noteRepeats(block, text);
    const last = text.length - 1;
    block.lastCharacter = codeAt(text, codeAt(text, last) === 0x20 ? last - 1 : last);
  }

  close(): void {
    this.finish(this.box);
    this.box = this.box.outer as Box;
  }

  closeAll(): void {
    for (let box: Box | null = this.box; box; box = box.outer) this.finish(box);
  }

  /** Only what the rules kept counts as an original, so a menu or an advert cannot affect the content. */
  private noteRepeats(block: Block, text: string): void {
    const key = keyOf(text);
    const original = this.originals.get(key);
    if (original === undefined) {
      if (this.box.isDrafted) this.originals.set(key, block);
    } else if (original !== block) {
      block.repeats += text.length;
      if (this.box.isDrafted) original.repeatedLength += text.length;
    }
  }

  private currentBlock(): Block {
    const { box } = this;
    box.block ??= new Block(box.element);
    return box.block;
  }

  private finish({ element, firstChild, block, isDrafted, shape }: Box): void {
    const { orphans } = this;
    const count = orphans.length - firstChild;
    if (count === 0) return;
    if (block && block.opening.length > 0) {
      block.isDrafted = isDrafted;
      block.isLoose = count > 1;
      block.shape = shape + 1;
      if (block.length <= MAX_LABEL_LENGTH && block.linkLength < block.length) {
        ({ hints: block.labelHints, topics: block.labelTopics } = meaningOfLabel(block.opening));
      }
      this.add(block);
    }
    if (count > 1) orphans.push(this.add(groupOf(element, orphans.splice(firstChild))));

    const region = orphans[firstChild] as Region;
    region.outer = element;
    region.shape = shape;
    region.hints |= element.hints;
    region.topics |= element.topics | (topicsOfTag(element.tag) ?? 0);
  }

  private add(region: Region): Region {
    region.index = this.regions.push(region) - 1;
    return region;
  }
}

function groupOf(element: Element, children: Region[]): Region {
  const group = new Region(element);
  group.children = children;
  group.firstBlock = (children[0] as Region).firstBlock;
  group.endBlock = (children[children.length - 1] as Region).endBlock;
  for (const child of children) child.parent = group;
  return group;
}

/** A hash of the start of a text, since a quotation may be cut short. */
function keyOf(text: string): number {
  const start = codeAt(text, 0) === 0x20 ? 1 : 0;
  const end = Math.min(text.length, start + HASHED_TEXT_LENGTH);
  let key = 0;
  for (let i = start; i < end; i++) key = (Math.imul(key, 31) + codeAt(text, i)) | 0;
  return key & SMALL_INTEGER;
}

/**
 * Each class shifts the outermost out of the hash, so that replies have one shape however deep they are nested. Only the
 * first name counts, up to any digit, since names such as `post-12` number their elements.
 */
function extendShape(shape: number, element: Element): number {
  const names = element.attribute("class") ?? "";
  let hash = element.tag.id ?? 0;
  for (let i = 0, end = Math.min(names.length, HASHED_NAME_LENGTH); i < end; i++) {
    const code = codeAt(names, i);
    if (code === 0x20 ? i > 0 : code >= 0x30 && code <= 0x39) break;
    hash = (Math.imul(hash, 31) + code) | 0;
  }
  if (names.length === 0) return (shape + Math.imul(hash + 1, HASH_MULTIPLIER)) & SMALL_INTEGER;
  return ((shape << 7) ^ Math.imul(hash, HASH_MULTIPLIER)) & SMALL_INTEGER;
}
