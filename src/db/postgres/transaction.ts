import { setTimeout as sleep } from "node:timers/promises";
import { hash32 } from "../../core/hash.ts";
import { type Parameter, type Tx, toColumn, upsertClause } from "../sql.ts";
import { encodeParameters } from "./parameters.ts";
import type { Pipeline } from "./pipeline.ts";
import type { StatementCache } from "./statements.ts";

const SHARDS = 32;
const POLL_MS = 10;

/** `Tx` for PostgreSQL. Many rows are written in one statement, and a write is sent with the next query or the commit. */
export class PostgresTransaction implements Tx {
  readonly dialect = "postgres";
  readonly now: number;
  readonly isAlone: boolean;
  readonly shard: number;
  readonly session: number;
  readonly connection: StatementCache;
  readonly #pipeline: Pipeline;

  constructor(pipeline: Pipeline, statements: StatementCache, facts: Pick<Tx, "now" | "isAlone" | "session">) {
    this.#pipeline = pipeline;
    this.connection = statements;
    this.now = facts.now;
    this.isAlone = facts.isAlone;
    this.session = facts.session;
    this.shard = facts.session % SHARDS;
  }

  async rewriteTable(): Promise<void> {}

  clearLogAfterCommit(): void {}

  async awaitEarlierWrites(): Promise<void> {
    // Every write holds the write lock, shared, from before its snapshot until it ends.
    const writers = async () => {
      const rows = await this.all<{ id: string }>`
        SELECT virtualtransaction AS id FROM pg_locks WHERE relation = 'turnstile'::regclass AND pid <> pg_backend_pid()
          AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;
      return new Set(rows.map(({ id }) => id));
    };
    const earlier = await writers();
    for (let now = earlier; [...earlier].some((id) => now.has(id)); now = await writers()) await sleep(POLL_MS);
  }

  async lock(names: string[]): Promise<void> {
    if (names.length === 0) return;
    // Always take locks in the same order, or two transactions could each wait for the other.
    const keys = [...new Set(names.map(hash32))].sort((a, b) => a - b);
    const text = "SELECT pg_advisory_xact_lock('turnstile'::regclass::oid::int, key) FROM unnest($1::int[]) key";
    await this.#pipeline.defer(this.connection.named(text), encodeParameters([keys]));
  }

  async all<Row>(text: TemplateStringsArray, ...values: Parameter[]): Promise<Row[]> {
    return (await this.#pipeline.query<Row>(this.connection.forTemplate(text, values), encodeParameters(values))).rows;
  }

  async get<Row>(text: TemplateStringsArray, ...values: Parameter[]): Promise<Row | undefined> {
    return (await this.all<Row>(text, ...values))[0];
  }

  async run(text: TemplateStringsArray, ...values: Parameter[]): Promise<void> {
    await this.#pipeline.defer(this.connection.forTemplate(text, values), encodeParameters(values));
  }

  async runAndCount(text: TemplateStringsArray, ...values: Parameter[]): Promise<number> {
    return (await this.#pipeline.query(this.connection.forTemplate(text, values), encodeParameters(values))).count;
  }

  /** The text is often generated for each call, so it is not kept prepared. */
  async native<Row>(text: string, values: unknown[] = []): Promise<Row[]> {
    return (await this.#pipeline.query<Row>({ text }, encodeParameters(values as Parameter[]))).rows;
  }

  async insert<Returned>(table: string, rows: object[], tail = ""): Promise<Returned[]> {
    if (rows.length === 0) return [];
    const { connection } = this;
    const fields = Object.keys(rows[0] ?? {});
    const text = `INSERT INTO ${table} (${fields.map(toColumn)}) ${connection.selectRows(table, fields)} ${tail}`;
    const [statement, values] = [connection.named(text), connection.encodeRows(table, fields, rows)];
    if (tail.includes("RETURNING")) return (await this.#pipeline.query<Returned>(statement, values)).rows;
    await this.#pipeline.defer(statement, values);
    return [];
  }

  async upsert<Row extends object>(table: string, key: keyof Row & string, rows: Row[]): Promise<void> {
    await this.insert(table, lastOfEach(key, rows), upsertClause(key, Object.keys(rows[0] ?? {})));
  }

  async update<Row extends object>(table: string, key: keyof Row & string, rows: Row[]): Promise<void> {
    if (rows.length === 0) return;
    const fields = Object.keys(rows[0] ?? {});
    const assignments = fields
      .filter((field) => field !== key)
      .map((field) => `${toColumn(field)} = given.${toColumn(field)}`);
    const { connection } = this;
    const text = `UPDATE ${table} SET ${assignments} FROM (${connection.selectRows(table, fields)}) given
      WHERE ${table}.${toColumn(key)} = given.${toColumn(key)}`;
    await this.#pipeline.defer(connection.named(text), connection.encodeRows(table, fields, lastOfEach(key, rows)));
  }
}

/** One statement cannot write a row twice. */
function lastOfEach<Row>(key: keyof Row, rows: Row[]): Row[] {
  return [...new Map(rows.map((row) => [row[key], row])).values()];
}
