import { getOrAdd } from "../core/collections.ts";
import { FreshetError } from "../core/errors.ts";

/**
 * One transaction, in the SQL that every supported database takes. Statements are tagged templates, whose values
 * are always bound, never spliced. An array is written `IN ${values}`. Columns come back in camelCase.
 *
 * On PostgreSQL, a write that returns nothing is sent with the next query or the commit, which then throws its error.
 * Queries that are awaited `together` share a round trip.
 */
export interface Tx {
  readonly dialect: Dialect;
  /** The time at which the operation began. It stays the same throughout. */
  readonly now: number;
  /** The same object for every transaction on one store, to key caches by. */
  readonly connection: object;
  /** Whether no other transaction can write until this one ends. */
  readonly isAlone: boolean;
  /** A small number that concurrent transactions seldom share. Use it to spread a running total over several rows. */
  readonly shard: number;
  /** A number that concurrent transactions never share. New ones keep coming into use. */
  readonly session: number;
  /** Waits for the writes that are under way to end. Unlike a lock, it does not hold up those that begin meanwhile. */
  awaitEarlierWrites(): Promise<void>;
  /** Takes an exclusive lock on each name, until the transaction ends. */
  lock(names: string[]): Promise<void>;
  all<Row>(text: TemplateStringsArray, ...values: Parameter[]): Promise<Row[]>;
  get<Row>(text: TemplateStringsArray, ...values: Parameter[]): Promise<Row | undefined>;
  run(text: TemplateStringsArray, ...values: Parameter[]): Promise<void>;
  /** Returns how many rows it changed. Unlike `run`, it costs a round trip. */
  runAndCount(text: TemplateStringsArray, ...values: Parameter[]): Promise<number>;
  /** Inserts rows that all have the same fields. `tail` holds any ON CONFLICT and RETURNING clauses. */
  insert<Returned>(table: string, rows: object[], tail?: string): Promise<Returned[]>;
  /** Inserts each row, or overwrites the one with the same `key`. */
  upsert<Row extends object>(table: string, key: keyof Row & string, rows: Row[]): Promise<void>;
  /** Updates the stored row that has each row's `key`, setting the other fields. */
  update<Row extends object>(table: string, key: keyof Row & string, rows: Row[]): Promise<void>;
  /** Writes a table afresh, so that its pages hold no copy of a deleted row. PostgreSQL leaves that to its vacuum. */
  rewriteTable(table: string): Promise<void>;
  /** After the commit, empties SQLite's write-ahead log, which holds old versions of rows. */
  clearLogAfterCommit(): void;
  /** Runs SQL that is specific to `dialect`, with that database's own placeholders. */
  native<Row>(text: string, values?: unknown[]): Promise<Row[]>;
}

export type Dialect = "sqlite" | "postgres";

export type SqlValue = string | number | bigint | Uint8Array | null;
export type Parameter = SqlValue | readonly (string | number | bigint)[] | Fragment | Pairs | Numbers;

/** For `(a, b) IN ${pairs}`. The second values are all integers or all text. */
export class Pairs {
  readonly values: [number, number | bigint | string][];

  constructor(values: [number, number | bigint | string][]) {
    this.values = values;
  }
}

/** For `FROM ${numbers}`: a table of whole numbers, whose one column is `value`. */
export class Numbers {
  readonly values: number[];

  constructor(values: number[]) {
    this.values = values;
  }
}

/**
 * Constant SQL to share between statements. A statement is prepared once, so it must get the same
 * fragment on every call.
 */
export class Fragment {
  readonly text: string;

  constructor(text: TemplateStringsArray) {
    this.text = text.join("");
  }
}

export function sql(text: TemplateStringsArray): Fragment {
  return new Fragment(text);
}

/**
 * A whole select list, which SQLite can then fetch faster. It must be bare names of columns that hold text
 * or safe integers.
 */
export class PlainColumns extends Fragment {}

export function plainColumns(text: TemplateStringsArray): Fragment {
  return new PlainColumns(text);
}

/** A clause that locks rows, such as `FOR UPDATE`. SQLite has one writer at a time, and leaves it out. */
export class LockingClause extends Fragment {}

export function locking(text: TemplateStringsArray): Fragment {
  return new LockingClause(text);
}

const columnsByField = new Map<string, string>();

export function toColumn(field: string): string {
  return getOrAdd(columnsByField, field, () => field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
}

export function toField(column: string): string {
  return column.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase());
}

export function toRow<Row>(fields: string[], columns: unknown[]): Row {
  const row: Record<string, unknown> = {};
  for (let i = 0; i < fields.length; i++) row[fields[i] as string] = columns[i];
  return row as Row;
}

/** The clause that turns an insert of these fields into an upsert. */
export function upsertClause(key: string, fields: string[]): string {
  const columns = fields.filter((field) => field !== key).map(toColumn);
  return `ON CONFLICT (${toColumn(key)}) DO UPDATE SET ${columns.map((column) => `${column} = excluded.${column}`)}`;
}

/** Returns a row that must exist, or throws an error that says the store may be damaged. */
export function required<Row>(row: Row | undefined): Row {
  if (row === undefined)
    throw new FreshetError("store", "The store is missing a row that must exist, so it may be damaged.");
  return row;
}
