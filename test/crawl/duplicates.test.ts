import { describe, expect, test } from "vitest";
import { setUp } from "../support/crawler.ts";
import { page, prose, range, redirect } from "../support/web.ts";

const canonical = (url, more = {}) => ({ head: `<link rel="canonical" href="${url}">`, ...more });

describe("duplicates", () => {
  test("fold into one within a site, and never across sites", async () => {
    const site = { "/": page("Home", ["/a", "/copy"]), "/a": page("Same"), "/copy": page("Same") };
    const { crawl, web, indexed, inspect } = await setUp(site);
    await crawl(["/", web.url("/", "mirror.test")]);
    expect(await indexed()).toEqual(["/", "/a", web.url("/", "mirror.test"), web.url("/a", "mirror.test")]);
    expect(await inspect("/copy")).toMatchObject({ reason: "duplicate", target: web.url("/a") });
  });

  test("a copy takes over when its original changes", async () => {
    const site = { "/": page("Home", ["/a", "/copy"]), "/a": page("Same"), "/copy": page("Same") };
    const { crawl, news } = await setUp(site, { etags: true });
    await crawl();
    await news();
    site["/a"] = page("Same", [], { body: `<p>${prose("Same")} And more.</p>` });
    await crawl();
    expect(await news()).toEqual(["added /copy", "changed /a"]);
  });

  test("copies that change together stay one page", async () => {
    const site = { "/": page("Home", ["/a", "/copy"]), "/a": page("Same"), "/copy": page("Same") };
    const { crawl, news } = await setUp(site, { etags: true });
    await crawl();
    await news();
    site["/a"] = site["/copy"] = page("Same", [], { body: `<p>${prose("Same")} And more.</p>` });
    await crawl();
    expect(await news()).toEqual(["changed /a"]);
  });

  test("near-duplicates stay, and are grouped in search", async () => {
    const version = (n) => page("Guide", [], { body: `<p>Numbat ${prose("guide", 600)} Version ${n}.</p>` });
    const site = {
      "/": page("Home", ["/v1", "/v2", "/other"]),
      "/v1": version(1),
      "/v2": version(2),
      "/other": page("Numbat"),
    };
    const { crawl, web, freshet } = await setUp(site);
    expect((await crawl()).indexed).toBe(4);
    const hits = await freshet.search("numbat");
    expect(hits.map(({ url, similar }) => [url, ...similar])).toEqual([
      [web.url("/other")],
      [web.url("/v1"), web.url("/v2")],
    ]);
  });
});

describe("a canonical link", () => {
  test.each([
    ["the same", ""],
    ["nearly the same", "Printed copy."],
  ])("picks which of two pages stays, when they are %s", async (_, extra) => {
    const article = (more) => `<p>${prose("article", 1500)} ${more}</p>`;
    const site = {
      "/": page("Home", ["/print"]),
      "/print": page("Article", [], canonical("/article", { body: article(extra) })),
      "/article": page("Article", [], { body: article("") }),
    };
    const { crawl, indexed, news } = await setUp(site);
    await crawl();
    expect(await indexed()).toEqual(["/", "/article"]);
    await news();
    await crawl();
    expect(await news()).toEqual([]);
  });

  test("that redirects back leaves one page", async () => {
    const site = {
      "/": page("Home", ["/v2/start"]),
      "/v2/start": page("Start", [], canonical("/start")),
      "/start": redirect("/v2/start"),
    };
    const { crawl, indexed, web } = await setUp(site);
    await crawl();
    expect(await indexed()).toEqual(["/", "/v2/start"]);
    expect(web.hits("/v2/start")).toHaveLength(1);
  });

  test("is not believed of fifty different pages", async () => {
    const paths = range(50).map((n) => `/p/${n}`);
    const { crawl } = await setUp(({ path }) =>
      path === "/" || paths.includes(path) ? page(path, paths, canonical("/")) : undefined,
    );
    expect((await crawl()).indexed).toBe(51);
  });
});

describe("soft 404s", () => {
  const home = page("Home", ["/real", "/about-errors", "/gone", "/old/gone%20too", "/blog/post", "/blog/lost"]);
  const real = {
    "/": home,
    "/real": page("Real"),
    "/blog/post": page("Post"),
    "/about-errors": page("What 404 Not Found means", [], {
      body: `<p>Nothing here: that is what a 404 page says. ${prose("errors")}</p>`,
    }),
  };
  const nothingHere = ({ path }) =>
    `<title>Oops</title><p>Nothing here: ${decodeURIComponent(path)}</p><a href="more/">More</a>`;

  test.each([
    ["an error that echoes the path", nothingHere],
    ["the home page", () => home],
    [
      "an error with a request id",
      ({ nth, path }) => page("Hupsz", [], { body: `<p>Nincs ilyen oldal. Azonosító: a${path.length}f${nth}</p>` }),
    ],
    [
      "a redirect to an error page",
      ({ path }) => (path === "/error" ? page("Sorry, page not found") : redirect("/error", 302)),
    ],
    [
      "an error under one directory only",
      (visit) => (visit.path.startsWith("/blog/") ? nothingHere(visit) : undefined),
    ],
    [
      "an error title, for deleted pages only",
      ({ path }) => (path === "/gone" ? "<title>Page not found - Shop</title>Sorry." : undefined),
    ],
  ])("are not indexed when unknown paths give %s", async (_, fallback) => {
    const { crawl, indexed } = await setUp((visit) => real[visit.path] ?? fallback(visit));
    expect((await crawl("/", { maxPages: 50 })).skipped["soft-404"]).toBeGreaterThan(0);
    expect(await indexed()).toEqual(Object.keys(real).sort());
  });
});
