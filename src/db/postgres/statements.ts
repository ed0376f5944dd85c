import { getOrAdd } from "../../core/collections.ts";
import { Fragment, Numbers, Pairs, type Parameter, toColumn } from "../sql.ts";
import { type EncodedValue, encodeColumn } from "./parameters.ts";
import type { Statement } from "./round-trip.ts";
import type { PostgresSession } from "./session.ts";

/** Translates SQL templates into PostgreSQL statements, and caches one for each combination of parameter types. */
export class StatementCache {
  /** By table and column. */
  readonly #columnTypes: Map<string, Map<string, string>>;
  readonly #byText = new Map<string, Statement>();
  readonly #byTemplate = new Map<TemplateStringsArray, Map<string, Statement>>();

  private constructor(columnTypes: Map<string, Map<string, string>>) {
    this.#columnTypes = columnTypes;
  }

  static async load(session: PostgresSession): Promise<StatementCache> {
    const columns = await session.query<{ table: string; name: string; type: string }>(`
      SELECT relname AS table, attname AS name, atttypid::regtype::text AS type
      FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
      WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND attnum > 0`);
    const types = new Map<string, Map<string, string>>();
    for (const { table, name, type } of columns) getOrAdd(types, table, () => new Map()).set(name, type);
    return new StatementCache(types);
  }

  named(text: string): Statement {
    return getOrAdd(this.#byText, text, () => ({ name: `freshet${this.#byText.size}`, text }));
  }

  forTemplate(template: TemplateStringsArray, values: Parameter[]): Statement {
    const casts = values.map(castOf);
    const forms = getOrAdd(this.#byTemplate, template, () => new Map());
    return getOrAdd(forms, casts.join(), () => this.named(render(template, values, casts)));
  }

  /** A query that gives these rows of `table`, with one array parameter for each field. */
  selectRows(table: string, fields: string[]): string {
    // In a select list, `unnest` streams its values. In `FROM`, it would copy each array into a temporary table first.
    const columns = fields.map(
      (field, index) => `unnest($${index + 1}::${this.#typeOf(table, field)}[]) AS ${toColumn(field)}`,
    );
    return `SELECT ${columns}`;
  }

  /** The parameters for `selectRows`. */
  encodeRows(table: string, fields: string[], rows: object[]): EncodedValue[] {
    return fields.map((field) =>
      encodeColumn(
        this.#typeOf(table, field),
        rows.map((row) => (row as Record<string, unknown>)[field]),
      ),
    );
  }

  /** For a column that is missing, the server gives the error. */
  #typeOf(table: string, field: string): string {
    return this.#columnTypes.get(table)?.get(toColumn(field)) ?? "text";
  }
}

/**
 * PostgreSQL cannot infer a parameter's type in arithmetic or a select list. An array needs no cast: its column gives
 * the type.
 */
function castOf(value: Parameter): string {
  if (typeof value === "number") return Number.isInteger(value) ? "::bigint" : "::float8";
  if (value instanceof Pairs) return typeof value.values[0]?.[1] === "string" ? "::text[]" : "::bigint[]";
  if (typeof value === "bigint") return "::bigint";
  if (typeof value === "string") return "::text";
  return value instanceof Uint8Array ? "::bytea" : "";
}

function render(template: TemplateStringsArray, values: Parameter[], casts: string[]): string {
  let count = 0;
  return template.reduce((text, part, index) => {
    const value = values[index - 1];
    if (value instanceof Fragment) return text + value.text + part;
    if (value instanceof Numbers) return `${text}unnest($${++count}::bigint[]) AS numbers (value)${part}`;
    if (value instanceof Pairs)
      return `${text}(SELECT * FROM unnest($${++count}::bigint[], $${++count}${casts[index - 1]}))${part}`;
    if (Array.isArray(value)) return `${text.replace(/IN\s+$/, "")}= ANY($${++count})${part}`;
    return `${text}$${++count}${casts[index - 1]}${part}`;
  });
}
