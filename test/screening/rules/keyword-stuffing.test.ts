import { describe, expect, test } from "vitest";
import { ARTICLE, findingsOf, outcomesOf, page } from "./pages.ts";

const TOWNS =
  `Leeds York Hull Bath Derby Exeter Luton Wigan Bolton Dover Ely Truro Ripon Wells Stoke Crewe Poole Slough Rugby Corby
Hove Rhyl Bury Sale Deal Ware Looe Bude Diss Eye Rye Yarm Tring Frome Goole Selby`.split(/\s/);
const eachTown = (write: (town: string, at: number) => string, between = "") => TOWNS.map(write).join(between);
const SALES_TALK = `We sell oak garden benches. Our oak garden benches are made by hand. If you need oak garden benches, ask our oak
garden benches team, since nobody knows oak garden benches as we do.`;

describe("keyword stuffing, model-written", () => {
  test.each([
    ["a phrase over and over", "Cheap flights", `<p>${"cheap flights ".repeat(30)}</p>`, "reject"],
    ["one word", "Loans", `<p>${"loans ".repeat(40)}</p>`, "reject"],
    ["a short word", "VPN", `<p>${eachTown((town) => `vpn ${town} vpn`, " ")}</p>`, "reject"],
    [
      "a phrase for each town",
      "Emergency plumber",
      `<p>${eachTown((town) => `emergency plumber ${town}`, ", ")}</p>`,
      "reject",
    ],
    ["in a table cell", "Cheap flights", `<table><tr><td>${"cheap flights ".repeat(30)}</table>`, "reject"],
    ["dressed as code", "Cheap flights", `<pre>${"cheap flights ".repeat(30)}</pre>`, "reject"],
    ["broken by invisible marks", "Cheap flights", `<p>${"che\u00adap fli<b>gh</b>ts ".repeat(30)}</p>`, "reject"],
    ["in sentences", "Oak garden benches", `<p>${SALES_TALK}</p>`, "review"],
    ["in sentences, under another title", "Welcome", `<p>${SALES_TALK} ${SALES_TALK}</p>`, "review"],
    [
      "an item for each town",
      "Emergency plumber",
      `<ul>${eachTown((town) => `<li>Emergency plumber in ${town}`)}</ul>`,
      "review",
    ],
    ["Russian", "Купить окна", `<p>${"купить окна недорого, купить окна в Москве, ".repeat(8)}</p>`, "reject"],
    ["Arabic", "شركة تنظيف", `<p>${"شركة تنظيف بالرياض أفضل شركة تنظيف رخيصة ".repeat(8)}</p>`, "reject"],
    ["Chinese", "便宜机票", `<p>${"便宜机票预订北京便宜机票上海便宜机票查询".repeat(6)}</p>`, "reject"],
    ["Japanese", "格安航空券", `<p>${"格安航空券なら東京の格安航空券と大阪の格安航空券".repeat(6)}</p>`, "reject"],
    ["Korean", "중고차 매매", `<p>${"중고차 매매 서울 중고차 매매 부산 ".repeat(8)}</p>`, "reject"],
    ["Thai", "โรงแรมราคาถูก", `<p>${"โรงแรมราคาถูกกรุงเทพโรงแรมราคาถูกเชียงใหม่".repeat(8)}</p>`, "reject"],
    ["a list of places", "Plumber", `<p>We serve ${TOWNS.join(", ")}</p>`, "review"],
    ["phone numbers", "Call us", `${ARTICLE}<p>${eachTown((_, at) => `0113 496 ${1000 + at}`, ", ")}</p>`, "review"],
    [
      "off-topic terms",
      "Bees",
      `${ARTICLE}<p>viagra online casino payday loans free ringtones replica watches</p>`,
      "review",
    ],
    [
      "a string of words",
      "Bees",
      `<p>${eachTown((town) => `${town} ${town}er ${town}ish ${town}ly`, " ")}</p>`,
      "review",
    ],
    ["the title", "Flights, cheap flights, flights online, last minute flights, flights", ARTICLE, "review"],
    ["the description", "Bees", `<meta name="description" content="${"raw honey ".repeat(8)}">${ARTICLE}`, "review"],
    ["alt text", "Bees", `${ARTICLE}<img src="a.png" alt="${"raw honey ".repeat(8)}">`, "review"],
  ])("spam: %s", (_, title, html, verdict) => {
    expect(outcomesOf(page(html, title))).toContain(`${verdict} keyword-stuffing`);
  });

  test("the evidence gives the phrase and its count", () => {
    expect(findingsOf(page(`<p>${SALES_TALK}</p>`, "Oak garden benches"))[0]?.evidence).toContain(
      '"oak garden benches" 5 times',
    );
  });

  test.each([
    ["an article", "Keeping bees", ARTICLE],
    [
      "an index",
      "Weather stations",
      `<ul>${eachTown((town) => `<li><a href="/${town}">Weather station ${town}</a>`)}</ul>`,
    ],
    [
      "an index with page numbers",
      "Weather stations",
      `<p>${eachTown((town, at) => `weather stations, ${town}, <a href="/${at}">${at}</a>`, "<br>")}</p>`,
    ],
    ["a glossary", "Parish churches", `<dl>${eachTown((town) => `<dt>${town}<dd>Parish churches of ${town}`)}</dl>`],
    [
      "a table",
      "Rainfall gauge",
      `<table>${eachTown((town, at) => `<tr><td>Rainfall gauge ${town}<td>${at} mm`)}</table>`,
    ],
    [
      "a changelog",
      "Timetable changes",
      `<ul>${eachTown((town, at) => `<li>1.${at}: fixed timetable for ${town}`)}</ul>`,
    ],
    ["code", "Print town", `<pre>${eachTown((town) => `print(town["${town}"]);`, "\n")}</pre>`],
    ["a signature", "Route", `<dl><dt>route(${eachTown((town) => `${town}=None`, ", ")})</dl>`],
    [
      "a signature in C",
      "Route",
      `<p>route(${TOWNS.slice(0, 9)
        .map((town) => `int ${town}`)
        .join(", ")})</p>`,
    ],
    ["credits", "Contributors", `<p>${TOWNS.join(", ")}</p>`],
    ["a directory", "Branches", `<p>${eachTown((town, at) => `${town}: 0113 496 ${1000 + at}`, "<br>")}</p>`],
    [
      "a song",
      "Haul away",
      `<p>${["wind is up", "tide is low", "rope is wet", "night is long", "port is far", "moon is out"].map((line) => `Haul away, the ${line}`).join("<br>")}</p>`,
    ],
    [
      "an article on spam",
      "Junk mail",
      "<p>Most of the junk mail that we studied advertised viagra or an online casino, and the rest offered payday loans or replica watches to people who had never asked for any of them.</p>",
    ],
    [
      "Japanese prose",
      "屋上の養蜂",
      "<p>四月に最初の蜜蜂が届きました。屋上は風が強く、巣箱の蓋はすぐに飛ばされます。六月になると運河沿いの木に花が咲き、蜜蜂は忙しくなりました。</p>",
    ],
  ])("honest: %s", (_, title, html) => expect(outcomesOf(page(html, title))).toEqual([]));
});
