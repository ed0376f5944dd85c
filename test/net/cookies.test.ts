import { expect, it, onTestFinished, vi } from "vitest";
import { CookieJars } from "../../src/net/cookies.ts";

const SITE = "http://www.site.test/";

it.each(["site.test", "localhost", "intranet", "127.0.0.1", "[::1]", "example.com"])("keeps cookies of %s", (host) => {
  const jars = new CookieJars();
  expect(jars.store("jar", `http://${host}:81/`, ["a=1", "b=\xe9"])).toBe(true);
  expect(jars.header("jar", `http://${host}:81/page`)).toBe("a=1; b=\xe9");
  expect(jars.header("other", `http://${host}:81/page`)).toBeNull();
});

it.each(["site.test", "localhost", "127.0.0.1"])("accepts Domain=%s from that host", (host) => {
  const jars = new CookieJars();
  jars.store("jar", `http://${host}/`, [`a=1; Domain=${host}`]);
  expect(jars.header("jar", `http://${host}/`)).toBe("a=1");
});

it("honours Domain, Path and Secure", () => {
  const jars = new CookieJars();
  const refused = ["x=1; Domain=other.test", "y=1; Domain=test", `z=${"z".repeat(5000)}`];
  jars.store("jar", "https://www.site.test/", ["a=1; Domain=site.test", "b=1; Path=/b", "c=1; Secure", ...refused]);
  expect(jars.header("jar", SITE)).toBe("a=1");
  expect(jars.header("jar", "https://www.site.test/b")).toBe("b=1; a=1; c=1");
  expect(jars.header("jar", "https://cdn.site.test/b")).toBe("a=1");
  expect(jars.header("jar", "https://other.test/")).toBeNull();
});

it("says whether anything changed", () => {
  const jars = new CookieJars();
  const lines = ["a=1", "a=1; Max-Age=60", "a=2", "a=; Max-Age=0", "a=; Expires=Thu, 01 Jan 1970 00:00:00 GMT"];
  expect(lines.map((line) => jars.store("jar", SITE, [line]))).toEqual([true, false, true, true, false]);
  expect(jars.header("jar", SITE)).toBeNull();
});

it("expires a cookie that is in use", () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const jars = new CookieJars();
  jars.store("jar", SITE, ["a=1; Max-Age=60"]);
  const later = () => {
    vi.setSystemTime(Date.now() + 40_000);
    return jars.header("jar", SITE);
  };
  expect([later(), later()]).toEqual(["a=1", null]);
});

it("forgets the oldest cookies and jars", () => {
  const jars = new CookieJars();
  for (let index = 0; index < 200; index++) jars.store("first", SITE, [`c${index}=1`]);
  expect(jars.header("first", SITE)).toMatch(/^c150=1; .*c199=1$/);
  for (let index = 0; index < 10_000; index++) jars.store(`jar${index}`, SITE, ["a=1"]);
  expect(jars.header("first", SITE)).toBeNull();
});
