import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { SECOND } from "../../../src/core/duration.ts";
import { Thread } from "../../../src/core/thread.ts";
import { PostgresDatabase } from "../../../src/db/postgres/database.ts";
import { Freshet } from "../../../src/index.ts";
import { until } from "../../support/clock.ts";
import { scratchStore } from "../../support/stores.ts";

/** Another address for the same store. `join` connects each client's socket to the server's. */
async function relayTo(location, join) {
  const db = new URL(location);
  const { port, hostname } = db;
  const pairs = [];
  const relay = createServer((near) => {
    const far = connect(Number(port || 5432), hostname);
    pairs.push([near, far].map((socket) => socket.on("error", () => {})));
    join(near, far);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  db.host = `127.0.0.1:${relay.address().port}`;
  onTestFinished(() => {
    for (const socket of pairs.flat()) socket.destroy();
    relay.close();
  });
  return { db, pairs };
}

test("a worker reports a server that stops answering, and continues on new connections", async () => {
  const { db, pairs } = await relayTo(scratchStore(), (near, far) => near.pipe(far).pipe(near));

  // The server's time is read at intervals, and a reading that gets no answer is what reveals the silence.
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const freshet = await Freshet.open({ db: db.href });
  onTestFinished(() => freshet.close());
  const notices = [];
  void freshet.work({ onNotice: (notice) => notices.push(notice) });
  await until(async () => (await freshet.status()).workers.length === 1);
  for (const socket of pairs.flat()) socket.unpipe();
  // A query of the worker's is now waiting for an answer.
  await Promise.any(pairs.map(([near]) => once(near.resume(), "data")));

  const { call } = Thread.prototype;
  const timeouts = [];
  const shortening = vi.spyOn(Thread.prototype, "call").mockImplementation(function (message) {
    if (message.name !== "time") return call.call(this, message);
    timeouts.push(message.timeoutMs);
    return call.call(this, { ...message, timeoutMs: 1 });
  });
  vi.advanceTimersByTime(10 * SECOND);
  shortening.mockRestore();
  expect(timeouts).toEqual([15 * SECOND]);
  await until(() => notices.length >= 2);
  expect(notices.slice(0, 2)).toEqual([expect.stringContaining("it has stopped answering"), "The store is back."]);
});

test("another process ends a transaction that froze halfway through sending its statements", async ({ skip }) => {
  skip(Boolean(process.env.FRESHET_TEST_POSTGRES), "That server may be behind a pooler");
  const location = scratchStore();
  const healthy = await PostgresDatabase.open(location, { create: true });
  onTestFinished(() => healthy.close());
  const { db } = await relayTo(location, (near, far) => {
    near.on("data", (bytes) => near.bytesRead < 300_000 && far.write(bytes));
    far.pipe(near);
  });
  const frozen = await PostgresDatabase.open(db.href, { create: false });
  onTestFinished(() => frozen.close());

  let failure = null;
  void frozen
    .perform("snapshot", null, async (tx) => {
      await tx.insert("domains", [{ name: "a.test", blockedUntil: 0 }]);
      await tx.insert("links", [{ urlId: 1, targets: new Uint8Array(800_000) }]);
    })
    .catch((error) => (failure = error));
  await vi.waitUntil(() => healthy.time(60 * SECOND).then(() => failure), { timeout: 60 * SECOND, interval: 500 });
  expect(failure.code).toBe("store-unavailable");
  expect(await healthy.perform("alone", null, (tx) => tx.all`SELECT * FROM domains`)).toEqual([]);
});
