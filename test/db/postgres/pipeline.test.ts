import { expect, onTestFinished, test, vi } from "vitest";
import { PostgresSession } from "../../../src/db/postgres/session.ts";
import { emptyStore, sqlOn } from "../../support/stores.ts";
import { transactionsOn } from "../../support/transactions.ts";

async function setUp() {
  const db = await emptyStore();
  const transact = await transactionsOn(db);
  const execute = vi.spyOn(PostgresSession.prototype, "execute");
  onTestFinished(() => execute.mockRestore());
  const domains = async () => (await sqlOn(db, "SELECT name FROM domains ORDER BY name")).map(({ name }) => name);
  return { db, transact, domains, roundTrips: () => execute.mock.calls.length };
}

const addDomain = (tx, name) => tx.insert("domains", [{ name, blockedUntil: 0 }]);

test("writes go with the next query or the commit, and queries made together share a round trip", async () => {
  const { transact, domains, roundTrips } = await setUp();
  const seen = await transact(async (tx) => {
    await addDomain(tx, "a");
    await addDomain(tx, "b");
    await tx.update("domains", "name", [{ name: "a", blockedUntil: 5 }]);
    const both = await Promise.all(["a", "b"].map((name) => tx.get`SELECT * FROM domains WHERE name = ${name}`));
    await tx.run`DELETE FROM domains WHERE name = ${"a"}`;
    return both;
  });
  expect(seen).toEqual([
    { name: "a", blockedUntil: 5 },
    { name: "b", blockedUntil: 0 },
  ]);
  expect(roundTrips()).toBe(3);
  expect(await domains()).toEqual(["b"]);
});

test("a write that fails undoes its transaction, and leaves the connection's statements usable", async () => {
  const { transact, domains } = await setUp();
  const write = (name) => async (tx) => {
    await tx.run`INSERT INTO domains VALUES ('before', 0)`;
    await addDomain(tx, name);
    await tx.run`INSERT INTO domains VALUES ('after', 0)`;
  };
  await expect(transact(write(null))).rejects.toThrow(/null value in column "name"/);
  expect(await domains()).toEqual([]);
  await transact(write("good"));
  expect(await domains()).toEqual(["after", "before", "good"]);
});

test("nothing of a failed operation reaches the next transaction", async () => {
  const { transact, domains } = await setUp();
  let ended = null;
  const failing = transact(async (tx) => {
    ended = tx;
    await addDomain(tx, "unsent");
    throw new Error("a bug");
  });
  await expect(failing).rejects.toThrow("a bug");
  await transact(async (tx) => {
    await expect(ended.runAndCount`INSERT INTO domains VALUES ('late', 0)`).rejects.toThrow(/had ended/);
    await addDomain(tx, "next");
  });
  expect(await domains()).toEqual(["next"]);
});

test("a write that waits for the write lock sees what its holder did, even when it drops its plans", async () => {
  const { db, transact } = await setUp();
  const other = await transactionsOn(db);
  const now = performance.now.bind(performance);
  const later = vi.spyOn(performance, "now").mockImplementation(() => now() + 60_000);
  onTestFinished(() => later.mockRestore());
  let waiting = null;
  await other(async (tx) => {
    await addDomain(tx, "a");
    waiting = transact((tx) => tx.all`SELECT name FROM domains`);
    const waiter = () => tx.get`
      SELECT 1 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))`;
    await vi.waitUntil(waiter, { timeout: 60_000, interval: 5 });
  }, "alone");
  expect(await waiting).toEqual([{ name: "a" }]);
});

test("a long run of writes is sent in parts", async () => {
  const { transact, roundTrips } = await setUp();
  await transact(async (tx) => {
    for (const urlId of [1, 2, 3, 4]) await tx.insert("links", [{ urlId, targets: new Uint8Array(600_000) }]);
  });
  expect(roundTrips()).toBe(4);
});

test("text, bytes and numbers arrive as they were when the write was made", async () => {
  const { transact } = await setUp();
  const texts = ["", "NULL", 'a "b", {c} \\ d', " ", "naïve 河 🙂", "\\x00"];
  const rows = [...texts, null].map((problem, index) => ({
    origin: `origin ${index}`,
    hostId: index - 2 ** 53 + 1,
    problem,
    awaitsHop: 0,
    expiresAt: index,
    body: index === 1 ? null : Buffer.from([0, 92, 34, 255, 1, 2]).subarray(index),
  }));
  const expected = rows.map((row) => ({ ...row, body: row.body && Buffer.from(row.body) }));
  await transact(async (tx) => {
    await tx.insert("robots", rows);
    await tx.run`INSERT INTO links (url_id, targets) VALUES (1, ${rows[0].body})`;
    for (const { body } of rows) body?.fill(7);
    expect(await tx.all`SELECT * FROM robots ORDER BY origin`).toMatchObject(expected);
    expect(await tx.get`SELECT targets FROM links`).toEqual({ targets: expected[0].body });
    expect(await tx.all`SELECT 1 FROM robots WHERE problem IN ${texts}`).toHaveLength(texts.length);

    // PostgreSQL's text can hold neither U+0000 nor half of a surrogate pair.
    const names = ["a\0b", "c\uD83D", "\uDE42d"];
    await tx.insert(
      "domains",
      names.map((name) => ({ name, blockedUntil: 0 })),
    );
    const found = await tx.all`SELECT name FROM domains WHERE name IN ${names} ORDER BY name`;
    expect(found.map(({ name }) => name)).toEqual(["a\uFFFDb", "c\uFFFD", "\uFFFDd"]);
  });
});
