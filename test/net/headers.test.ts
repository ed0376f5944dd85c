import { expect, it } from "vitest";
import { redirectTarget } from "../../src/net/redirect.ts";
import { retryAfterMs } from "../../src/net/retry-after.ts";
import { headersOf } from "./harness.ts";

it.each([
  ["../c?utm_source=x#top", "http://site.test/c?utm_source=x"],
  ["//other.test", "http://other.test/"],
  ["/two words", "http://site.test/two%20words"],
  ["/caf\xc3\xa9", "http://site.test/caf%C3%A9"],
  ["/caf\xe9", "http://site.test/caf%E9"],
  ["https://b\xc3\xbccher.test/", "https://xn--bcher-kva.test/"],
  [["/x", "/x"], "http://site.test/x"],
  [["/x", "/y"], null],
  [[], null],
  ["", null],
  ["ftp://site.test/", null],
  ["http://[", null],
])("Location %j leads to %s", (location, target) => {
  expect(redirectTarget(headersOf({ location }), "http://site.test/a/b")).toBe(target);
});

it.each([
  [{ "retry-after": "120" }, 120_000],
  [{ "retry-after": "0" }, 0],
  [{ "retry-after": "1.5" }, 1500],
  [{ "retry-after": "9".repeat(400) }, Number.MAX_SAFE_INTEGER],
  [{ "retry-after": "Tue, 03 Jun 2025 09:01:00 GMT" }, 60_000],
  [{ "retry-after": "Tuesday, 03-Jun-25 09:01:00 GMT" }, 60_000],
  [{ "retry-after": "Tue Jun  3 09:01:00 2025", date: "today" }, 60_000],
  [{ "retry-after": "Mon, 01 Jan 2001 00:00:30 GMT", date: "Mon, 01 Jan 2001 00:00:00 GMT" }, 30_000],
  [{ "retry-after": "Mon, 01 Jan 2001 00:00:30 GMT" }, 0],
  [{ "retry-after": "-1" }, null],
  [{ "retry-after": "soon" }, null],
  [{}, null],
])("%j asks for a wait of %s ms", (fields, waitMs) => {
  expect(retryAfterMs(headersOf(fields), Date.parse("2025-06-03T09:00:00Z"))).toBe(waitMs);
});
