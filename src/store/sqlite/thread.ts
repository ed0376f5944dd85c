import { workerData } from "node:worker_threads";
import type { Database } from "better-sqlite3";
import { answerCalls } from "../../core/thread.ts";
import { type OperationName, perform, writes } from "../operations.ts";
import { explain, openDatabase, type SqliteOptions } from "./open.ts";
import { SqliteTransactions } from "./transaction.ts";

export type Message = { name: OperationName; now: number; input: unknown[] } | { name: "open" } | { name: "close" };

const options = workerData as SqliteOptions;
let db: Database;
let transactions: SqliteTransactions;

answerCalls(async (message: Message) => {
  try {
    if (message.name === "open") {
      db = openDatabase(options);
      transactions = new SqliteTransactions(db);
    } else if (message.name === "close") {
      db.close();
    } else {
      const { name, now, input } = message;
      return await transactions.perform(writes(name), now, (tx) => perform(name, tx, input));
    }
    return null;
  } catch (error) {
    throw explain(error, options.path);
  }
});
