import type { Database, Statement } from "better-sqlite3";
import { getOrAdd } from "../../core/collections.ts";
import { checkVersion } from "../schema.ts";
import {
  Fragment,
  LockingClause,
  Numbers,
  Pairs,
  type Parameter,
  PlainColumns,
  type SqlValue,
  type Tx,
  toColumn,
  toField,
  toRow,
  upsertClause,
} from "../sql.ts";

interface Prepared {
  statement: Statement<SqlValue[], SqlValue[]>;
  fields: string[];
  /** Each row comes as one JSON array, which takes half as long as fetching its columns one by one. */
  isPacked?: boolean;
}

export interface PendingOperation {
  writes: boolean;
  now: number;
  run(tx: Tx): Promise<unknown>;
}

const GROUP_MS = 20;
/** A statement for several rows takes a third less time than one for each. */
const ROWS_PER_INSERT = 10;
/**
 * Without this, SQLite copies every page that a statement changes to a temporary file, so as to undo that statement
 * alone. An error ends the whole transaction anyway: see `#unlessFailed`.
 */
const NO_UNDO = "OR FAIL";

/** `Tx` for SQLite. One object runs all of a connection's transactions in turn, and keeps each statement prepared. */
export class SqliteTransactions implements Tx {
  now: number;
  /** Read and reset by the thread that owns the connection. */
  mustClearLog = false;
  readonly dialect = "sqlite";
  readonly connection = this;
  readonly isAlone = true;
  readonly shard = 0;
  readonly session = 0;
  readonly #db: Database;
  /** Keyed by a template's strings, which are one object for each place in the code, or by generated text. */
  readonly #prepared = new Map<TemplateStringsArray | string, Prepared>();
  /** The error of a statement in the present transaction. */
  #failure: unknown = null;

  /** `now` is for a caller that begins and commits a transaction itself. `performSome` sets its own. */
  constructor(db: Database, now = 0) {
    this.now = now;
    this.#db = db;
  }

  /**
   * Runs the first operation, or throws its error. If it writes, the writes that wait behind it join its transaction
   * for up to `GROUP_MS`, since a commit costs more than a small operation. Returns the results of those that it ran.
   */
  async performSome(waiting: Iterable<PendingOperation>): Promise<unknown[]> {
    const begun: PendingOperation[] = [];
    const results: unknown[] = [];
    const endsAt = performance.now() + GROUP_MS;
    try {
      for (const work of waiting) {
        if (begun.push(work) === 1) this.#begin(work);
        else if (!work.writes) break;
        this.now = work.now;
        results.push(await work.run(this));
        if (!work.writes || performance.now() > endsAt) break;
      }
      this.#unlessFailed(() => this.#prepare("COMMIT").statement.run());
      return results;
    } catch (error) {
      if (this.#db.inTransaction) this.#db.exec("ROLLBACK");
      // Retry without the last operation, so that the others succeed. If that one was at fault, it fails again when it
      // comes first.
      if (begun.length > 1) return this.performSome(begun.slice(0, -1));
      throw error;
    }
  }

  async awaitEarlierWrites(): Promise<void> {}

  async lock(): Promise<void> {}

  clearLogAfterCommit(): void {
    this.mustClearLog = true;
  }

  async native<Row>(text: string, values: unknown[] = []): Promise<Row[]> {
    return this.#unlessFailed(() => this.#execute(this.#prepare(text), values as SqlValue[]));
  }

  async all<Row>(text: TemplateStringsArray, ...values: Parameter[]): Promise<Row[]> {
    return this.#unlessFailed(() => this.#execute(this.#prepareTemplate(text, values), bindings(values)));
  }

  async get<Row>(text: TemplateStringsArray, ...values: Parameter[]): Promise<Row | undefined> {
    return (await this.all<Row>(text, ...values))[0];
  }

  async run(text: TemplateStringsArray, ...values: Parameter[]): Promise<void> {
    await this.runAndCount(text, ...values);
  }

  async runAndCount(text: TemplateStringsArray, ...values: Parameter[]): Promise<number> {
    return this.#unlessFailed(() => this.#prepareTemplate(text, values).statement.run(...bindings(values)).changes);
  }

  async insert<Returned>(table: string, rows: object[], tail = ""): Promise<Returned[]> {
    const fields = Object.keys(rows[0] ?? {});
    const into = `INSERT ${NO_UNDO} INTO ${table} (${fields.map(toColumn)}) VALUES`;
    const slots = `(${fields.map(() => "?")})`;
    const grouped = tail.includes("RETURNING") ? 0 : rows.length - (rows.length % ROWS_PER_INSERT);
    if (grouped > 0) {
      const { statement } = this.#prepare(`${into} ${Array(ROWS_PER_INSERT).fill(slots)} ${tail}`);
      for (let start = 0; start < grouped; start += ROWS_PER_INSERT) {
        const values: SqlValue[] = [];
        for (const row of rows.slice(start, start + ROWS_PER_INSERT) as Record<string, SqlValue>[])
          for (const field of fields) values.push(row[field] as SqlValue);
        this.#unlessFailed(() => statement.run(...values));
      }
    }
    return this.#each(`${into} ${slots} ${tail}`, fields, rows.slice(grouped));
  }

  async upsert<Row extends object>(table: string, key: keyof Row & string, rows: Row[]): Promise<void> {
    await this.insert(table, rows, upsertClause(key, Object.keys(rows[0] ?? {})));
  }

  async update<Row extends object>(table: string, key: keyof Row & string, rows: Row[]): Promise<void> {
    const others = Object.keys(rows[0] ?? {}).filter((field) => field !== key);
    const assignments = others.map((field) => `${toColumn(field)} = ?`);
    this.#each(`UPDATE ${NO_UNDO} ${table} SET ${assignments} WHERE ${toColumn(key)} = ?`, [...others, key], rows);
  }

  async rewriteTable(table: string): Promise<void> {
    const statements = `
      CREATE TABLE rewritten AS SELECT * FROM ${table};
      DELETE FROM ${table};
      INSERT INTO ${table} SELECT * FROM rewritten;
      DROP TABLE rewritten`;
    this.#unlessFailed(() => this.#db.exec(statements));
  }

  /**
   * After an error, a transaction runs nothing more, as on PostgreSQL. The statement may be half done. A full disk also
   * rolls back the transaction, and SQLite would then commit by itself each write of a step that is still running.
   */
  #unlessFailed<Result>(execute: () => Result): Result {
    if (this.#failure) throw this.#failure;
    try {
      return execute();
    } catch (error) {
      this.#failure = error;
      throw error;
    }
  }

  #begin({ writes }: PendingOperation): void {
    this.#failure = null;
    // Take the write lock at the start. A read transaction that later writes fails at once if another process has
    // written meanwhile.
    this.#prepare(writes ? "BEGIN IMMEDIATE" : "BEGIN").statement.run();
    checkVersion(Number(this.#prepare("PRAGMA user_version").statement.get()?.[0]), this.#db.name);
  }

  #each<Returned>(text: string, inputs: string[], rows: object[]): Returned[] {
    if (rows.length === 0) return [];
    const prepared = this.#prepare(text);
    const returned: Returned[] = [];
    for (const row of rows as Record<string, SqlValue>[]) {
      const values = inputs.map((field) => row[field] as SqlValue);
      const [first] = this.#unlessFailed(() => this.#execute<Returned>(prepared, values));
      if (first) returned.push(first);
    }
    return returned;
  }

  #execute<Row>({ statement, fields, isPacked }: Prepared, values: SqlValue[]): Row[] {
    if (isPacked)
      return JSON.parse(`[${statement.all(...values)}]`).map((columns: SqlValue[]) => toRow(fields, columns));
    if (statement.reader) return statement.all(...values).map((columns) => toRow(fields, columns));
    statement.run(...values);
    return [];
  }

