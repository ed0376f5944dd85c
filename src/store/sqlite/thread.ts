import type { Database } from "better-sqlite3";
import { answerCalls } from "../../core/thread.ts";
import { operationNamed } from "../operations.ts";
import type { Message } from "../store.ts";
import { explain, openDatabase, type SqliteOptions } from "./open.ts";
import { SqliteTransactions } from "./transaction.ts";

let options: SqliteOptions;
let db: Database;
let transactions: SqliteTransactions;

answerCalls(async (message: Message) => {
  try {
    if (message.name === "open") {
      options = message;
      db = openDatabase(options);
      transactions = new SqliteTransactions(db);
    } else if (message.name === "time") {
      return Date.now();
    } else if (message.name === "close") {
      db.close();
    } else {
      const { name, now, input } = message;
      const { isolation, run } = operationNamed(name);
      return await transactions.perform(isolation !== "read", now ?? Date.now(), (tx) => run(tx, ...input));
    }
    return null;
  } catch (error) {
    throw explain(error, options.location);
  }
});
