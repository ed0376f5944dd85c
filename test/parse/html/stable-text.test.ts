import { describe, expect, test } from "vitest";
import { paragraphs, read } from "./read.ts";

const LAYOUTS = {
  "a small page": (part: string) => `<title>Fees</title><h1>Fees</h1><p>Paid at the gate.</p>${part}`,
  "an article": (part: string) =>
    `<meta property="og:type" content="article"><article><h1>Fees</h1>${paragraphs("a", "b", "c")}${part}</article>`,
};

/** Each row is a template, and two values for its `%`. */
const NOISE = [
  ["<footer>%</footer>", "10:30", "11:45"],
  ['<p>Our time: <span id="clock">%</span>', "10:30", "11:45"],
  ["<p>%", "2026-03-01T10:30:05.120Z", "2026-03-02T11:45:59.003Z"],
  ["<p>Generated at %", "Sun, 01 Mar 2026 10:30:05 GMT", "Mon, 02 Mar 2026 09:00:00 GMT"],
  ["<p>Now: %", "Sun Mar 01 2026 10:30:05 GMT+0000 (Coordinated Universal Time)", "Mon Mar 02 2026 09:00:00 GMT+0000"],
  ["<p>This page was rendered in % with 9 queries.", "0.03 s", "120ms"],
  ["<p>Welcome to the office. Server time: %. Please queue.", "9:59:59 AM", "10:00:04 PM"],
  ["<p>Last updated: %", "2026-03-01 10:30:05", "2026-03-01 10:31:09"],
  ['<form><input type="hidden" name="csrf" value="%"></form>', "a1", "b2"],
  ["<p>Request ID: %", "7f3a9c1e-22b0", "c001d00d-9e41"],
  ["<p>Token: %", "k3j4h5g6f7", "0a9s8d7f6g"],
  ["<p>% · 3 likes", "999 views", "1.2k views"],
  ["<p>Views: %", "999", "1,000"],
  ["<p>Comments (%)", "3", "4"],
  ["<p>You are visitor number %.", "41", "42"],
  ["<p>Visitors: %", "41", "42"],
  ["<p>This page has been viewed % times.", "41", "42"],
  ["<p>Posted % by Ann", "3 hours ago", "yesterday"],
  [`<p>Posted % ago. ${"The river is high. ".repeat(12)}`, "3 hours", "1 day"],
  ["<p>Posted %.", "just now", "an hour ago"],
  ["<p>Ann · %", "5m ago", "yesterday"],
  ["<p>Filed by Ann <time>%</time>", "today at 10:30", "2 days ago"],
  ["<p>%", "vor 3 Stunden", "gestern"],
  ["<p>Publié %", "il y a une heure", "il y a 2 jours"],
  ["<p>%", "21 минуту назад", "5 часов назад"],
  ["<p>%", "۳ ساعت پیش", "۲ روز پیش"],
  ["<p>发布于%", "3小时前", "2天前"],
  ["<table><tr><th>Topic<th>Last<tr><td>Help<td>%</table>", "3 minutes ago", "1 hour ago"],
  ["<aside>%</aside>", "Try our boats", "Try our rods"],
  ['<div class="teaser"><a href="/x">%</a></div>', "Boats", "Rods"],
  ['<div class="ad-slot">%</div>', "Boats", "Rods"],
  ['<h2>Related stories</h2><ul><li><a href="/x">%</a></ul>', "Boats", "Rods"],
];

const EDITS = [
  ["<p>Fee: %", "12", "21"],
  ["<div>%</div>", "12", "21"],
  ["<p>The gate opens at %", "10:30", "11:30"],
  ["<p>The race starts on %.", "3 March 2026 at 10:30:00", "4 March 2026 at 10:30:00"],
  ["<p>Last updated: %", "3 March 2026", "4 March 2026"],
  ["<p>The deadline is <time>%</time>", "2026-03-01", "2026-03-02"],
  ["<p>The weir was built % years ago.", "30", "40"],
  ["<p>Built % years ago", "30", "40"],
  ["<p>The council received % comments.", "300", "301"],
  ["<p>Capacity: % visitors", "300", "301"],
  ["<p>Served at %", "7:30", "8:30"],
  ["<p>Session: %", "2026-03-01", "2026-03-02"],
  ["<p>Closed %", "today", "yesterday"],
  ["<p>Version %", "1.2.3", "1.2.4"],
  ["<p>SHA-256: %", "9f86d081884c7d65", "9f86d081884c7d66"],
  ["<p>ACME % · updated 10:30:05", "101.25", "101.26"],
  ["<p>Posted 3 hours ago. Fee: %", "12", "21"],
  ["<table><tr><th>Runner<th>Time<tr><td>Ann<td>%</table>", "2:10:05", "2:10:06"],
  ["<pre>Generated at %</pre>", "10:30:05", "10:30:06"],
];

describe.each(Object.entries(LAYOUTS))("in %s", (_, layout) => {
  const stable = (template: string, value: string) => read(layout(template.replace("%", value))).stableText;

  test.each(NOISE)("%s is silent", (template, before, after) => {
    expect(stable(template, after)).toBe(stable(template, before));
  });

  test.each(EDITS)("%s is a change", (template, before, after) => {
    expect(stable(template, after)).not.toBe(stable(template, before));
  });
});

test("a new title or a new headline on a listing is a change", () => {
  const listing = (title: string, headline: string, age: string) =>
    read(`<title>${title}</title><h1>News</h1><ul><li><a href=/1>${headline}</a> ${age}</ul>`).stableText;
  const original = listing("News", "River rises", "2 hours ago");
  expect(listing("News", "River rises", "3 hours ago")).toBe(original);
  expect(listing("News", "River falls", "2 hours ago")).not.toBe(original);
  expect(listing("Latest", "River rises", "2 hours ago")).not.toBe(original);
});

test("relative dates are known in the language that a page declares", () => {
  const stable = (age: string) => read(`<html lang="sv"><p>Anna, för ${age} sedan`).stableText;
  expect(stable("3 timmar")).toBe(stable("2 dagar"));
});

test("noise stays in the text", () => {
  expect(read("<p>Posted 3 hours ago</p>")).toMatchObject({ text: "Posted 3 hours ago", stableText: "\nPosted" });
});
