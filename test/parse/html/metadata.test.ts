import { describe, expect, test } from "vitest";
import { extractPage } from "../../../src/parse/html/extract-page.ts";
import { PAGE_URL, read } from "./read.ts";

const paths = (html: string) => read(html).links.map(({ url }) => url.replace("https://site.example", ""));

describe("links", () => {
  test("come from the whole page, distinct and in order", () => {
    const html = `<link rel=next href=2><link rel=stylesheet href=s.css><link rel=alternate hreflang=de href=/de>
      <nav><a href="/a?utm_source=x#top">a</a></nav><a href=" /a ">again</a><area href=../map><iframe src=f></iframe>
      <a href="mailto:a@site.example">m</a><a href="javascript:go()">j</a><a href="?a=1&amp;b=2&copy=3">q</a>
      <template><a href=/inert>t</a></template><script>"<a href=/code>"</script><noscript><a href=/plain>n</a></noscript>`;
    expect(paths(html)).toEqual([
      "/docs/2",
      "/de",
      "/a",
      "/map",
      "/docs/f",
      "/docs/page.html?a=1&b=2&copy=3",
      "/plain",
    ]);
  });

  test("use the first base, even a late one", () => {
    expect(paths("<a href=a>a</a><base target=_top><base href=/one/><base href=/two/>")).toEqual(["/one/a"]);
    expect(paths('<base href="javascript:x"><a href=a>a</a>')).toEqual(["/docs/a"]);
  });

  test("are nofollow only if every link to the address is", () => {
    const html = '<a href=/a rel="ugc,noopener"></a><a href=/b rel=Sponsored></a><a href=/b></a><a href=/c rel=me></a>';
    expect(read(html).links.map((link) => link.nofollow)).toEqual([true, false, false]);
  });

  test("have a UTF-8 path and a query in the page's encoding", () => {
    const html = Buffer.from('<meta charset=windows-1251><a href="/\xEC?q=\xEC&#x4E2D;">', "latin1");
    expect(extractPage(html, { url: PAGE_URL }).links[0]?.url).toBe("https://site.example/%D0%BC?q=%EC%26%2320013%3B");
  });
});

describe("metadata", () => {
  test("is read from the head", () => {
    const page = read(`<html lang=pt_BR><title> Rio &amp;\n<b>mar</title><meta name=Description content=" Cheia ">
      <noscript><img src=pixel.gif></noscript><link rel=canonical href=/rio>
      <link rel=alternate type=application/atom+xml href=/feed><link rel=alternate type=application/json href=/api/1>
      <body><title>Second</title>`);
    expect(page).toMatchObject({
      title: "Rio & <b>mar",
      description: "Cheia",
      language: "pt-BR",
      canonical: "https://site.example/rio",
      feeds: ["https://site.example/feed"],
    });
  });

  test("is null when absent", () => {
    const page = read("<svg><title>Icon</title></svg><p>Text<link rel=canonical href=/other>");
    expect(page).toMatchObject({ title: null, description: null, language: null, canonical: null, refresh: null });
  });

  test.each([
    ["0; url=/new", 0, "/new"],
    ["3,URL = '/new' and more", 3, "/new"],
    ["0;/new", 0, "/new"],
    [" 2.9 /new", 2, "/new"],
    [".5;url='/it is", 0, "/it%20is"],
    ["0;urls", 0, "/docs/urls"],
    ["600; url=/logout", 600, "/logout"],
    ["0; url=/app/#/guide", 0, "/app/#/guide"],
    ["0; url=page.html#top", 0, "/docs/page.html"],
    ["5", 5, "/docs/page.html"],
  ])("refresh %j leads after %d s to %s", (content, seconds, path) => {
    const { refresh } = read(`<meta http-equiv=Refresh content="${content}">`);
    expect(refresh).toEqual({ by: "refresh", seconds, target: `https://site.example${path}` });
  });

  test.each(["url=/new", "0url=/new", "-1; url=/new", "", "0; url=mailto:a@b.example"])(
    "refresh %j is ignored",
    (content) => {
      expect(read(`<meta http-equiv=Refresh content="${content}">`).refresh).toBeNull();
    },
  );

  test("a delay of hundreds of digits is still a number", () => {
    const { refresh } = read(`<meta http-equiv=refresh content="${"9".repeat(400)};url=/a">`);
    expect(refresh.seconds).toBe(Number.MAX_SAFE_INTEGER);
  });

  test("a refresh for browsers without scripts is ignored", () => {
    expect(read('<noscript><meta http-equiv=refresh content="0;url=/no-js"></noscript>').refresh).toBeNull();
  });

  test("robots tags apply to everyone or to the agent they name", () => {
    const html = "<meta name=ROBOTS content=nofollow><meta name=otherbot content=noindex>";
    expect(read(html)).toMatchObject({ noindex: false, nofollow: true });
    expect(read(html, { agent: "OtherBot" })).toMatchObject({ noindex: true, nofollow: true });
  });
});

test.each([
  ["<p>Open</p><div data-nosnippet><p>Shut</p></div>", "Open"],
  ["<section DATA-NOSNIPPET=false><main><p>Shut</p></main></section>", ""],
  ["<body data-nosnippet><p>Shut</p>", ""],
  ["<p>Open</p><pre>a <span data-nosnippet>key</span></pre>", "Open\na"],
  ["<nav data-nosnippet><a href=/>Home</a></nav><main><p>Open</p></main>", null],
])("of %s, a snippet may come from %j", (html, snippetText) => {
  expect(read(html).snippetText).toBe(snippetText);
});
