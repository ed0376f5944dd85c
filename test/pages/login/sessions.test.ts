import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../src/core/duration.ts";
import { until } from "../../support/clock.ts";
import { collect, setUp } from "../../support/crawler.ts";
import { ALL, isPost, LOGIN, membersSite, PASSWORD, PRIVATE, REFUSALS } from "../../support/members.ts";
import { page, range, redirect } from "../../support/web.ts";

const CREDENTIALS = {
  login: { login: LOGIN },
  "a Cookie header": { headers: { Cookie: "sid=given" } },
  "a token": { auth: { token: "given" } },
};

/** Each crawl is a new run, which holds no cookies from the last. */
async function signedIn(credentials, options = {}) {
  const site = membersSite(options);
  const context = await setUp(site.routes);
  const configured = (more = credentials) => context.open({ sites: [{ url: context.web.url(), ...more }] });
  const freshet = await configured();
  const onNotice = (notice) => context.notices.push(notice);
  const crawl = (options = {}) => freshet.crawl([], { onNotice, ...options });
  const status = async () => (await freshet.sites.list())[0];
  /** Ends every session just before the next request for this path. */
  const expireAt = (path) => {
    site.onRequest = (visit) => {
      if (visit.path !== path) return;
      site.sessions.clear();
      site.onRequest = () => {};
    };
  };
  return { ...context, site, configured, freshet, crawl, status, expireAt };
}

test("with a Cookie header, the link that signs out is not followed", async () => {
  const { crawl, indexed, inspect, web } = await signedIn(CREDENTIALS["a Cookie header"]);
  await crawl();
  expect(await indexed()).toEqual(ALL);
  expect(web.hits("/login?action=logout")).toEqual([]);
  expect(await inspect("/login?action=logout")).toMatchObject({
    reason: "unsafe-link",
    detail: '"action=logout" in its query',
  });
});

test("a link's token is not stored, but the link can be inspected", async () => {
  const { crawl, inspect, sql } = await signedIn(CREDENTIALS.login, { links: ["/x?id=1&nonce=0a1b2c3d"] });
  await crawl();
  expect(await sql("SELECT url FROM urls WHERE url LIKE '%0a1b2c3d%'")).toEqual([]);
  expect(await sql("SELECT urls FROM outside_lists WHERE urls LIKE '%0a1b2c3d%'")).toEqual([]);
  expect(await inspect("/x?id=1&nonce=0a1b2c3d")).toMatchObject({ state: "skipped", reason: "unsafe-link" });
});

describe.each(Object.entries(REFUSALS))("where an anonymous visitor gets %s", (_, refusal) => {
  test("a session that ends in the middle of a pass is renewed, with no event", async () => {
    const { crawl, indexed, news, site, expireAt } = await signedIn(CREDENTIALS.login, { refusal, hasSignOut: false });
    await crawl();
    expect(await indexed()).toEqual(ALL);
    await news();
    expireAt("/public/1");
    expect(await crawl({ perHost: 3 })).toMatchObject({ unchanged: ALL.length, failed: {}, stopped: [] });
    expect(await news()).toEqual([]);
    expect(site.posts.length).toBe(3);
  });

  test("an expired cookie stops the site, which keeps its pages", async () => {
    const { crawl, indexed, news, site, inspect } = await signedIn(CREDENTIALS["a Cookie header"], {
      refusal,
      hasSignOut: false,
    });
    await crawl();
    await news();
    site.sessions.clear();
    expect((await crawl()).stopped).toMatchObject([{ message: expect.stringContaining("have expired") }]);
    expect([await news(), await indexed(), (await inspect("/private/1")).doubt]).toEqual([[], ALL, null]);
  });
});

test.each(["a Cookie header", "a token"])(
  "when %s expires during a pass, mending it resumes the pass",
  async (kind) => {
    const { crawl, news, site, status, expireAt, configured, web } = await signedIn(CREDENTIALS[kind]);
    await crawl();
    await news();
    expireAt("/public/1");
    await crawl();
    expect(await status()).toMatchObject({
      state: "signed-out",
      signInProblem: {
        message: `its credentials have expired or are wrong: ${web.url()} no longer offers to sign out`,
      },
      pass: { finishedAt: null },
    });

    site.sessions.add("renewed");
    await (await configured({ headers: { cookie: "sid=renewed" } })).crawl([], { due: true });
    expect(await status()).toMatchObject({ state: "active", signInProblem: null, queued: 0 });
    expect(await news()).toEqual([]);
  },
);

