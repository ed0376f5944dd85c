import type pg from "pg";
import { toField, toRow } from "../sql.ts";
import type { EncodedValue } from "./parameters.ts";

export interface Statement {
  text: string;
  /** The name under which a connection keeps it prepared. Without one, it is parsed and planned each time. */
  name?: string;
}

/** One use of a statement. `rows` and `count` are filled in as the server answers. */
export interface Call<Row = unknown> {
  statement: Statement;
  values: EncodedValue[];
  rows: Row[];
  /** How many rows it changed. */
  count: number;
}

/** How to read a statement's rows. */
export interface Columns {
  fields: string[];
  parsers: ((text: string) => unknown)[];
}

const NO_COLUMNS: Columns = { fields: [], parsers: [] };

/**
 * Sends several statements at once, and collects their answers. The server runs them in order, and skips the rest after
 * an error. The driver calls the `handle` methods.
 *
 * The driver's own pipeline mode has each statement described again and answered in a packet of its own.
 */
export class RoundTrip implements pg.Submittable {
  /** The driver wraps this if the address sets `query_timeout`. */
  callback: (error?: unknown) => void;
  readonly #client: pg.Client;
  readonly #calls: Call[];
  readonly #prepared: Map<string, Columns> | null;
  #answered = 0;
  #described: Columns | undefined;

  /** `prepared` holds the connection's prepared statements by name. It is null if it cannot keep any. */
  constructor(
    client: pg.Client,
    prepared: Map<string, Columns> | null,
    calls: Call[],
    callback: (error?: unknown) => void,
  ) {
    this.#client = client;
    this.#prepared = prepared;
    this.#calls = calls;
    this.callback = callback;
  }

  submit(connection: pg.Connection): void {
    const parsed = new Set<string>();
    connection.stream.cork();
    for (const { statement, values } of this.#calls) {
      const name = (this.#prepared && statement.name) ?? "";
      const isNew = !this.#prepared?.has(name) && !parsed.has(name);
      if (isNew && name !== "") {
        // An earlier use may have failed after the server had prepared it.
        connection.close({ type: "S", name }, true);
        parsed.add(name);
      }
      if (isNew) connection.parse({ name, text: statement.text, types: [] }, true);
      connection.bind({ statement: name, values }, true);
      if (isNew) connection.describe({ type: "P" }, true);
      connection.execute(null, true);
    }
    connection.sync();
    connection.stream.uncork();
  }

  handleRowDescription({ fields }: { fields: pg.FieldDef[] }): void {
    this.#described = {
      fields: fields.map(({ name }) => toField(name)),
      parsers: fields.map(({ dataTypeID }) => this.#client.getTypeParser(dataTypeID)),
    };
  }

  handleDataRow({ fields: values }: { fields: unknown[] }): void {
    const { statement, rows } = this.#calls[this.#answered] as Call;
    this.#described ??= this.#prepared?.get(statement.name ?? "") ?? NO_COLUMNS;
    const { fields, parsers } = this.#described;
    for (let i = 0; i < values.length; i++) if (values[i] !== null) values[i] = parsers[i]?.(values[i] as string);
    rows.push(toRow(fields, values));
  }

  /** `text` is such as "UPDATE 3". */
  handleCommandComplete({ text }: { text: string }): void {
    const call = this.#calls[this.#answered++] as Call;
    const { name } = call.statement;
    call.count = Number(text.slice(text.lastIndexOf(" ") + 1)) || 0;
    if (name && !this.#prepared?.has(name)) this.#prepared?.set(name, this.#described ?? NO_COLUMNS);
    this.#described = undefined;
  }

  handleError(error: unknown): void {
    this.callback(error);
  }

  handleReadyForQuery(): void {
    this.callback();
  }
}
