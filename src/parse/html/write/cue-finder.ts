import { codeAt } from "../characters.ts";

/** The zero of each script whose digits are recognised: Latin, Arabic, Persian and Devanagari. */
const ZEROS = [0x30, 0x660, 0x6f0, 0x966];
/** The columns of the table for a character that is in no cue, for a space and for a digit. */
const OTHER = 0;
const SPACE = 1;
const DIGIT = 2;
/** Only the end of a longer cue is sought, which keeps the table small. */
const MAX_CUE_LENGTH = 8;
/** A state is the index of its row in the table, and below that a byte with the kinds of the cues that end there. */
const ROW_SHIFT = 8;
const KINDS = 0xff;

/** One of eight bits, and the phrases that it stands for. */
export type Cues = [kind: number, phrases: string[]];

/**
 * Says which kinds of phrase a line holds, in one pass however many phrases there are (Aho and Corasick's automaton).
 * It ignores case and spaces, and takes all digits for the same.
 */
export class CueFinder {
  private readonly columns = new Uint16Array(0x10000);
  private readonly width: number;
  /** A row for each state, with the next state for each column. */
  private readonly table: Int32Array;

  constructor(cues: Cues[]) {
    const endings = cues.map(([kind, phrases]): Cues => [kind, [...new Set(phrases.map(endingOf))]]);
    const characters = endings.flatMap(([, phrases]) => phrases).join("");
    this.width = this.numberColumns(characters);
    this.table = new Int32Array((characters.length + 1) * this.width);
    this.addTrie(endings);
    this.addFallbacks();
  }

  kindsIn(line: string): number {
    const { columns, table } = this;
    const { length } = line;
    let found = 0;
    let state = 0;
    for (let at = 0; at < length; at++) {
      state = table[(state >> ROW_SHIFT) + (columns[codeAt(line, at)] as number)] as number;
      found |= state;
    }
    return found & KINDS;
  }

  /** Gives both cases of a letter one column, and returns the number of columns. */
  private numberColumns(characters: string): number {
    const { columns } = this;
    let width = DIGIT + 1;
    columns[0x20] = SPACE;
    for (const zero of ZEROS) columns.fill(DIGIT, zero, zero + 10);
    for (const character of new Set(characters.split(""))) {
      const upper = character.toUpperCase();
      const cases = upper.length === 1 ? [character, upper, upper.toLowerCase()] : [character];
      const codes = cases.map((letter) => codeAt(letter, 0));
      const column = codes.map((code) => columns[code]).find((column) => column !== OTHER) ?? width++;
      for (const code of codes) columns[code] = column;
    }
    return width;
  }

  private addTrie(cues: Cues[]): void {
    const { columns, table, width } = this;
    let rows = 1;
    for (const [kind, phrases] of cues) {
      for (const phrase of phrases) {
        let state = 0;
        for (let at = 0; at < phrase.length; at++) {
          const cell = (state >> ROW_SHIFT) + (columns[codeAt(phrase, at)] as number);
          state = table[cell] || (rows++ * width) << ROW_SHIFT;
          table[cell] = at === phrase.length - 1 ? state | kind : state;
        }
      }
    }
  }

  /** Where no cue goes on, a row does as its fallback does: the row for the longest end of what has been read. */
  private addFallbacks(): void {
    const { table, width } = this;
    const queue = [{ row: 0, fallback: 0 }];
    for (const { row, fallback } of queue) {
      for (let column = DIGIT; column < width; column++) {
        const next = table[row + column] as number;
        const otherwise = row === 0 ? 0 : (table[fallback + column] as number);
        table[row + column] = next === 0 ? otherwise : next | (otherwise & KINDS);
        if (next !== 0) queue.push({ row: next >> ROW_SHIFT, fallback: otherwise >> ROW_SHIFT });
      }
      table[row + SPACE] = row << ROW_SHIFT;
    }
  }
}

function endingOf(phrase: string): string {
  return phrase.replace(/\s/g, "").slice(-MAX_CUE_LENGTH);
}