test("a password for Basic that stops working stops the site, and no request goes without it until then", async () => {
  let password = "old";
  const { open, web, news } = await setUp(({ path, headers }) => {
    if (path === "/") return page("Home", ["/staff/a", "/staff/b"]);
    if (path.startsWith("/staff/"))
      return headers.authorization === `Basic ${btoa(`me:${password}`)}` ? page(path) : { status: 401 };
  });
  const freshet = await open({ sites: [{ url: web.url(), auth: { username: "me", password } }] });
  await freshet.crawl();
  expect(web.log.filter(({ headers }) => !headers.authorization)).toEqual([]);
  await news();
  password = "new";
  expect((await freshet.crawl()).stopped).toMatchObject([{ message: expect.stringContaining("answers 401") }]);
  expect(await news()).toEqual([]);
});

describe.each(["login", "a Cookie header"])("with %s", (kind) => {
  test("pages that are deleted while the session is good are removed, even those that showed it", async () => {
    const { crawl, news, site } = await signedIn(CREDENTIALS[kind], { hasSignOut: false });
    await crawl();
    await news();
    for (const path of PRIVATE.slice(0, 3)) site.pages[path] = () => ({ status: 410 });
    expect((await crawl()).stopped).toEqual([]);
    expect(await news()).toEqual(PRIVATE.slice(0, 3).map((path) => `removed ${path}`));
  });

  test("a page that becomes forbidden is removed after the grace period", async () => {
    const { crawl, news, site, clock } = await signedIn(CREDENTIALS[kind]);
    await crawl();
    await news();
    site.pages["/private/2"] = () => ({ status: 403 });
    await crawl();
    clock.skip(8 * DAY);
    await crawl();
    expect(await news()).toEqual(["removed /private/2"]);
  });
});

test("the operator can confirm that the last private pages have really gone", async () => {
  const { crawl, news, site, freshet, web } = await signedIn(CREDENTIALS["a Cookie header"], { hasSignOut: false });
  await crawl();
  await news();
  for (const path of PRIVATE) site.pages[path] = () => ({ status: 410 });
  expect((await crawl()).stopped.length).toBe(1);
  await freshet.sites.confirm(web.url());
  expect((await crawl()).stopped).toEqual([]);
  expect(await news()).toEqual(PRIVATE.map((path) => `removed ${path}`));
});

test("a cookie that changes nothing never stops its site", async () => {
  const pages = { "/": page("Home", ["/a", "/b", "/c"]), "/a": page("A"), "/b": page("B"), "/c": page("C") };
  const { open, web, news } = await setUp(pages);
  const freshet = await open({ sites: [{ url: web.url(), headers: { cookie: "consent=yes" } }] });
  await freshet.crawl();
  await news();
  Object.assign(pages, { "/a": undefined, "/b": { status: 403 } });
  expect((await freshet.crawl()).stopped).toEqual([]);
  expect(await news()).toEqual(["removed /a"]);
});

test("private pages that come after many public ones still show that the cookie has expired", async () => {
  const articles = range(70).map((n) => `/article/${n}`);
  const { crawl, news, site } = await signedIn(CREDENTIALS["a Cookie header"], { hasSignOut: false });
  site.pages["/"] = () => page("Home", articles);
  for (const path of articles) site.pages[path] = () => page(path, path === articles.at(-1) ? PRIVATE : []);
  await crawl();
  expect(await news()).toContain("added /private/0");
  site.sessions.clear();
  expect([(await crawl()).stopped.length, await news()]).toEqual([1, []]);
});

test("a private page that is made public no longer vouches for the session", async () => {
  const { crawl, news, site, sql } = await signedIn(CREDENTIALS["a Cookie header"], { hasSignOut: false });
  await crawl();
  const [{ memory }] = await sql("SELECT memory FROM signed_in_roots");
  const [pathname] = memory.match(/\/private\/\d/);
  site.pages[pathname] = () => page("Now for everyone");
  expect((await crawl()).stopped).toEqual([]);
  await news();
  site.sessions.clear();
  expect([(await crawl()).stopped.length, await news()]).toEqual([1, []]);
});

