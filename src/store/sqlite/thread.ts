import type { Database } from "better-sqlite3";
import { answerCallsInGroups } from "../../core/thread.ts";
import { operationNamed } from "../operations.ts";
import type { Message } from "../store.ts";
import { explain, openDatabase, type SqliteOptions } from "./open.ts";
import { SqliteTransactions, type Work } from "./transaction.ts";

let options: SqliteOptions;
let db: Database;
let transactions: SqliteTransactions;

answerCallsInGroups(async (waiting: Message[]) => {
  try {
    return (await answer(waiting)).map((value) => ({ status: "fulfilled", value }));
  } catch (error) {
    return [{ status: "rejected", reason: explain(error, options.location) }];
  }
});

/** The results of one or more messages, from the first. */
async function answer(waiting: Message[]): Promise<unknown[]> {
  const [first] = waiting;
  if (first?.name === "time") return [Date.now()];
  if (first?.name === "open") {
    options = first;
    db = openDatabase(options);
    transactions = new SqliteTransactions(db);
  } else if (first?.name === "close") {
    db.close();
  } else {
    return transactions.performSome(workIn(waiting));
  }
  return [null];
}

function* workIn(waiting: Message[]): Generator<Work> {
  for (const message of waiting) {
    if (!("input" in message)) return;
    const { isolation, run } = operationNamed(message.name);
    yield { writes: isolation !== "read", now: message.now ?? Date.now(), run: (tx) => run(tx, ...message.input) };
  }
}
