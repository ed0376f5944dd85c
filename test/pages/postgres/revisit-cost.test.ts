import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { SECOND } from "../../../src/core/duration.ts";
import { Thread } from "../../../src/core/thread.ts";
import { operationsByName } from "../../../src/db/operations.ts";
import { PostgresDatabase } from "../../../src/db/postgres/database.ts";
import { PostgresSession } from "../../../src/db/postgres/session.ts";
import { APPLICATION } from "../../../src/engine/store/application.ts";
import { until } from "../../support/clock.ts";
import { setUp } from "../../support/crawler.ts";

/** The operations of a visit. The first two also run when there is nothing to do, and those calls are left out. */
const HAS_WORKED = {
  releaseDue: (released) => released > 0,
  claim: ({ claimed }) => claimed.length > 0,
  takeAddressSlots: () => true,
  takeTasks: () => true,
  settle: () => true,
  release: () => true,
};
/** These come every few seconds or only behind a pooler, whatever the work is. */
const UNCOUNTED = /clock_readings|^DISCARD PLANS|^SET LOCAL/;

/**
 * Runs those operations in this thread, and lists what each has sent to the server. All operations take turns, or a
 * conflict with a periodic job could repeat one.
 */
async function recordCosts(db) {
  // The stepped clock would wait for ever for an idle connection. It waits for the port below instead.
  const { connect } = pg.Client.prototype;
  const connecting = vi.spyOn(pg.Client.prototype, "connect").mockImplementation(async function () {
    await connect.call(this);
    this.unref();
  });
  const database = await PostgresDatabase.open(db, { create: false });
  connecting.mockRestore();
  const operations = operationsByName(APPLICATION.operations);
  const execute = vi.spyOn(PostgresSession.prototype, "execute");
  const costs = [];
  let latest = Promise.resolve();

  async function perform({ operation, now, input }) {
    const { isolation, run } = operations.get(operation);
    execute.mockClear();
    const result = await database.perform(isolation, now, (tx) => run(tx, ...structuredClone(input)));
    const trips = execute.mock.calls
      .map(([calls]) => calls.map(({ statement }) => statement.text).filter((text) => !UNCOUNTED.test(text)))
      .filter((texts) => texts.length > 0);
    if (HAS_WORKED[operation](result)) costs.push([operation, trips.flat().length, trips.length]);
    return result;
  }

  const { call } = Thread.prototype;
  const calling = vi.spyOn(Thread.prototype, "call").mockImplementation(function (message, ...rest) {
    if (message?.name !== "operation") return call.call(this, message, ...rest);
    const { port1 } = new MessageChannel();
    port1.on("message", () => {});
    latest = latest.then(() =>
      message.operation in HAS_WORKED ? perform(message) : call.call(this, message, ...rest),
    );
    return latest.finally(() => port1.close());
  });
  onTestFinished(async () => {
    for (const spy of [calling, execute]) spy.mockRestore();
    await database.close();
  });
  return costs;
}

test("the statements and round trips of a lone revisit", async () => {
  const routes = {
    "/": '<title>Home</title><a href="/news">News</a>',
    "/news": "<title>News</title><p>Rain today.</p>",
  };
  const { crawl, work, sql, db, clock, news, web } = await setUp(routes, { budget: 100_000 });
  await crawl();
  await news();
  const costs = await recordCosts(db);
  const stop = work();
  const revisit = async () => {
    await clock.sleep(3 * SECOND);
    costs.length = 0;
    await sql(`UPDATE pages SET due_at = 1 WHERE url_id IN (SELECT id FROM urls WHERE url = '${web.url("/news")}')`);
    await until(() => costs.some(([operation]) => operation === "release"));
    return { costs: [...costs], news: await news() };
  };

  // The first fills the caches.
  await revisit();
  const unchanged = await revisit();
  routes["/news"] = "<title>News</title><p>Rain today, and snow tomorrow.</p>";
  const changed = await revisit();
  await stop();

  // Each operation, its statements and its round trips. docs/design/capacity.md gives the total of the round trips.
  const costsWith = (settle) => [
    ["releaseDue", 19, 9],
    ["claim", 16, 6],
    ["takeAddressSlots", 7, 4],
    ["takeTasks", 15, 5],
    ["settle", ...settle],
    ["release", 13, 3],
  ];
  expect(unchanged).toEqual({ costs: costsWith([34, 13]), news: [] });
  expect(changed).toEqual({ costs: costsWith([39, 15]), news: ["changed /news"] });
});