  /** A place in the code must always pass the same fragments, and arrays in the same positions. */
  #prepareTemplate(text: TemplateStringsArray, values: Parameter[]): Prepared {
    return getOrAdd(this.#prepared, text, () => {
      const prepared = this.#prepare(
        text.reduce((joined, part, i) => joined + placeholder(values[i - 1] ?? null) + part),
      );
      const columns = values.find((value) => value instanceof PlainColumns);
      if (!columns) return prepared;
      return { statement: prepared.statement.pluck(), fields: columns.text.split(/,\s*/).map(toField), isPacked: true };
    });
  }

  #prepare(text: string): Prepared {
    return getOrAdd(this.#prepared, text, () => {
      const statement = this.#db.prepare<SqlValue[], SqlValue[]>(text);
      const columns = statement.reader ? statement.raw().columns() : [];
      return { statement, fields: columns.map(({ name }) => toField(name)) };
    });
  }
}

function placeholder(value: Parameter): string {
  if (value instanceof PlainColumns) return `json_array(${value.text})`;
  if (value instanceof Fragment) return value instanceof LockingClause ? "" : value.text;
  if (value instanceof Numbers) return "json_each(?)";
  if (value instanceof Pairs)
    return "(SELECT CAST(a.key AS INTEGER), b.value FROM json_each(?) a, json_each(a.value) b)";
  // `+?` and not `?`. With a bare parameter in a LIMIT or beside a partial index, SQLite replans the
  // statement for each value.
  return Array.isArray(value) ? "(SELECT value FROM json_each(?))" : "+?";
}

function bindings(values: Parameter[]): SqlValue[] {
  return values
    .filter((value) => !(value instanceof Fragment))
    .map((value) => {
      if (value instanceof Numbers) return `[${value.values}]`;
      if (value instanceof Pairs) return pairsAsJson(value);
      if (!Array.isArray(value)) return value as SqlValue;
      return typeof value[0] === "string" ? JSON.stringify(value) : `[${value}]`;
    });
}

/** As an object of arrays, such as `{"1":[2,3]}`. To take apart an array for each pair costs SQLite more than the lookup. */
function pairsAsJson({ values }: Pairs): string {
  const seconds = new Map<number, string>();
  for (const [first, second] of values) {
    const earlier = seconds.get(first);
    const item = typeof second === "string" ? JSON.stringify(second) : `${second}`;
    seconds.set(first, earlier === undefined ? item : `${earlier},${item}`);
  }
  return `{${Array.from(seconds, ([first, list]) => `"${first}":[${list}]`)}}`;
}
