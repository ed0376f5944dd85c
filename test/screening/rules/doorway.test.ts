import { describe, expect, test } from "vitest";
import { ARTICLE, findingsOf, outcomesOf, PROSE, page } from "./pages.ts";

const TOWNS = ["Leeds", "York", "Milton Keynes", "Bath"];
const pitch = (
  town: string,
) => `<h1>Locksmith in ${town}</h1><p>Locked out in ${town}? Our vans reach every street of ${town}
within the hour, by day or night, and there is never a charge for calling us out. Hundreds of households trust us.</p>`;
const BOOK = '<a href="http://b.test/book">Book now</a>';

function site(
  write: (name: string, at: number) => string,
  names = TOWNS,
  title = (name: string) => `Locksmith ${name}`,
) {
  const pages = names.map((name, at) => page(write(name, at), title(name), `http://a.test/p${at}`));
  return [page(ARTICLE), { pages: [page(ARTICLE), ...pages] }] as const;
}

describe("doorway pages, model-written", () => {
  const japanese = (town: string) =>
    `<p>${town}で鍵をなくしたらお電話ください。${town}のどこへでも一時間以内に伺います。夜間も出張料金は無料で、多くのご家庭に選ばれています。</p>${BOOK}`;
  const openers = ["Act fast.", "Do not wait!", "Ring today.", "Why worry?"];
  test.each([
    ["a town each", site((town) => pitch(town) + BOOK), "reject"],
    [
      "a tracking query each",
      site((town, at) => `${pitch(town)}<a href="http://b.test/?from=${at}">Book</a>`),
      "reject",
    ],
    ["a form", site((town) => `${pitch(town)}<form action="http://b.test/lead"></form>`), "reject"],
    ["a few spun words", site((town, at) => `${pitch(town)}<p>${openers[at]} ${PROSE}</p>${BOOK}`), "reject"],
    [
      "links to one another",
      site((town) => `${pitch(town)}${BOOK}${TOWNS.map((other, at) => `<a href="/p${at}">${other}</a> `).join("")}`),
      "reject",
    ],
    ["Japanese", site(japanese, ["東京", "大阪", "京都", "札幌"], (town) => `${town}の鍵屋`), "reject"],
    [
      "one title for all",
      site(
        (town) => pitch(town).replace(/<h1>.*h1>/, "") + BOOK,
        TOWNS,
        () => "Locksmith",
      ),
      "reject",
    ],
    ["only the heading changed", site((town) => `<h1>Locksmith ${town}</h1><p>${PROSE}</p>${BOOK}`), "review"],
    ["only three seen", site((town) => pitch(town) + BOOK, TOWNS.slice(1)), "review"],
    ["a funnel within the site", site((town) => `${pitch(town)}<a href="/quote">Get a quote</a>`), "review"],
  ])("spam: %s", (_, dossier, verdict) => expect(outcomesOf(...dossier)).toEqual([`${verdict} doorway`]));

  test("the evidence names the keywords and the destination", () => {
    expect(findingsOf(...site((town) => pitch(town) + BOOK))[0]?.evidence).toMatch(/"leeds", "york".*b\.test\/book/);
  });

  const COLOURS = ["red", "green", "navy", "ochre"];
  const shirt = (colour: string) => `<h1>Shirt, ${colour}</h1><p>In ${colour}. ${PROSE}</p><a href="/sizes">Sizes</a>`;
  const branch = (town: string, at: number) =>
    `${pitch(town)}<p>${11 + at} High Street, LS${at} ${at}AB. Call 0113 496 010${at}</p>${BOOK}`;
  const METHODS = ["open", "close", "flush", "seek"];
  const method = (name: string) =>
    `<h1>${name}</h1><pre>file.${name}()</pre><p>Calls ${name}. ${PROSE}</p><a href="/file">File</a>`;
  test.each([
    ["variants of a product", site((colour) => `${shirt(colour)}<button>Add to basket</button>`, COLOURS)],
    [
      "variants with one canonical page",
      site((colour) => `<link rel="canonical" href="/shirt">${shirt(colour)}`, COLOURS),
    ],
    ["branches with their own details", site(branch)],
    ["reference pages", site(method, METHODS)],
    ["pagination", site((number) => `<h1>Page ${number}</h1>${PROSE}${BOOK}`, ["1", "2", "3", "4"])],
    ["pages that are not for the index", site((town) => `<meta name="robots" content="noindex">${pitch(town)}${BOOK}`)],
    ["pages that lead nowhere", site((town) => `<nav><a href="/">Home</a></nav>${pitch(town)}`)],
    [
      "photographs in a heavy template",
      site((town) => `<h1>${town}</h1><img src="${town}.jpg"><footer>${PROSE}${BOOK}</footer>`),
    ],
    ["two alike", site((town) => pitch(town) + BOOK, TOWNS.slice(2))],
  ])("honest: %s", (_, dossier) => expect(outcomesOf(...dossier)).toEqual([]));
});
