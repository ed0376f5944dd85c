// The ids of a site's menu links are remembered between transactions. No result may depend on that memory.

import { expect, test } from "vitest";
import { decodeIds, Settlement, saveSettlement } from "../../../src/pages/index.ts";
import { setUp } from "../../support/crawler.ts";
import { transactionsOn } from "../../support/transactions.ts";
import { page, range } from "../../support/web.ts";

/** A crawled site, and a connection of its own that has settled the menu once. */
async function setUpMenu() {
  const paths = range(30).map((n) => `/menu/${String.fromCharCode(97 + (n % 26)).repeat(1 + Math.floor(n / 26))}`);
  const routes = Object.fromEntries(paths.map((path) => [path, page(path)]));
  const { crawl, db, web, sql } = await setUp({ ...routes, "/": page("Home", ["/hub"]), "/hub": page("Hub", paths) });
  await crawl();
  const transaction = await transactionsOn(db);
  const menu = paths.map((path) => web.url(path));

  /** Gives the front page the menu. Returns how many of its rows were loaded, and where the link graph then leads. */
  const settleMenu = ({ depth = 2, backing = 0 } = {}) =>
    transaction(async (tx) => {
      const settlement = await Settlement.begin(tx);
      await settlement.urls.lookUp([web.url()]);
      const home = settlement.urls.withUrl(web.url());
      const route = { kind: "page", via: "link", foundOn: home.id, siteId: home.siteId, hops: 0 } as const;
      settlement.addDiscovered({ ...route, urls: menu, depth, backing, nofollow: false });
      settlement.setLinks(home, menu);
      await saveSettlement(settlement);
      const { targets } = await tx.get`SELECT targets FROM links WHERE url_id = ${home.id}`;
      const rows = await tx.all`SELECT url, state, depth, backing FROM urls WHERE id IN ${decodeIds(targets)}`;
      expect(rows.map(({ url }) => url).sort()).toEqual(menu.toSorted());
      return { loaded: menu.filter((url) => settlement.urls.withUrl(url)).length, rows };
    });
  expect((await settleMenu()).loaded).toBe(30);
  return { menu, sql, settleMenu };
}

test("a menu that changes nothing loads no rows, but a better route still reaches them", async () => {
  const { settleMenu } = await setUpMenu();
  expect((await settleMenu()).loaded).toBe(0);
  expect((await settleMenu({ depth: 1 })).rows.map(({ depth }) => depth)).toEqual(Array(30).fill(1));
  expect((await settleMenu({ backing: 3 })).rows.map(({ backing }) => backing)).toEqual(Array(30).fill(3));
});

test("what another process or a restore has done to the rows is seen at once", async () => {
  const { menu, sql, settleMenu } = await setUpMenu();
  const [deleted, refused, moved, usurper] = menu;
  await sql(`DELETE FROM urls WHERE url = '${deleted}'`);
  await sql(`UPDATE urls SET state = 'skipped', reason = 'nofollow' WHERE url = '${refused}'`);
  // One URL gets another id, and its old id goes to another URL.
  await sql(`UPDATE urls SET id = id + 1000 WHERE url = '${moved}'`);
  await sql(`UPDATE urls SET id = (SELECT max(id) - 1000 FROM urls) WHERE url = '${usurper}'`);
  const { rows } = await settleMenu();
  expect(rows.flatMap(({ url, state }) => (state === "new" ? url : [])).sort()).toEqual([deleted, refused]);
});
