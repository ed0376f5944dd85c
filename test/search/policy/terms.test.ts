import { expect, test } from "vitest";
import { markedTermsOf } from "../../../src/search/policy/identifiers.ts";
import { GAP, termsOf } from "../../../src/search/policy/terms.ts";

test("non-ASCII punctuation and spaces separate words", () => {
  expect(termsOf("“One”—two\u00a0three…four\u200bfive😀six")).toEqual(["one", "two", "three", "four", "five", "six"]);
});

test("no text can imitate a gap marker", () => {
  expect(termsOf(GAP)).not.toContain(GAP);
});

test.each([
  ["C++, C# and g++4", "=c++ =c# and =g++ 4"],
  ["os.path.join(a)", "os =.path =.join a"],
  ["__init__ pg_dump std::map $HOME \\d", "=__init pg =_dump std =::map =$home =\\d"],
  ["--dry-run -m well-known a--b", "=--dry run =-m well known a b"],
  ["Wait...then stop. Go: now", "wait then stop go now"],
])("the marks of identifiers in %s are kept", (text, terms) => {
  expect(markedTermsOf(text).join(" ")).toBe(terms);
});

test.each(["a", "é", "\u0301", "\u0301\u0323", "\u0654", "東", "\u200c", "a’"])(
  "a long run of %j is read in linear time",
  (unit) => {
    expect(termsOf(`é${unit.repeat(100_000)}é`)).not.toEqual([]);
  },
);