test("a sign-in that ends on a broken page has still worked", async () => {
  const { crawl, news, site } = await signedIn(CREDENTIALS.login);
  await crawl();
  await news();
  site.pages["/"] = () => ({ status: 500 });
  expect(await crawl()).toMatchObject({ stopped: [], unchanged: ALL.length - 1 });
  expect([await news(), site.posts.length]).toEqual([[], 2]);
});

test("a session that ends during the first pass, before any page is known to differ, stores no teaser", async () => {
  const { crawl, freshet, expireAt } = await signedIn(CREDENTIALS.login, {
    refusal: REFUSALS["a teaser"],
    hasSignOut: false,
  });
  expireAt("/private/1");
  await crawl();
  const pages = await collect(freshet.pages());
  expect([pages.length, pages.filter(({ text }) => text.includes("for members"))]).toEqual([ALL.length, []]);
});

test("a worker signs in again after another process has taken the account's only session", async () => {
  const { site, configured, crawl, indexed, clock, news, status } = await signedIn(CREDENTIALS.login);
  site.onRequest = (visit) => isPost(visit) && site.sessions.clear();
  const stop = new AbortController();
  const working = (await configured()).work({ signal: stop.signal });
  await until(async () => (await indexed()).length === ALL.length);
  await news();
  await crawl();
  await clock.leap(31 * DAY);
  await until(async () => site.posts.length === 3 && (await status()).queued === 0);
  stop.abort();
  await working;
  expect([await news(), await status()]).toMatchObject([[], { state: "active", indexed: ALL.length, failed: {} }]);
});

test("sessions that last only ten requests still get through the site", async () => {
  const { crawl, indexed, site } = await signedIn(CREDENTIALS.login);
  let requests = 0;
  site.onRequest = ({ path }) => {
    requests = path === "/login" ? 0 : requests + 1;
    if (requests > 10) site.sessions.clear();
  };
  expect((await crawl()).stopped).toEqual([]);
  expect(await indexed()).toEqual(ALL);
});

test.each([1, 3])("a cookie that rotates with every response is kept up, with %i requests at once", async (perHost) => {
  const site = membersSite();
  let current = "given";
  const { open, web, indexed } = await setUp(async (visit) => {
    const isCurrent = visit.headers.cookie === `sid=${current}`;
    const reply = await site.routes(visit);
    if (!isCurrent || typeof reply !== "string") return reply;
    current += "x";
    site.sessions = new Set([current]);
    return { body: reply, headers: { "set-cookie": `sid=${current}; Path=/` } };
  });
  await (await open({ sites: [{ url: web.url(), perHost, ...CREDENTIALS["a Cookie header"] }] })).crawl();
  expect(await indexed()).toEqual(ALL);
});

describe("a link that ends the session, and that no rule knows,", () => {
  test("is learnt, and so are its variants", async () => {
    const links = ["/adieu?from=a", "/adieu?from=b", "/adieu?from=c", "/adieu?from=d"];
    const { crawl, indexed, site, web, inspect } = await signedIn(CREDENTIALS.login, { links });
    site.pages["/adieu"] = () => site.signOutWith(page("Farewell"));
    await crawl();
    expect(await indexed()).toEqual(ALL);
    expect(await inspect("/adieu?from=d")).toMatchObject({ reason: "unsafe-link" });
    web.log.length = 0;
    await crawl();
    expect(web.pagePaths().filter((path) => path.startsWith("/adieu"))).toEqual([]);
  });

  test("does not cost the operator a second cookie", async () => {
    const { crawl, indexed, site, web } = await signedIn(CREDENTIALS["a Cookie header"], { links: ["/adieu"] });
    site.pages["/adieu"] = () => site.signOutWith(redirect("/", 302, { "set-cookie": "sid=; Max-Age=0" }));
    expect((await crawl()).stopped.length).toBe(1);
    site.sessions.add("given");
    await crawl();
    expect([await indexed(), web.hits("/adieu").length]).toEqual([ALL, 1]);
  });
});

