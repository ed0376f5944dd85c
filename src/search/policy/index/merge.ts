// Joins segments into one, leaving out every trace of their removed documents.

import { VarintReader } from "../../../core/varints.ts";
import { type Block, BlockWriter, KeyCursor } from "./blocks.ts";
import { type DocumentFacts, type DocumentTable, factsOf } from "./document-table.ts";
import { isStemKey } from "./keys.ts";
import { appendPostings, decodePostings, writePosting } from "./postings.ts";
import { REMOVED, type SegmentContent } from "./segment.ts";
import { decodeForms, encodeForms, partsOf, type WordForm } from "./word-forms.ts";

export interface MergeInput {
  table: DocumentTable;
  levels: Uint8Array;
  blocks: Block[];
}

interface Source {
  cursor: KeyCursor;
  /** The new number of each document, or `DROPPED`. */
  numbers: Int32Array;
  /** Whether no document is dropped. */
  isWhole: boolean;
}

const DROPPED = -1;

/** The inputs must be in the order of their documents. */
export function mergeSegments(inputs: MergeInput[]): SegmentContent {
  const documents: DocumentFacts[] = [];
  const levels: number[] = [];
  const sources = inputs.map((input): Source => {
    const numbers = Int32Array.from(input.levels, (level, document) => {
      if (level === REMOVED) return DROPPED;
      levels.push(level);
      return documents.push(factsOf(input.table, document)) - 1;
    });
    return { cursor: new KeyCursor(input.blocks), numbers, isWhole: !numbers.includes(DROPPED) };
  });

  const writer = new BlockWriter();
  const droppedKeys = new Set<string>();
  for (const { cursor } of sources) cursor.next();
  for (let key = leastKeyOf(sources); key !== null; key = leastKeyOf(sources)) {
    if (isStemKey(key)) mergeForms(key, sources, droppedKeys, writer);
    else mergePostings(key, sources, writer);
    if (!writer.endKey(key)) droppedKeys.add(key);
  }
  return { documents, levels: Uint8Array.from(levels), blocks: writer.finish() };
}

function leastKeyOf(sources: Source[]): string | null {
  let least: string | null = null;
  for (const { cursor } of sources)
    if (cursor.key !== null && (least === null || cursor.key < least)) least = cursor.key;
  return least;
}

function mergeForms(key: string, sources: Source[], droppedKeys: Set<string>, writer: BlockWriter): void {
  const forms = new Set<WordForm>();
  for (const { cursor } of sources) {
    if (cursor.key !== key) continue;
    for (const form of decodeForms(cursor.postings)) forms.add(form);
    cursor.next();
  }
  if (droppedKeys.size > 0) for (const form of forms) if (droppedKeys.has(partsOf(form).term)) forms.delete(form);
  writer.documents.append(encodeForms([...forms]));
}

function mergePostings(key: string, sources: Source[], writer: BlockWriter): void {
  let last = 0;
  for (const source of sources) {
    if (source.cursor.key !== key) continue;
    last = source.isWhole ? copyAll(source, last, writer) : copyKept(source, last, writer);
    source.cursor.next();
  }
}

/** Copies the postings at the cursor, to follow those of document `previous`. Returns the last document written. */
function copyAll({ cursor, numbers }: Source, previous: number, writer: BlockWriter): number {
  writer.positions.append(cursor.block.positions, cursor.positionsStart, cursor.positionsEnd);
  const reader = new VarintReader(cursor.block.postings);
  reader.offset = cursor.postingsStart;
  return appendPostings(writer.documents, reader, cursor.postingsEnd, numbers[0] as number, previous);
}

/** The same, without the dropped documents. */
function copyKept({ cursor: { postings }, numbers }: Source, previous: number, writer: BlockWriter): number {
  const positions = new VarintReader(postings.positions);
  let last = previous;
  let keptFrom = 0;
  const { length, documents, counts, inTitle, inHeadings } = decodePostings(postings);
  for (let at = 0; at < length; at++) {
    const document = numbers[documents[at] as number] ?? DROPPED;
    const count = counts[at] as number;
    if (document === DROPPED) {
      writer.positions.append(postings.positions, keptFrom, positions.offset);
    } else {
      writePosting(writer.documents, document - last, count, inTitle[at] as number, inHeadings[at] as number);
      last = document;
    }
    positions.skip(count);
    if (document === DROPPED) keptFrom = positions.offset;
  }
  writer.positions.append(postings.positions, keptFrom);
  return last;
}
