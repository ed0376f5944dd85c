import { existsSync, mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { FreshetError, messageOf } from "../../core/errors.ts";
import { MIGRATIONS } from "../schema.ts";
import { FULL_TEXT_SCHEMA } from "./full-text.ts";

export interface SqliteOptions {
  location: string;
  create: boolean;
}

// "Frsh", so that another program's database is never taken for ours.
const APPLICATION_ID = 0x46727368;
const BUSY_TIMEOUT_MS = 120_000;

export function openDatabase({ location: path, create }: SqliteOptions): Database.Database {
  if (!existsSync(path) && path !== ":memory:") {
    if (!create) throw new FreshetError("store", `There is no store at ${path}. Crawl first, or name one with --db.`);
    mkdirSync(dirname(path), { recursive: true });
  } else if (path !== ":memory:" && statSync(path).isDirectory()) {
    throw new FreshetError("store", `${path} is a folder. Name a file as the store.`);
  }
  const db = new Database(path, { timeout: BUSY_TIMEOUT_MS });
  try {
    // Only a new file takes this. Most rows of text then fit in one page.
    db.pragma("page_size = 16384");
    const version = db.transaction(() => versionOf(db, path))();
    useWriteAheadLog(db);
    // A commit then survives a killed process. A power cut may undo the last few, but cannot corrupt the file.
    db.pragma("synchronous = NORMAL");
    db.pragma("cache_size = -32000");
    db.pragma("wal_autocheckpoint = 3000");
    db.pragma("journal_size_limit = 67108864");
    if (version < MIGRATIONS.length) db.transaction(() => migrate(db, versionOf(db, path))).immediate();
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** Says in the operator's terms what the driver or the file system objected to. Bugs pass through. */
export function explain(error: unknown, path: string): unknown {
  const code = String((error as { code?: unknown }).code);
  const advice = [
    [/^SQLITE_FULL|^ENOSPC/, "the disk is full. Free some space and run the command again"],
    [/^SQLITE_NOTADB/, "it is not a Freshet store"],
    [/^SQLITE_CORRUPT/, "the file is damaged. Restore it from a backup"],
    [/^SQLITE_BUSY/, "another process has kept it locked"],
    [/^SQLITE_(READONLY|CANTOPEN|IOERR|PERM)|^E[A-Z]+$/, messageOf(error)],
  ].find(([pattern]) => (pattern as RegExp).test(code));
  return advice ? new FreshetError("store", `Cannot use the store ${path}: ${advice[1]}.`, { cause: error }) : error;
}

function versionOf(db: Database.Database, path: string): number {
  const isEmpty = db.prepare("SELECT 1 FROM sqlite_schema").get() === undefined;
  if (!isEmpty && db.pragma("application_id", { simple: true }) !== APPLICATION_ID) {
    throw new FreshetError("store", `${path} is another program's database, not a Freshet store.`);
  }
  const version = db.pragma("user_version", { simple: true }) as number;
  if (version > MIGRATIONS.length) {
    throw new FreshetError("store", `${path} was written by a newer Freshet. Upgrade to open it.`);
  }
  return version;
}

/** This one pragma does not wait for a lock, and two processes may be creating the store at once. */
function useWriteAheadLog(db: Database.Database): void {
  for (let triesLeft = 100; ; triesLeft--) {
    try {
      db.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if (triesLeft === 0 || (error as { code?: string }).code !== "SQLITE_BUSY") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    }
  }
}

function migrate(db: Database.Database, from: number): void {
  for (const migration of MIGRATIONS.slice(from)) {
    db.exec(migration.replace(/\bID\b/g, "INTEGER PRIMARY KEY AUTOINCREMENT"));
  }
  if (from === 0) db.exec(FULL_TEXT_SCHEMA);
  db.pragma(`application_id = ${APPLICATION_ID}`);
  db.pragma(`user_version = ${MIGRATIONS.length}`);
}