test("redirects and sitemaps do not lead to unsafe links, and safeLinks allows one", async () => {
  const { crawl, site, web, configured, indexed } = await signedIn(CREDENTIALS.login, { links: ["/go", "/tools"] });
  site.pages["/go"] = () => redirect("/posts/5/delete");
  site.pages["/tools"] = () => page("Tools", [], { body: `<p>Tools for the shop.</p><a href="/t/9">Delete</a>` });
  site.pages["/t/9"] = () => page("The Delete tool");
  site.pages["/sitemap.xml"] = () => ({ headers: { "content-type": "text/plain" }, body: web.url("/logout") });
  await crawl();
  await crawl();
  expect(web.pagePaths().filter((path) => /delete|logout|^\/t\//.test(path))).toEqual([]);
  await (await configured({ login: LOGIN, safeLinks: ["/t/"] })).crawl();
  expect(await indexed()).toContain("/t/9");
});

describe("a wrong password", () => {
  const wrong = { login: { ...LOGIN, fields: { ...LOGIN.fields, password: "tr0ub4dor" } } };

  test("is sent once, and the summary says what the form said", async () => {
    const { crawl, site, indexed, web } = await signedIn(wrong);
    expect((await crawl()).stopped).toMatchObject([
      { url: web.url(), message: expect.stringContaining('it says "The password … is incorrect."') },
    ]);
    await crawl({ due: true });
    expect([site.posts.length, await indexed()]).toEqual([1, []]);
  });

  test("is sent once for all the sites that share it", async () => {
    const site = membersSite();
    const { open, web } = await setUp(site.routes);
    const freshet = await open({ sites: ["/public/", "/private/"].map((path) => ({ url: web.url(path), ...wrong })) });
    expect([(await freshet.crawl()).stopped.length, site.posts.length]).toEqual([2, 1]);
  });

  test("is tried rarely by a worker, which goes on when it works", async () => {
    const { freshet, site, clock, indexed, status } = await signedIn(wrong);
    const stop = new AbortController();
    const working = freshet.work({ signal: stop.signal });
    await until(async () => (await status())?.state === "signed-out");
    await clock.leap(14 * MINUTE);
    await clock.sleep(15_000);
    expect(site.posts.length).toBe(1);
    await clock.leap(2 * MINUTE);
    await until(() => site.posts.length === 2);
    await clock.sleep(15_000);
    site.password = "tr0ub4dor";
    await clock.leap(HOUR);
    await until(async () => (await indexed()).length === ALL.length);
    stop.abort();
    await working;
    expect([site.posts.length, (await status()).state]).toEqual([3, "active"]);
  });

  test("is noticed on a first pass too, and is not sent again for every round", async () => {
    const { crawl, site } = await signedIn(CREDENTIALS.login, { refusal: REFUSALS["a redirect to the form"] });
    let posts = 0;
    site.pages["/login"] = (visit) =>
      isPost(visit) && ++posts ? redirect("/", 302, { "set-cookie": "sid=nobody" }) : REFUSALS["the form"]();
    expect((await crawl()).stopped).toMatchObject([{ message: expect.stringContaining("the form was sent, but") }]);
    expect(posts).toBe(2);
  });

  test("is noticed when the form only sends the visitor to the front page", async () => {
    const { crawl, site, news } = await signedIn(CREDENTIALS.login);
    await crawl();
    await news();
    site.pages["/login"] = (visit) =>
      isPost(visit) ? redirect("/", 302, { "set-cookie": "sid=nobody" }) : REFUSALS["the form"]();
    expect((await crawl()).stopped).toMatchObject([{ message: expect.stringContaining("the form was sent, but") }]);
    expect(await news()).toEqual([]);
  });
});

test("a process without the file leaves the site alone, and nothing secret is stored", async () => {
  const context = await signedIn(CREDENTIALS.login);
  await context.crawl();
  context.web.log.length = 0;
  await (await context.open()).crawl(context.web.url(), { onNotice: (notice) => context.notices.push(notice) });
  expect([context.web.log, context.notices]).toEqual([[], [expect.stringContaining("is left out")]]);
  const tables = ["sites", "signed_in_roots", "urls", "hosts", "pages"];
  const stored = await Promise.all(tables.map((table) => context.sql(`SELECT * FROM ${table}`)));
  const dump = JSON.stringify([stored, await collect(context.freshet.pages())], (_, value) =>
    typeof value === "bigint" ? null : value,
  );
  expect([dump.includes(PASSWORD), dump.includes("s3ssion")]).toEqual([false, false]);
});
