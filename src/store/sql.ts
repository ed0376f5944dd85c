import type { FullText } from "./full-text.ts";

/**
 * One transaction, in the SQL that every supported database takes. Statements are tagged templates, whose values
 * are always bound, never spliced. An array is written `IN ${values}`. Columns come back in camelCase.
 */
export interface Tx {
  /** The time of the whole operation. */
  readonly now: number;
  /** The same object for every transaction on one store, to key caches by. */
  readonly connection: object;
  all<Row>(text: TemplateStringsArray, ...values: Parameter[]): Promise<Row[]>;
  get<Row>(text: TemplateStringsArray, ...values: Parameter[]): Promise<Row | undefined>;
  /** Returns how many rows it changed. */
  run(text: TemplateStringsArray, ...values: Parameter[]): Promise<number>;
  /** Many rows with the same fields. `tail` holds any ON CONFLICT and RETURNING clauses. */
  insert<Returned>(table: string, rows: object[], tail?: string): Promise<Returned[]>;
  /** Inserts each row, or overwrites the one with the same `key`. */
  upsert<Row extends object>(table: string, key: keyof Row & string, rows: Row[]): Promise<void>;
  /** Sets each row's other fields, where the table has its `key`. */
  update<Row extends object>(table: string, key: keyof Row & string, rows: Row[]): Promise<void>;
  readonly fullText: FullText;
}

export type Value = string | number | bigint | Uint8Array | null;
export type Parameter = Value | readonly (string | number | bigint)[] | Fragment;

/** Constant SQL to share between statements. */
export class Fragment {
  readonly text: string;

  constructor(text: TemplateStringsArray) {
    this.text = text.join("");
  }
}

export function sql(text: TemplateStringsArray): Fragment {
  return new Fragment(text);
}

export function toColumn(field: string): string {
  return field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

export function toField(column: string): string {
  return column.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase());
}

/** For a statement that cannot come back empty. */
export function required<Row>(row: Row | undefined): Row {
  if (row === undefined) throw new Error("The store is missing a row that must exist");
  return row;
}
