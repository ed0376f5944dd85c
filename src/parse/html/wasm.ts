// Loads the WebAssembly that is built from wasm/, on first use, and answers its questions.
import { LIMITS } from "../../core/limits.ts";
import { instantiateWasm } from "../../core/wasm.ts";
import { tooDeep } from "../limits.ts";
import { PageNames } from "./tree/page-names.ts";

/** A place in its memory, or a length. */
interface Global {
  readonly value: number;
}

/** The exports of wasm/index.ts, and the names of the page that it is parsing. */
export interface Wasm {
  memory: { buffer: ArrayBuffer };
  names: PageNames;
  initialize(): void;

  startPage(length: number, xhtml: boolean, allAttributes: boolean, allText: boolean): number;
  readBatch(): number;
  EVENTS: Global;
  ATTRIBUTES: Global;
  narrowText: Global;
  narrowLength: Global;
  wideText: Global;
  wideLength: Global;

  startForest(treeBytes: number, tableBytes: number, stride: number): void;
  sumForest(treeBytes: number, stride: number): void;
  forestTrees: Global;
  forestTable: Global;
  forestSums: Global;

  startText(length: number): number;
  simhash(): bigint;
  hashWords(): number;
  wordHashes: Global;
}

/** Its memory cannot shrink, so an instance that a huge page has grown past this is given up. */
const MAX_KEPT_BYTES = 32 * 1024 * 1024;

let kept: Wasm | null = null;

/** Each job overwrites the memory of the last, so `job` must copy out what it needs. */
export function withWasm<Result>(job: (wasm: Wasm) => Result): Result {
  const wasm = kept ?? instantiate();
  // A job that this one starts gets an instance of its own.
  kept = null;
  try {
    return job(wasm);
  } finally {
    wasm.names.forgetPage();
    kept = wasm.memory.buffer.byteLength <= MAX_KEPT_BYTES ? wasm : null;
  }
}

/** Starts a job on a text. */
export function putText(wasm: Wasm, text: string): void {
  const place = wasm.startText(text.length);
  Buffer.from(wasm.memory.buffer, place, 2 * text.length).write(text, "utf16le");
}

function instantiate(): Wasm {
  const names = new PageNames();
  let memory = Buffer.alloc(0);
  const nameAt = (start: number, end: number) => {
    // Growing the memory empties the views of it.
    if (memory.length === 0) memory = Buffer.from(exports.memory.buffer);
    return memory.toString("utf8", start, end);
  };
  const host = {
    findTag: (start: number, end: number) => names.findTag(nameAt(start, end)),
    findAttribute: (start: number, end: number) => names.findAttribute(nameAt(start, end)),
    findCharacter: (start: number, end: number) => names.findCharacter(nameAt(start, end)),
    addTag: (start: number, end: number) => names.addTag(nameAt(start, end)),
    addAttribute: (start: number, end: number) => names.addAttribute(nameAt(start, end)),
    traitsOfTag: (tag: number) => names.tags[tag]?.traits ?? 0,
    maxDepth: () => LIMITS.nesting,
    refuseDepth() {
      throw tooDeep();
    },
  };
  const exports: Omit<Wasm, "names"> = instantiateWasm("html", host);
  exports.initialize();
  return { ...exports, names };
}
