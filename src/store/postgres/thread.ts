import { workerData } from "node:worker_threads";
import { answerCalls } from "../../core/thread.ts";
import { operationNamed } from "../operations.ts";
import type { Message } from "../store.ts";
import { PostgresDatabase } from "./database.ts";

const { location, create } = workerData as { location: string; create: boolean };
let database: PostgresDatabase;

answerCalls(
  async (message: Message) => {
    if (message.name === "time") return database.time();
    if (message.name === "close") return database.close();
    if (message.name === "open") {
      database = await PostgresDatabase.open(location, { create });
      return null;
    }
    const { isolation, run } = operationNamed(message.name);
    return database.perform(isolation, message.now, (tx) => run(tx, ...message.input));
  },
  { atOnce: true },
);
