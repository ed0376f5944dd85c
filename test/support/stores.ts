import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "better-sqlite3";
import { inject, onTestFinished } from "vitest";
import { runSql } from "./postgres.js";

/** The same tests run once on each store. */
export const ON_POSTGRES = process.env.FRESHET_TEST_STORE === "postgres";

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "freshet-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Where a new store may be made. It is removed when the test ends. */
export function scratchStore() {
  if (!ON_POSTGRES) return join(scratchFolder(), "test.db");
  const schema = `test_${randomBytes(6).toString("hex")}`;
  const url = new URL(inject("postgres"));
  url.searchParams.set("schema", schema);
  onTestFinished(() => runSql(url.href, `DROP SCHEMA IF EXISTS ${schema} CASCADE`));
  return url.href;
}

/** Runs one statement behind the crawler's back. */
export async function sqlOn(db, text) {
  if (db.startsWith("postgres")) return runSql(db, text);
  const file = new Database(db);
  try {
    const statement = file.prepare(text);
    return statement.reader ? statement.all() : statement.run();
  } finally {
    file.close();
  }
}
