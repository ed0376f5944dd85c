// A second look at a page with little text, for what extraction leaves out: scripts, frames and empty containers.
import { UnreadableError } from "../../core/errors.ts";
import { asksForJavaScript, saysLoading } from "./placeholders.ts";
import { type AttributeName, type Attributes, attributeOf } from "./tree/attributes.ts";
import { Batches } from "./tree/batches.ts";
import * as protocol from "./tree/protocol.ts";
import type { Tag } from "./tree/tags.ts";
import { withWasm } from "./wasm.ts";

const INERT_TAGS = new Set(["template", "noscript", "noframes", "iframe"]);
const IGNORED_TAGS = new Set([...INERT_TAGS, "script", "style", "title", "svg", "nav", "header", "footer", "aside"]);
const MEDIA = new Set(["img", "video", "audio", "iframe", "frame", "embed", "object", "canvas", "form"]);
const RUNNABLE = /^(?:module|(?:text|application)\/(?:x-)?(?:java|ecma)script)?$/i;
const MOUNT_ID = /^_*(?:[a-z]+[-_])?(?:app|root|application|mount|next|nuxt|gatsby|svelte|swagger-ui)(?:[-_]\w+)?$/i;
const MOUNT_TAG = /^main$|^app-|-(?:app|root)$/;
const CONTAINER_TAG = /^(?:div|section|article)$|-/;
const ROUTE_HREF = /^(?:\.?\/)?#(?:!?\/|!)[^/]/;

/** Null if the page nests too deep, or shows more than `maxTextLength` of text. */
export function scanPage(utf8: Buffer, xhtml: boolean, maxTextLength: number): PageScan | null {
  const options = { xhtml, allAttributes: false, allText: true };
  try {
    return withWasm((wasm) => readBatches(new Batches(wasm, utf8, options), maxTextLength));
  } catch (error) {
    if (error instanceof UnreadableError) return null;
    throw error;
  }
}

function readBatches(batches: Batches, maxTextLength: number): PageScan | null {
  const scan = new PageScan();
  for (let count = batches.next(); count > 0; count = batches.next()) {
    for (let event = 0; event < count; event++) {
      batches.moveTo(event);
      readEvent(scan, batches);
      if (scan.textLength > maxTextLength) return null;
    }
  }
  scan.closeAbove(0);
  return scan.textLength > maxTextLength ? null : scan;
}

function readEvent(scan: PageScan, batches: Batches): void {
  const { kind, head, detail } = batches;
  if (kind === protocol.START_TAG) scan.startTag(batches.tag(), batches.attributes(), head);
  else if (kind === protocol.CLOSE) scan.closeAbove(detail);
  else if (kind === protocol.SPACE) scan.addText(" ");
  else if (kind === protocol.TEXT) scan.addText(batches.text());
  else if (kind === protocol.SCRIPT_TEXT && scan.isInInlineScript) scan.inlineScripts.push(batches.script());
}

interface OpenElement {
  name: string;
  isIgnored: boolean;
  isMount: boolean;
  isInlineScript: boolean;
  contentCountAtOpen: number;
}

/** Collects the evidence from the parser's events. */
export class PageScan {
  /** The length of the text, without navigation and placeholders. */
  textLength = 0;
  readonly inlineScripts: string[] = [];
  /** The body's `onload` attribute. */
  onload = "";
  hasScript = false;
  hasExternalScript = false;
  /** The addresses of its frames, as written. */
  readonly frames: string[] = [];
  /** Pictures, players, forms and frames. */
  mediaCount = 0;
  /** An element that is named as an app's place, such as `<div id="root">`, holds nothing. */
  hasEmptyMount = false;
  hasEmptyContainer = false;
  hasRouteLinks = false;
  asksForScripts = false;
  isLoading = false;
  #ignoredDepth = 0;
  #inertDepth = 0;
  /** Counts text and media. An element is empty if this is the same when it closes. */
  #contentCount = 0;
  #text = "";
  readonly #open: OpenElement[] = [];

  get isInInlineScript(): boolean {
    return this.#open.at(-1)?.isInlineScript === true;
  }

  startTag({ name }: Tag, attributes: Attributes, flags: number): void {
    this.#endText();
    if (name === "body") this.onload = attributeOf(attributes, "onload") || this.onload;
    if (!(flags & protocol.MAKES_ELEMENT)) return;
    this.#enter(name, attributes);
    if (!(flags & protocol.STAYS_OPEN)) this.#leave();
  }

  closeAbove(depth: number): void {
    this.#endText();
    while (this.#open.length > depth) this.#leave();
  }

  addText(text: string): void {
    this.#text += text;
  }

  #enter(name: string, attributes: Attributes): void {
    const value = (attribute: AttributeName) => attributeOf(attributes, attribute) ?? "";
    const src = attributeOf(attributes, "src");
    const isCounted = this.#ignoredDepth === 0;
    const runs = name === "script" && this.#inertDepth === 0 && RUNNABLE.test(value("type").trim());
    const isRouteLink = name === "a" && ROUTE_HREF.test(value("href"));
    this.hasScript ||= runs;
    this.hasExternalScript ||= runs && src !== null;
    this.hasRouteLinks ||= isRouteLink;
    if (isCounted && MEDIA.has(name)) {
      if (src && name.endsWith("frame")) this.frames.push(src);
      this.mediaCount++;
      this.#contentCount++;
    }
    // Links to routes are an app's menu, whatever element holds them.
    const isIgnored = isRouteLink || IGNORED_TAGS.has(name);
    if (isIgnored) this.#ignoredDepth++;
    if (INERT_TAGS.has(name)) this.#inertDepth++;
    this.#open.push({
      name,
      isIgnored,
      isMount: isCounted && (MOUNT_ID.test(value("id")) || MOUNT_TAG.test(name)),
      isInlineScript: runs && src === null,
      contentCountAtOpen: this.#contentCount,
    });
    if (isRouteLink) this.#contentCount++;
  }

  #leave(): void {
    const closed = this.#open.pop();
    if (!closed) return;
    if (closed.isIgnored) this.#ignoredDepth--;
    if (INERT_TAGS.has(closed.name)) this.#inertDepth--;
    if (closed.contentCountAtOpen !== this.#contentCount) return;
    this.hasEmptyMount ||= closed.isMount;
    this.hasEmptyContainer ||= this.#ignoredDepth === 0 && CONTAINER_TAG.test(closed.name);
  }

  #endText(): void {
    const text = this.#text.trim().replace(/\s+/g, " ");
    this.#text = "";
    if (text === "") return;
    if (asksForJavaScript(text)) this.asksForScripts = true;
    else if (this.#ignoredDepth > 0) return;
    else if (saysLoading(text)) this.isLoading = true;
    else {
      this.textLength += text.length;
      this.#contentCount++;
    }
  }
}
