import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardText } from "../core/search/arbitraries.ts";
import { setUp } from "../support/crawler.ts";
import { scratchFolder } from "../support/stores.ts";
import { page, prose, range } from "../support/web.ts";

const WORDS = [
  "base",
  "backup",
  "hot",
  "standby",
  "pg_dump",
  "東京",
  "京都",
  "می‌خواهم",
  "کتاب",
  "हिन्दी",
  "Größe",
  "x".repeat(3000),
];

test("both stores find the same pages, in much the same order, even past the limits of a tsvector", async () => {
  const texts = fc.sample(fc.array(fc.constantFrom(...WORDS.slice(0, -1)), { minLength: 1, maxLength: 8 }), {
    seed: 1,
    numRuns: 40,
  });
  const bodies = [
    ...texts.map((words, n) => `${words.join(" ")} ${prose(n, 5 + 3 * n)}`),
    `${"the cat ".repeat(400)} the standby`,
    `${prose("long", 17_000)} late phrase here`,
    `${WORDS.at(-1)} ends`,
  ];
  const { open, freshet, web } = await setUp(({ path }) => {
    if (path === "/")
      return page(
        "Home",
        range(bodies.length).map((n) => `/d/${n}`),
      );
    const n = Number(/^\/d\/(\d\d?)$/.exec(path)?.[1]);
    return bodies[n] && page(n % 5 === 0 ? "Hot news" : "News", [], { body: `<p>${bodies[n]}</p>` });
  });
  const sqlite = await open({ db: join(scratchFolder(), "other.db") });
  for (const store of [freshet, sqlite]) await store.crawl(web.url());
  const urls = async (store, query) => (await store.search(query, { limit: 100 })).map(({ url }) => url);

  for (const query of ['"the standby"', '"late phrase"', '"late phr"*', `${WORDS.at(-1).slice(0, 900)}*`]) {
    expect(await urls(freshet, query)).toHaveLength(1);
  }
  for (const query of ['"phrase late"', '"news late"', 'cat -"the standby"'])
    expect(await urls(freshet, query)).toEqual([]);
  for (const query of ["hot", "backup standby", "東京 OR کتاب"]) {
    expect((await urls(freshet, query)).slice(0, 5)).toEqual((await urls(sqlite, query)).slice(0, 5));
  }

  const word = fc.constantFrom(...WORDS.slice(0, -1), "ba*", "OR", "site:site.test/d/1", "site:other.test");
  const token = fc.oneof(
    word,
    word.map((it) => `-${it}`),
    fc.tuple(word, word).map((pair) => `"${pair.join(" ")}"`),
  );
  const query = fc.oneof(
    fc.array(token, { minLength: 1, maxLength: 3 }).map((tokens) => tokens.join(" ")),
    awkwardText,
  );
  const property = fc.asyncProperty(query, async (text) => {
    expect((await urls(freshet, text)).sort()).toEqual((await urls(sqlite, text)).sort());
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
