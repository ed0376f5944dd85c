// A segment's keys are sorted, and stored in blocks of a few kilobytes, so that a query reads only what it needs.

import { VarintReader, VarintWriter } from "../../../core/varints.ts";
import type { KeyPattern } from "./keys.ts";
import type { Postings } from "./postings.ts";

export interface Block {
  /** One key a line. */
  keys: string;
  /** For each key, the lengths of its postings and of its positions. Then the postings. */
  postings: Uint8Array;
  positions: Uint8Array;
}

/** A key with more than this has a block to itself. */
const BLOCK_BYTES = 2048;

/** Write a key's postings, then call `endKey`. Keys come in rising order. */
export class BlockWriter {
  readonly documents = new VarintWriter();
  readonly positions = new VarintWriter();
  readonly #blocks: Block[] = [];
  readonly #lengths = new VarintWriter();
  #keys: string[] = [];
  #keyBytes = 0;
  /** Where the postings and positions of the key that is being written start. */
  #postingsStart = 0;
  #positionsStart = 0;

  /** False if the key has no postings. It is then left out. */
  endKey(key: string): boolean {
    const postingsLength = this.documents.length - this.#postingsStart;
    const positionsLength = this.positions.length - this.#positionsStart;
    if (postingsLength === 0) return false;
    if (this.#keyBytes + this.documents.length + this.positions.length > BLOCK_BYTES) this.#endBlock();
    this.#keys.push(key);
    this.#keyBytes += key.length;
    this.#lengths.write(postingsLength);
    this.#lengths.write(positionsLength);
    this.#postingsStart = this.documents.length;
    this.#positionsStart = this.positions.length;
    return true;
  }

  finish(): Block[] {
    this.#endBlock();
    return this.#blocks;
  }

  #endBlock(): void {
    if (this.#keys.length === 0) return;
    this.#lengths.append(this.documents.take(this.#postingsStart));
    this.#blocks.push({
      keys: this.#keys.join("\n"),
      postings: this.#lengths.take(),
      positions: this.positions.take(this.#positionsStart),
    });
    this.#keys = [];
    this.#keyBytes = 0;
  }
}

export function keysIn({ keys }: Pick<Block, "keys">): string[] {
  return keys.split("\n");
}

const NO_BYTES = new Uint8Array();

/** Goes through the keys of some blocks, and says where the bytes of each lie. It makes no object for a key. */
export class KeyCursor {
  /** Null before the first call of `next`, and after the last key. */
  key: string | null = null;
  block: Block = { keys: "", postings: NO_BYTES, positions: NO_BYTES };
  postingsStart = 0;
  postingsEnd = 0;
  positionsStart = 0;
  positionsEnd = 0;
  readonly #blocks: Iterator<Block, undefined>;
  #keys: string[] = [];
  #index = 0;
  #lengths = new VarintReader(NO_BYTES);

  constructor(blocks: Block[]) {
    this.#blocks = blocks.values();
  }

  next(): string | null {
    if (this.#index === this.#keys.length && !this.#nextBlock()) {
      this.key = null;
      return null;
    }
    this.postingsStart = this.postingsEnd;
    this.postingsEnd += this.#lengths.read();
    this.positionsStart = this.positionsEnd;
    this.positionsEnd += this.#lengths.read();
    this.key = this.#keys[this.#index++] as string;
    return this.key;
  }

  get postings(): Postings {
    return {
      documents: this.block.postings.subarray(this.postingsStart, this.postingsEnd),
      positions: this.block.positions.subarray(this.positionsStart, this.positionsEnd),
    };
  }

  #nextBlock(): boolean {
    const block = this.#blocks.next().value;
    if (!block) return false;
    this.block = block;
    this.#keys = keysIn(block);
    this.#lengths = new VarintReader(block.postings);
    this.#lengths.skip(2 * this.#keys.length);
    this.postingsEnd = this.#lengths.offset;
    this.#index = this.#lengths.offset = this.positionsEnd = 0;
    return true;
  }
}

export function* entriesIn(block: Block, isWanted = (_key: string) => true): Generator<[string, Postings]> {
  const cursor = new KeyCursor([block]);
  for (let key = cursor.next(); key !== null; key = cursor.next()) if (isWanted(key)) yield [key, cursor.postings];
}

/** The numbers of the blocks that may hold keys from `from` up to and including `to`. */
export function blocksBetween(firstKeys: string[], from: string, to: string): number[] {
  const first = Math.max(0, countUpTo(firstKeys, from) - 1);
  return Array.from({ length: countUpTo(firstKeys, to) - first }, (_, index) => first + index);
}

export function blocksFor(firstKeys: string[], { key, isPrefix }: KeyPattern): number[] {
  return blocksBetween(firstKeys, key, isPrefix ? `${key}\uffff` : key);
}

function countUpTo(sorted: string[], key: string): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as string) <= key) low = middle + 1;
    else high = middle;
  }
  return low;
}
