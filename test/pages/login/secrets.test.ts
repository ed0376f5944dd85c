import { expect, test } from "vitest";
import { hasKey, withoutKeys } from "../../../src/core/link-keys.ts";
import { secretsOfRequest } from "../../../src/pages/policy/login/echoed-secrets.ts";
import { collect, setUp } from "../../support/crawler.ts";
import { page, prose, redirect } from "../../support/web.ts";

const KEY = "9f86d081884c7d659a2feaa0c55ad015";
const SESSION = "k3j5h7g9f1d2s4a6q8w0";
const at = (path) => `https://a.test${path}`;

test.each([
  "/issues.atom?key=KEY",
  "/activity?format=rss&u=7&k=KEY",
  "/calendar/KEY.ics",
  "/rss/KEY/news",
  "/export.csv?api_key=KEY",
  "/get?id=5&passkey=KEY",
  "/x?_wpnonce=KEY",
])("%s has its key withheld, and is still known to have had one", (path) => {
  const withheld = withoutKeys(at(path.replace("KEY", KEY)));
  expect([withheld, hasKey(withheld)]).toEqual([at(path.replace("KEY", "withheld")), true]);
});

test("addresses that only name a record have no key", () => {
  const paths = [
    `/record?key=${KEY}`,
    `/commit/${KEY}`,
    `/feed/${KEY}`,
    "/spaces?spaceKey=HANDBOOK",
    "/taxes-withheld",
  ];
  const others = [`/feed?pageToken=${KEY}`, "/posts.rss?category=announcements", "/?author=alexandra"];
  expect([...paths, ...others].map(at).filter(hasKey)).toEqual([]);
});

test("only the cookies and headers that identify the user are secrets", () => {
  const cookie = `app_sid=${SESSION}; project=${KEY}; csrftoken=${KEY}; sidebar=open-since-2024-01-01; auth=1`;
  expect(secretsOfRequest({ cookie, authorization: `Bearer ${KEY}x`, "x-tenant": KEY })).toEqual([SESSION, `${KEY}x`]);
});

test("neither a personal key nor the session reaches a stored URL, text or Markdown", async () => {
  const links = [
    `/issues.atom?key=${KEY}`,
    `https://calendar.test/${KEY}.ics`,
    `/topic?s=${SESSION}&amp;id=1`,
    `/topic?id=2&amp;s=${SESSION}`,
    "/download",
    "/notes.md",
  ];
  const body = `<p>${prose("Home")} ${links.map((link) => `<a href="${link}">see</a>`)} Your session: ${SESSION}</p>`;
  const { open, web, indexed, inspect, sql } = await setUp({
    "/": page("Home", [], { body: `${body}<img alt="Chart" src="/chart.png?token=${KEY}">` }),
    "/topic?id=1": page("One"),
    "/topic?id=2": page("Two"),
    "/download": redirect(`/file?access_token=${KEY}`, 302),
    "/notes.md": { headers: { "content-type": "text/markdown" }, body: `# Notes\n\n[One](/topic?id=1&s=${SESSION})` },
  });
  const freshet = await open({ sites: [{ url: web.url(), headers: { cookie: `session=${SESSION}` } }] });
  await freshet.crawl();
  expect(await indexed()).toEqual(["/", "/notes.md", "/topic?id=1", "/topic?id=2"]);
  expect(await inspect(links[0])).toMatchObject({ reason: "unsafe-link" });
  const stored = JSON.stringify([
    await sql("SELECT url, detail FROM urls"),
    await sql("SELECT urls FROM outside_lists"),
    await collect(freshet.pages()),
  ]);
  expect(stored).toContain("issues.atom?key=withheld)");
  expect([stored.includes(KEY), stored.includes(SESSION)]).toEqual([false, false]);
});
