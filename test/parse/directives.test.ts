import { expect, test } from "vitest";
import { canonicalFromLinkHeader, parseRobotsHeader } from "../../src/parse/directives.ts";

test.each([
  [[], false, false],
  [["NOINDEX"], true, false],
  [["none"], true, true],
  [["noindex nofollow"], true, true],
  [["all", "nofollow"], false, true],
  [["otherbot: noindex, nofollow"], false, false],
  [["otherbot: noindex", "nofollow"], false, true],
  [["otherbot: nofollow, FreshetBot: noindex"], true, false],
  [["max-image-preview: none"], false, false],
  [["max-snippet:20, noindex"], true, false],
  [["freshetbot: max-image-preview:none, nofollow"], false, true],
  [["unavailable_after: Friday, 25 Jun 2010 15:00:00 PST, noindex"], true, false],
])("X-Robots-Tag %j gives noindex %s and nofollow %s", (values, noindex, nofollow) => {
  expect(parseRobotsHeader(values, "Freshetbot")).toEqual({ noindex, nofollow });
});

test.each([
  [['</a>; rel="canonical"'], "https://site.example/a"],
  [["</s.css>; rel=preload, </a,b#top>; REL=Canonical"], "https://site.example/a,b"],
  [["</s.css>; rel=preload", '<b>; title="x, <y>"; rel="alternate canonical"'], "https://site.example/docs/b"],
  [['</a>; title="; rel=canonical"; rel=next'], null],
  [["<mailto:a@site.example>; rel=canonical"], null],
  [[], null],
])("Link %j names the canonical %s", (values, expected) => {
  expect(canonicalFromLinkHeader(values, "https://site.example/docs/")).toBe(expected);
});
