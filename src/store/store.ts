import type { Clock } from "../core/clock.ts";
import { Thread } from "../core/thread.ts";
import type { OperationName, Operations } from "./operations.ts";
import type { Tx } from "./sql.ts";
import type { Message } from "./sqlite/thread.ts";

type WithoutTx<Operation> = Operation extends (tx: Tx, ...input: infer Input) => infer Result
  ? (...input: Input) => Result
  : never;

/** The operations of operations.ts, each a transaction of its own. */
export type Store = { [Name in OperationName]: WithoutTx<Operations[Name]> };

export interface OpenStore {
  store: Store;
  close(): Promise<void>;
}

export async function openStore(location: string, options: { create: boolean; clock: Clock }): Promise<OpenStore> {
  const thread = new Thread<Message, unknown>("store/sqlite/thread", {
    workerData: { path: location, create: options.create },
    resourceLimits: { maxYoungGenerationSizeMb: 16 },
  });
  try {
    await thread.call({ name: "open" });
  } catch (error) {
    await thread.close();
    throw error;
  }
  return {
    store: dispatchTo((name, input) => thread.call({ name, input, now: options.clock.now() })),
    async close() {
      if (thread.alive) await thread.call({ name: "close" });
      await thread.close();
    },
  };
}

/** A proxy, so that this thread need not load the operations' code just to learn their names. */
function dispatchTo(call: (name: OperationName, input: unknown[]) => Promise<unknown>): Store {
  const method =
    (name: OperationName) =>
    (...input: unknown[]) =>
      call(name, input);
  // With a `then` it would be mistaken for a promise.
  return new Proxy({} as Store, { get: (_, name) => (name === "then" ? undefined : method(name as OperationName)) });
}
