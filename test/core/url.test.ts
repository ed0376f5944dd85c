import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { hostOf, normalizeUrl, originOf } from "../../src/core/url.ts";

const SITE = "https://site.example";
const TOKEN = "9f86d081884c7d659a2feaa0c55ad015";

describe("normalizeUrl", () => {
  test.each([
    ["HTTPS://Site.Example:443", `${SITE}/`],
    [" https://site.example/a\n/b ", `${SITE}/a/b`],
    ["http://bücher.example:80/ü", "http://xn--bcher-kva.example/%C3%BC"],
    ["https://ann:secret@site.example/", `${SITE}/`],
    ["http://0x7f.1/", "http://127.0.0.1/"],
  ])("reads %j as %s", (url, expected) => {
    expect(normalizeUrl(url)).toBe(expected);
  });

  test.each([
    ["../c", "/c"],
    ["", "/a/b?q=1"],
    ["#top", "/a/b?q=1"],
    ["?", "/a/b"],
    ["\\x\\y", "/x/y"],
    ["/%7euser/%2f%c3%a9?%61=%3d", "/~user/%2F%C3%A9?a=%3D"],
    ["/x/%2e%2E/y", "/y"],
    ["/?utm_source=x&id=1&UTM_Medium=y&fbclid", "/?id=1"],
    ["/?%75tm_source=x&gclid=1", "/"],
    ["/cart;JSESSIONID=A1.node2;v=2?item=3", "/cart;v=2?item=3"],
    ["/x/..;jsessionid=1/y", "/y"],
    ["/?PHPSESSID=abc;topic=5;start=20", "/?topic=5;start=20"],
    ["/?topic=5;PHPSESSID=abc;start=20", "/?topic=5;start=20"],
    ["/?CFID=17&p=2&CFTOKEN=93", "/?p=2"],
    ["/?CFID=17&p=2", "/?CFID=17&p=2"],
    [`/?t=1&sid=${TOKEN}`, "/?t=1"],
    ["/(S(lit3py55t21z5v55vlm25s55))/a.aspx", "/a.aspx"],
    ["/shop/(X(1)S(lit3py55t21z5v55vlm25s55))/a.aspx", "/shop/a.aspx"],
  ])("resolves the link %j to %s", (link, expected) => {
    expect(normalizeUrl(link, `${SITE}/a/b?q=1`)).toBe(SITE + expected);
  });

  test.each([
    "/a//b/",
    "/Index.HTML",
    "/?b=1&a=&&c",
    "/?q=a+b%20c",
    "/?q=why?",
    "/?sid=42",
    "/?sid=20240101000000000000000000042",
    "/?sid=507f1f77bcf86cd799439011",
    "/?session=opening-keynote-of-the-2024-conference",
    `/?commit=${TOKEN}`,
    "/?autm_source=1&gclid_info=2&next=/?utm_source=3",
    "/wiki/(S(n))/proof",
    "/100%/%4%31",
    "/@ann;v=1",
  ])("leaves %s alone", (path) => {
    expect(normalizeUrl(SITE + path)).toBe(SITE + path);
  });

  test.each([
    "",
    "/relative",
    "mailto:a@site.example",
    "javascript:void(0)",
    "ftp://site.example/",
    "http://",
    "http://a b/",
  ])("refuses %j", (url) => {
    expect(normalizeUrl(url)).toBeNull();
  });

  test("has no length limit", () => {
    const url = `${SITE}/${"/(A(a)%".repeat(50_000)}?${"sid=a;".repeat(50_000)}`;
    expect(normalizeUrl(url)).toBe(url);
  });
});

describe("properties of normalizeUrl", () => {
  const seeded = { seed: 3986, numRuns: 1000 };
  const word = fc.stringMatching(/^[a-cA-C0-9~-]{1,3}$/);
  const resource = fc.record({ path: fc.array(word, { maxLength: 3 }), query: fc.array(word, { maxLength: 3 }) });
  const spell = ({ path, query }: { path: string[]; query: string[] }) =>
    `${SITE}/${path.join("/")}${query.length > 0 ? `?${query.join("&")}` : ""}`;

  test("a second pass changes nothing", () => {
    const pieces = [..."/?&;=#%.\\ é@41", "..", "%2e", "%34", "%25", "%2f", "utm_a", ";jsessionid=", `sid=${TOKEN}`];
    const piece = fc.constantFrom(...pieces, "/(S(lit3py55t21z5v55vlm25s55))");
    const awkward = fc.array(piece, { maxLength: 12, size: "max" }).map((parts) => `${SITE}/${parts.join("")}`);
    const property = fc.property(fc.oneof(awkward, fc.webUrl({ withQueryParameters: true })), (url) => {
      const once = normalizeUrl(url);
      if (once !== null) expect(normalizeUrl(once)).toBe(once);
    });
    fc.assert(property, seeded);
  });

  test("equivalent spellings agree", () => {
    const escaped = (text: string) => Buffer.from(text).toString("hex").replace(/../g, "%$&");
    const property = fc.property(resource, fc.nat(3), ({ path, query }, at) => {
      const noisyQuery = query.map(escaped).toSpliced(at, 0, "utm_source=feed").join("&");
      const noisy = `HTTPS://SITE.example:443/x/.././${path.map(escaped).join("/")};jsessionid=1?${noisyQuery}#top`;
      expect(normalizeUrl(noisy)).toBe(spell({ path, query }));
    });
    fc.assert(property, seeded);
  });

  test("distinct resources stay distinct", () => {
    const property = fc.property(resource, ({ path, query }) => {
      const url = spell({ path, query });
      const neighbours = new Set([
        url,
        url.toLowerCase(),
        url.replace("https", "http"),
        spell({ path, query: query.toReversed() }),
        spell({ path: [...path, ""], query }),
        spell({ path: ["", ...path], query }),
        spell({ path: [path.join("%2F")], query }),
        spell({ path, query: [...query, "sid=42"] }),
      ]);
      expect(new Set([...neighbours].map((neighbour) => normalizeUrl(neighbour))).size).toBe(neighbours.size);
    });
    fc.assert(property, seeded);
  });
});

test.each([
  ["http://a/", "a", "http://a"],
  ["https://site.example/a//b?c=/", "site.example", SITE],
  ["http://[::1]:8080/", "[::1]:8080", "http://[::1]:8080"],
])("%s has the host %s and the origin %s", (url, host, origin) => {
  expect([hostOf(url), originOf(url)]).toEqual([host, origin]);
});
