import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { SqliteTransactions } from "../../../src/db/sqlite/transaction.ts";
import { together } from "../../../src/db/together.ts";

test("a write that fails does not undo the other writes in its commit", async () => {
  const db = new Database(":memory:").exec("CREATE TABLE marks (name TEXT)");
  const transactions = new SqliteTransactions(db);
  const waiting = ["a", "b", "bad", "c"].map((name) => ({
    writes: true,
    now: 0,
    async run(tx) {
      await tx.run`INSERT INTO marks VALUES (${name})`;
      if (name === "bad") throw new Error("refused");
      return name;
    },
  }));
  const answers = [];
  while (answers.length < waiting.length)
    answers.push(...(await transactions.performSome(waiting.slice(answers.length)).catch(({ message }) => [message])));
  expect(answers).toEqual(["a", "b", "refused", "c"]);
  expect(db.prepare("SELECT name FROM marks").pluck().all()).toEqual(["a", "b", "c"]);
});

function marksTable() {
  const db = new Database(":memory:").exec("CREATE TABLE marks (name TEXT UNIQUE)");
  const transactions = new SqliteTransactions(db);
  const perform = (run) => transactions.performSome([{ writes: true, now: 0, run }]);
  return { db, perform, names: () => db.prepare("SELECT name FROM marks").pluck().all() };
}

test("when a full disk ends a transaction, its other steps write nothing", async () => {
  const { db, perform, names } = marksTable();
  db.pragma("max_page_count = 10");
  const writeTwo = (tx) => together(["x".repeat(100_000), "small"].map((name) => tx.insert("marks", [{ name }])));
  await expect(perform(writeTwo)).rejects.toMatchObject({ code: "SQLITE_FULL" });
  expect(names()).toEqual([]);
  await perform((tx) => tx.insert("marks", [{ name: "later" }]));
  expect(names()).toEqual(["later"]);
});

test("half a statement is not committed, even if its error is caught", async () => {
  const { perform, names } = marksTable();
  const rows = [..."abcdefghia"].map((name) => ({ name }));
  await expect(perform((tx) => tx.insert("marks", rows).catch(() => {}))).rejects.toThrow("UNIQUE");
  expect(names()).toEqual([]);
});
