import { expect, test } from "vitest";
import { simhash } from "../../src/parse/fingerprint/simhash.ts";
import { textSignatureOf } from "../../src/parse/fingerprint/text-signature.ts";

const signature = (text: string) =>
  textSignatureOf({ url: "https://example.com/", title: "Title", text, markdown: text, language: null });
const numbered = (count: number) => Array.from({ length: count }, (_, n) => `word${n}`);

test.each([1, 254, 255, 256, 510, 2000])("a simhash of %i words ignores case and separators", (count) => {
  const words = numbered(count);
  expect(simhash(`(${words.join(",\n ").toUpperCase()})`)).toEqual(simhash(words.join(" ")));
  expect(simhash(words.join(" "))).not.toEqual(simhash(""));
});

test("the votes of a repeated word do not overflow", () => {
  expect(simhash("echo ".repeat(5000))).toEqual(simhash("echo ".repeat(20)));
});

test("in an unspaced script each character is a word", () => {
  expect(simhash("日本語".repeat(200))).toEqual(simhash("日 本 語 ".repeat(200)));
});

test.each(["1:02:03", "DEADBEEF", "0123abcd99"])("the token %s is found wherever it stands in a line", (token) => {
  for (let indent = 0; indent < 16; indent++) {
    const start = "x".repeat(indent);
    expect(signature(`${start} ${token}`)).toEqual({ ...signature(`${start} `), token: "bare" });
  }
});

test("the sample of words is the same in any order, and holds none twice", () => {
  const words = numbered(36);
  const { words: sample } = signature(words.join(" "));
  expect(new Set(sample).size).toBe(32);
  expect(signature(`${words.toReversed().join(" ")}\n${words.join(" ")}`).words).toEqual(sample);
});

test("only the longest lines count", () => {
  const long = Array.from({ length: 24 }, (_, n) => `a line of ${"z".repeat(n + 1)}`);
  expect(signature(long.flatMap((line) => ["short", line]).join("\n"))).toEqual(signature(long.join("\n")));
});

test("fingerprints have the values that stores hold", () => {
  expect(simhash("")).toEqual([0, 0]);
  expect(simhash("Weirs hold back the river, and gates let it through.")).toEqual([-846687831, 120331278]);
  expect(simhash("Größe: 12 µm — 日本語のテキスト 😀 Привет")).toEqual([768034367, -1702279022]);
  const text = "Größe of weir 4: 12 m\n日本語、gate b2";
  expect(
    textSignatureOf({ url: "https://example.com/weirs/4", title: "Weirs", text, markdown: "", language: null }),
  ).toEqual({
    lines: [1610557664, -1632679802],
    figures: 571380950,
    facts: [-812005842],
    words: [268655426, 344969657, 363025000, 370359817, 641877527, 755018648, 964254115, 1005790768],
    title: -1527901922,
    body: -1273503109,
    token: null,
    saysEmpty: false,
  });
});
