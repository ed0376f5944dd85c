import type { Database } from "better-sqlite3";
import { FreshetError } from "../core/errors.ts";
import { isPostgres } from "./location.ts";
import { PostgresDatabase } from "./postgres/database.ts";
import type { PostgresTransaction } from "./postgres/transaction.ts";
import { type DocumentRow, index, type SearchContent } from "./search/update.ts";
import { toField, toRow } from "./sql.ts";
import { explain, openDatabase } from "./sqlite/open.ts";

const AT_ONCE = { rows: 2000, bytes: 8 * 1024 * 1024, documents: 200 };

/**
 * Copies a SQLite store into an empty PostgreSQL one, with every id and cursor as it was. It is one transaction on
 * each side, so a copy that fails leaves nothing behind. Returns the rows of each table.
 */
export async function copyStore(
  from: string,
  to: string,
  onProgress: (table: string, rows: number) => void,
): Promise<Record<string, number>> {
  if (isPostgres(from) || !isPostgres(to)) {
    throw new FreshetError(
      "usage",
      "A store is copied from a SQLite file to an address such as postgres://host/database.",
    );
  }
  let source: Database | undefined;
  let target: PostgresDatabase | undefined;
  try {
    const db = openDatabase({ location: from, create: false });
    source = db;
    db.exec("BEGIN");
    if (db.prepare("SELECT 1 FROM workers WHERE expires_at > ?").get(Date.now())) {
      throw new FreshetError(
        "store",
        `A crawl or a worker is using ${from}. Stop it first, or the copy would miss its work.`,
      );
    }
    target = await PostgresDatabase.open(to, { create: true });
    const { name } = target;
    return await target.perform("alone", null, async (tx) => {
      if (
        await tx.get`SELECT 1 FROM sites WHERE id > 0 UNION ALL SELECT 1 FROM feeds UNION ALL SELECT 1 FROM changes UNION ALL SELECT 1 FROM workers LIMIT 1`
      ) {
        throw new FreshetError("store", `${name} is in use already. Copy into an empty database, or another ?schema=.`);
      }
      await tx.once("SET LOCAL idle_in_transaction_session_timeout = 0");
      const counts: Record<string, number> = {};
      for (const table of tablesOf(db)) counts[table] = await copyTable(db, tx, table, onProgress);
      await continueIds(db, tx);
      await rebuildSearch(db, tx, onProgress);
      return counts;
    });
  } catch (error) {
    throw explain(error, from);
  } finally {
    source?.close();
    await target?.close();
  }
}

function tablesOf(db: Database): string[] {
  const text =
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'search_index*'";
  return db.prepare<[], string>(text).pluck().all();
}

async function copyTable(
  db: Database,
  tx: PostgresTransaction,
  table: string,
  onProgress: (table: string, rows: number) => void,
): Promise<number> {
  await tx.once(`DELETE FROM ${table}`);
  // A URL's key needs all 64 bits.
  const select = db.prepare<[], unknown[]>(`SELECT * FROM ${table}`).safeIntegers().raw();
  const fields = select.columns().map(({ name }) => toField(name));
  const rows: object[] = [];
  let bytes = 0;
  let count = 0;
  for (const columns of select.iterate()) {
    count++;
    rows.push(toRow(fields, columns));
    for (const value of columns) bytes += (value as { length?: number } | null)?.length ?? 0;
    if (rows.length < AT_ONCE.rows && bytes < AT_ONCE.bytes) continue;
    await tx.insert(table, rows.splice(0));
    bytes = 0;
    onProgress(table, count);
  }
  await tx.insert(table, rows);
  return count;
}

async function continueIds(db: Database, tx: PostgresTransaction): Promise<void> {
  for (const { name, seq } of db
    .prepare<[], { name: string; seq: number }>("SELECT * FROM sqlite_sequence WHERE seq > 0")
    .all()) {
    await tx.once("SELECT setval(pg_get_serial_sequence($1, 'id'), $2)", [name, seq]);
  }
}

/** The one thing that cannot be copied as it is. */
async function rebuildSearch(
  db: Database,
  tx: PostgresTransaction,
  onProgress: (table: string, rows: number) => void,
): Promise<void> {
  const select = db.prepare<[number], DocumentRow & SearchContent>(
    `SELECT d.id, d.entry_id AS entryId, d.is_main AS isMain, coalesce(c.title, e.title) AS title, c.description,
      coalesce(c.packed, e.packed) AS packed
    FROM search_documents d LEFT JOIN contents c ON c.url_id = d.url_id LEFT JOIN entry_contents e ON e.entry_id = d.entry_id
    WHERE d.id > ? AND coalesce(c.url_id, e.entry_id) IS NOT NULL ORDER BY d.id LIMIT ${AT_ONCE.documents}`,
  );
  let count = 0;
  for (let rows = select.all(Number.MIN_SAFE_INTEGER); rows.length > 0; rows = select.all(rows.at(-1)?.id ?? 0)) {
    await index(tx, rows);
    count += rows.length;
    onProgress("search_index", count);
  }
}
