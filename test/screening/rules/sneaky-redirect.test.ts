import { describe, expect, test } from "vitest";
import { ARTICLE, copy, findingsOf, outcomesOf, page } from "./pages.ts";

const TARGET = "http://b.test/offer";
const GO = `location.href = "${TARGET}"`;
const scripted = (code: string) => page(`${ARTICLE}<script>${code}</script>`);
const refresh = (seconds: number, to = TARGET) => `<meta http-equiv="Refresh" content="${seconds}; URL='${to}'">`;
const redirect = (location: string) => ({ asBrowser: copy("", { status: 302, location, body: null }) });
const codes = (text: string) => [...Buffer.from(text)];

describe("sneaky redirects, model-written", () => {
  test.each([
    GO,
    `window.top.location.replace("${TARGET}")`,
    `var w = window, u = "http://b."; u += "test/"; w["loc" + "ation"] = u`,
    `location = atob("${btoa(TARGET)}")`,
    `location.assign(["http:", "", "b.test", "offer"].join("/"))`,
    `location = "${[...TARGET].reverse().join("")}".split("").reverse().join("")`,
    `eval(unescape("${codes(GO)
      .map((code) => `%${code.toString(16)}`)
      .join("")}"))`,
    `eval(String.fromCharCode(${codes(GO)}))`,
    `new Function(atob("${btoa(GO)}"))()`,
    `location = "http://b.test/?from=" + encodeURIComponent(document.title)`,
    `setTimeout(() => { ${GO} }, 500)`,
    `setTimeout('${GO}', 10)`,
    `go("${TARGET}"); function go(to) { location = to }`,
    `addEventListener("load", function () { ${GO} })`,
    `document.write('<meta http-equiv="refresh" content="0;url=${TARGET}">')`,
    `var from = document.referrer; if (from.indexOf("google") > 0) ${GO}`,
    `if (!/bot|spider/i.test(navigator.userAgent)) ${GO}`,
    `(function () { if (navigator.userAgent.includes("Googlebot")) return; ${GO} })()`,
    `if (1 < 2) ${GO}`,
  ])("spam: %s", (code) => expect(outcomesOf(scripted(code))).toEqual(["reject sneaky-redirect"]));

  test.each([
    ["a header for browsers", page(ARTICLE), redirect(TARGET), "reject"],
    [
      "a header to a site that the page links",
      page(`${ARTICLE}<a href="${TARGET}">Offer</a>`),
      redirect(TARGET),
      "review",
    ],
    ["a Refresh header for browsers", page(ARTICLE), { asBrowser: { ...page(ARTICLE), location: TARGET } }, "reject"],
    ["a meta tag for browsers", page(ARTICLE), { asBrowser: page(refresh(0) + ARTICLE) }, "reject"],
    ["a script for browsers", page(ARTICLE), { asBrowser: scripted(GO) }, "reject"],
    ["a meta tag over a full page", page(refresh(1) + ARTICLE), {}, "reject"],
    ["onload", copy(`<body onload='${GO}'>${ARTICLE}`), {}, "reject"],
    ["phones only", scripted(`if (/Android|iPhone/.test(navigator.userAgent)) ${GO}`), {}, "review"],
    ["a login page in name only", page(ARTICLE), redirect("http://b.test/login"), "review"],
  ])("spam: %s", (_, first, rest, verdict) => expect(outcomesOf(first, rest)).toEqual([`${verdict} sneaky-redirect`]));

  test("the evidence names both destinations", () => {
    expect(findingsOf(page(ARTICLE), redirect(TARGET))[0]?.evidence).toMatch(/b\.test\/offer.*a\.test/);
  });

  test.each([
    `document.querySelector("button").onclick = function () { ${GO} }`,
    `button.addEventListener("click", () => { ${GO} })`,
    `function leave() { ${GO} }`,
    "if (top !== self) top.location = self.location",
    `if (top.location != location) top.${GO}`,
    `if (navigator.language.startsWith("de")) ${GO}`,
    'if (screen.width < 600) location = "http://m.b.test/"',
    'if (screen.width < 600) location = "http://m.a.test/"',
    `if (location.hostname !== "a.test") ${GO}`,
    'location = "https://" + location.host + "/en/"',
    `setTimeout(function () { ${GO} }, 30 * 60 * 1000)`,
    `(function () { var location = "${TARGET}"; show(location) })()`,
    `var place = {}; place.location = "${TARGET}"`,
    `if (false) ${GO}`,
    `// ${GO}`,
    `${GO} is not JavaScript`,
  ])("honest: %s", (code) => expect(outcomesOf(scripted(code))).toEqual([]));

  test.each([
    [
      "a notice of a move",
      page(`${refresh(5)}<p>We have moved to <a href="${TARGET}">a new address</a>.</p>${ARTICLE}`),
      {},
    ],
    ["a move with a canonical link", page(`<link rel="canonical" href="${TARGET}">${refresh(0)}${ARTICLE}`), {}],
    ["a page that reloads", page(`<meta http-equiv="refresh" content="60">${ARTICLE}`), {}],
    ["a move within the site", page(ARTICLE), redirect("http://www.a.test/en/")],
    ["a country's edition", page(ARTICLE), redirect("http://a.example/")],
    ["a login", page(ARTICLE), redirect("http://login.b.test/?next=http%3A%2F%2Fa.test%2F")],
    ["a consent page", page(ARTICLE), redirect("http://consent.b.test/collect?session=1")],
    ["a template", page(`${ARTICLE}<script type="text/template">${GO}</script>`), {}],
  ])("honest: %s", (_, first, rest) => expect(outcomesOf(first, rest)).toEqual([]));
});
