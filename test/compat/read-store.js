const QUERIES = ["sluice", '"granite posts"', "oak", "春汛", "win*", "otters site:blog.test", "flood"];
const SUBSCRIBERS = ["ann", "bob", "app:reader/cy"];
const OTHER_URLS = ["old", "moved", "copy", "private", "missing"].map((path) => `http://docs.test/${path}`);
/** Wording, ranking and estimates, which a later version may improve. */
const NOT_PROMISED = [
  "explanation",
  "error",
  "nextFetchWhy",
  "score",
  "snippet",
  "highlights",
  "staleShare",
  "changesPerDay",
  "neededPerDay",
];

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

/** All that the library tells of a store. Keep each key and what it asks: the committed records have them. */
export async function readStore(freshet) {
  const { feeds, sinks, review, tokens } = freshet;
  const each = async (keys, read) =>
    Object.fromEntries(await Promise.all(keys.map(async (key) => [key, await read(key)])));
  const search = async (query, options) =>
    (await freshet.search(query, options)).sort((a, b) => (a.url < b.url ? -1 : 1));
  const pages = await collect(freshet.pages({ chunks: true }));
  const readings = {
    status: await freshet.status(),
    pages,
    inspections: await each([...pages.map(({ url }) => url), ...OTHER_URLS], (url) => freshet.inspect(url)),
    diff: await freshet.diff("http://docs.test/install"),
    changes: await collect(freshet.changes({ since: 0 })),
    updateIds: (await collect(freshet.updates({ since: 0 }))).map(({ cursor, id }) => `${cursor} ${id}`),
    hits: await each(QUERIES, search),
    feeds: await collect(feeds.list()),
    entries: await collect(feeds.entries()),
    subscribers: await each(SUBSCRIBERS, async (subscriber) => ({
      opml: (await feeds.export({ subscriber })).match(/<outline.*/g).map((line) => line.trim()),
      hits: await search("flood", { in: "feeds", subscriber }),
    })),
    refused: await collect(sinks.refused("stored")),
    screenings: await collect(review.list({ all: true })),
    blockLists: await review.blockLists(),
    tokens: await tokens.list(),
  };
  return JSON.parse(JSON.stringify(readings, (key, value) => (NOT_PROMISED.includes(key) ? undefined : value)));
}

export function stoppedClock(at) {
  return { now: () => at, sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)) };
}
