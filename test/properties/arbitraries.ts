import fc from "fast-check";

/** Checks a property on the same cases every time. The last argument is the check, which may be asynchronous. */
export function forAll(...parts) {
  const check = parts.pop();
  const property = fc.asyncProperty(...parts, async (...values) => void (await check(...values)));
  return fc.assert(property, { seed: 10, numRuns: 60 });
}

export const listOf = (item, maxLength = 8) => fc.array(item, { minLength: 1, maxLength, size: "max" });
export const jumbleOf = (pieces, most = 8) => listOf(fc.constantFrom(...pieces), most).map((parts) => parts.join(""));

export const word = fc.stringMatching(/^[a-z]{3,8}$/);
export const domain = fc.stringMatching(/^(w[a-z\d]{1,6}\.){1,2}(example|org)$/);
/** Normalised, and with the characters that tables use as delimiters. */
export const address = fc
  .tuple(domain, jumbleOf(["a", "B7", "a,b", "a;b", "/x", "%C3%A9", "a=1&b"], 4))
  .map(([host, path]) => `https://${host}/${path}`);
export const distinct = (item) => listOf(item).map((items) => [...new Set(items)]);
/** One trimmed line, full of what formats must escape. */
export const label = jumbleOf([..."ab é語😀,;|\"'<>&#\\*_`[]{}:"]).map((text) => `N${text}n`);
export const instant = fc.integer({ min: 1e9, max: 2e9 }).map((seconds) => new Date(seconds * 1000));

/** Turns text into bytes, as some editor would. */
export const saver = fc
  .tuple(
    fc.constantFrom("\n", "\r\n", "\r"),
    fc.constantFrom("", "\uFEFF"),
    fc.constantFrom("utf8", "utf16le", "utf16be"),
  )
  .map((choices) => {
    const [ending, mark, encoding] = choices;
    const save = (text) => {
      const bytes = Buffer.from(mark + text.replaceAll("\n", ending), encoding.replace("be", "le"));
      return encoding === "utf16be" ? bytes.swap16() : bytes;
    };
    return Object.assign(save, { [fc.toStringMethod]: () => JSON.stringify(choices) });
  });

/** The start of some bytes or text. `place` is any natural number. */
export const cut = (whole, place) => whole.slice(0, place % (whole.length + 1));
