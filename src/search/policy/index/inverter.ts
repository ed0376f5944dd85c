// Drives the WebAssembly that is built from wasm/search, and answers its questions about Unicode and stems. It asks
// about each word only once.

import { findStem } from "../languages/languages.ts";
import { termsOfWord } from "../terms.ts";
import { isUnit, kindOf } from "../words.ts";
import { type Block, BlockWriter } from "./blocks.ts";
import { languageTag } from "./document-table.ts";
import { stemKey } from "./keys.ts";

/** wasm/search/index.ts explains these. */
export interface InverterExports {
  memory: { buffer: ArrayBuffer };
  allocatedBytes: { value: number };
  initialize(): void;
  seed(high: number, low: number): void;
  textRoom(length: number): number;
  termRoom(length: number): number;
  addText(length: number): number;
  addLink(length: number, start: number, end: number): number;
  endTitle(): void;
  endHeadings(): void;
  addKey(length: number): void;
  endDocument(length: number, language: number): void;
  addTerm(length: number): void;
  noteStem(length: number): void;
  finish(): number;
}

/** A string, or its UTF-8. */
export type Text = string | Uint8Array;

const MAX_BYTES_PER_UNIT = 3;
/** Where a key's postings start and end, and where its positions do. */
const PLACES_PER_KEY = 4;

/** Builds the blocks of one segment after another. After an error it must not be used again. */
export class Inverter {
  readonly #wasm: InverterExports;
  #view = Buffer.alloc(0);

  constructor(instantiate: (host: object) => InverterExports) {
    const wordAt = (start: number, end: number) => this.#memory.toString("utf8", start, end);
    this.#wasm = instantiate({
      kindOf,
      isUnit: (start: number, end: number) => isUnit(wordAt(start, end)),
      addTermsOf: (start: number, end: number) => {
        for (const term of termsOfWord(wordAt(start, end))) this.#wasm.addTerm(this.#writeTerm(term));
      },
      findStem: (start: number, end: number, language: number) => {
        const term = wordAt(start, end);
        const stem = findStem(term, languageTag(language));
        // A query finds a word that is its own stem without being told.
        if (stem !== term) this.#wasm.noteStem(this.#writeTerm(stemKey(stem)));
      },
    });
  }

  get allocatedBytes(): number {
    return this.#wasm.allocatedBytes.value;
  }

  /** Starts a document. Returns the positions at which its title, its headings and its body end. */
  addTexts(
    title: string,
    headings: string[],
    body: Text[],
  ): { titleEnd: number; headingsEnd: number; bodyEnd: number } {
    const titleEnd = this.#addEach([title], 0);
    this.#wasm.endTitle();
    const headingsEnd = this.#addEach(headings, titleEnd);
    this.#wasm.endHeadings();
    return { titleEnd, headingsEnd, bodyEnd: this.#addEach(body, headingsEnd) };
  }

  /** A key that is no word. It gets the position at which the body ends. */
  addKey(key: string): void {
    this.#wasm.addKey(this.#writeTerm(key));
  }

  /** Links come last, by rising position. Words that do not fit before `end` are left out. Returns where it ends. */
  addLink(text: string, start: number, end: number): number {
    return this.#wasm.addLink(this.#writeText(text), start, end);
  }

  endDocument(language: number): void {
    this.#wasm.endDocument(this.#writeTerm(languageTag(language)), language);
  }

  finish(): Block[] {
    const start = this.#wasm.finish();
    const { buffer } = this.#wasm.memory;
    const places = new Uint32Array(buffer, start);
    const keys = this.#memory.toString("utf8", places[0], places[1]).split("\n").slice(0, -1);
    return blocksOf(keys, places.subarray(2), new Uint8Array(buffer));
  }

  get #memory(): Buffer {
    // Growing the memory empties the views of it.
    if (this.#view.length === 0) this.#view = Buffer.from(this.#wasm.memory.buffer);
    return this.#view;
  }

  #addEach(texts: Text[], start: number): number {
    let position = start;
    for (const text of texts) position = this.#wasm.addText(this.#writeText(text));
    return position;
  }

  /** Returns its length in bytes, as does `#writeTerm`. */
  #writeText(text: Text): number {
    const start = this.#wasm.textRoom(typeof text === "string" ? MAX_BYTES_PER_UNIT * text.length : text.length);
    if (typeof text === "string") return this.#memory.write(text, start);
    this.#memory.set(text, start);
    return text.length;
  }

  #writeTerm(term: string): number {
    const start = this.#wasm.termRoom(MAX_BYTES_PER_UNIT * term.length);
    return this.#memory.write(term, start);
  }
}

function blocksOf(keys: string[], places: Uint32Array, memory: Uint8Array): Block[] {
  const writer = new BlockWriter();
  for (let key = 0, at = 0; key < keys.length; key++, at += PLACES_PER_KEY) {
    writer.documents.append(memory, places[at], places[at + 1]);
    writer.positions.append(memory, places[at + 2], places[at + 3]);
    writer.endKey(keys[key] as string);
  }
  return writer.finish();
}
