import { expect, onTestFinished, test } from "vitest";
import { openStore } from "../../src/engine/store/open.ts";
import { catchUpSearch } from "../../src/search/catch-up.ts";
import { setUp } from "../support/crawler.ts";
import { hubSite, page, prose, text } from "../support/web.ts";

/** A crawled site, and a second connection to its store, which has drafted all its pages afresh. */
async function drafted() {
  const site = hubSite(12);
  const write = (path, body) => (site[path] = page(path, [], { body: `<p>${prose(path)} ${body}</p>` }));
  write("/p/1", 'A zeppelin, and <a href="/p/3">the marmot</a> as well.');
  write("/p/2", "A zeppelin.");
  const crawler = await setUp(site);
  const { crawl, db, clock, sql, web } = crawler;
  await crawl();
  const { store, close } = await openStore(db, { create: false, clock });
  onTestFinished(close);
  const rewind = () => sql("UPDATE counters SET value = 0 WHERE name = 'last_searchable_change'");
  await rewind();
  expect(await store.draftSearch()).toBe("current");
  const request = { match: "any", correct: false, offset: 0, limit: 50, inFeeds: false, subscriber: null };
  const find = async (query) =>
    (await store.search({ query, ...request })).hits.map(({ url }) => url.replace(web.url(""), "")).sort();
  return { ...crawler, site, write, store, rewind, find };
}

test("a crawl's draft is saved once it is a few seconds old, with the text of its links", async () => {
  const { store, clock, find } = await drafted();
  await catchUpSearch(store, undefined, { mayLag: true });
  expect(await store.searchLag()).toBe(13);
  clock.skip(5000);
  await catchUpSearch(store, undefined, { mayLag: true });
  expect(await store.searchLag()).toBe(0);
  expect(await find("marmot")).toEqual(["/p/1", "/p/3"]);
});

test("pages that are edited or removed after they were drafted end up as they are now", async () => {
  const { store, site, write, crawl, rewind, find } = await drafted();
  write("/p/1", "A gondola.");
  site["/p/2"] = { status: 410 };
  await crawl();
  await rewind();
  expect(await store.draftSearch()).toBe("due");
  expect(await store.updateSearch()).toBe(13);
  expect(await find("zeppelin")).toEqual(["/p/1"]);
  await catchUpSearch(store);
  expect([await find("zeppelin"), await find("marmot"), await find("gondola")]).toEqual([[], [], ["/p/1"]]);
});

test("a draft is dropped if another process has indexed its changes", async () => {
  const { store, write, crawl, find } = await drafted();
  write("/p/1", "A gondola.");
  await crawl();
  expect(await store.updateSearch()).toBe(0);
  expect([await find("zeppelin"), await find("gondola")]).toEqual([["/p/2"], ["/p/1"]]);
});

test("a draft is dropped if a restore has taken its changes out of the log", async () => {
  const { store, sql } = await drafted();
  await sql("DELETE FROM changes WHERE cursor = (SELECT max(cursor) FROM changes)");
  expect(await store.updateSearch()).toBe(12);
});

test("a draft is dropped after a restore even if newer changes have been logged since", async () => {
  const { store, sql } = await drafted();
  await sql("DELETE FROM changes WHERE cursor = (SELECT max(cursor) FROM changes)");
  await sql(`UPDATE changes SET cursor = cursor + 1000000000000, subject_id = 999999
    WHERE cursor = (SELECT max(cursor) FROM changes)`);
  await store.draftSearch();
  expect(await store.updateSearch()).toBe(12);
});

test("a draft is dropped if a restore has undone a later change, whose text it has read", async () => {
  const { store, sql, site, write, crawl, rewind } = await drafted();
  for (let n = 0; n < 100; n++) write(`/new/${n}`, "");
  site["/p/0"] = page("More", Object.keys(site));
  await crawl();
  await store.updateSearch();
  await rewind();
  expect(await store.draftSearch()).toBe("behind");
  await sql("DELETE FROM changes WHERE cursor = (SELECT max(cursor) FROM changes)");
  // The draft had one step's worth.
  expect(await store.updateSearch()).toBeGreaterThan(100);
});

test("a page that changed twice before it was drafted does not end the draft", async () => {
  const { store, site, write, crawl, rewind, find } = await drafted();
  write("/p/1", "A gondola.");
  site["/p/2"] = { status: 410 };
  await crawl();
  await store.updateSearch();
  await rewind();
  expect([await store.draftSearch(), await store.updateSearch()]).toEqual(["current", 15]);
  expect([await find("zeppelin"), await find("gondola")]).toEqual([[], ["/p/1"]]);
});

test("pages that overfill a draft go into the next segment", async () => {
  const site = hubSite(3);
  // They pack so small that one step takes them all.
  for (const n of [0, 1, 2]) site[`/p/${n}`] = text(`number${n} ${"x".repeat(4_100_000)}`);
  const { crawl, db, clock, sql, freshet } = await setUp(site);
  await crawl();
  const { store, close } = await openStore(db, { create: false, clock });
  onTestFinished(close);
  await sql("UPDATE counters SET value = 0 WHERE name = 'last_searchable_change'");
  expect([await store.draftSearch(), await store.updateSearch(), await store.updateSearch()]).toEqual(["due", 3, 1]);
  expect(await freshet.search("number0 number1 number2")).toHaveLength(3);
});
