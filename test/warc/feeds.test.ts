import { expect, test } from "vitest";
import { scratchFolder } from "../support/crawler.ts";
import { item, rss, setUpFeeds } from "../support/feeds.ts";
import { exchangesIn } from "./read.ts";

test("shared feeds are archived, and private ones are not", async () => {
  const warc = scratchFolder();
  const { freshet, web, add } = await setUpFeeds(() => rss([item(1)]), { warc });
  await add("/shared", "ann");
  await add("/keyed?token=hush-hush", "ann");
  await freshet.feeds.add(web.url("/unlisted"), { subscriber: "ann", secret: true });
  expect(web.pagePaths()).toHaveLength(3);
  expect((await exchangesIn(warc)).map(({ path }) => path)).toEqual(["/shared"]);
});
