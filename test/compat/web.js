// The web that the committed stores have crawled. They remember it, so add to it, but change nothing that it serves.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const WEBHOOK_SECRET = `whsec_${btoa("the secret of the stores' hooks")}`;
export const CALLBACK_SECRET = "the reader's secret";
export const INDEXNOW_KEY = "0123456789abcdef";
/** Enough links to pages marked `noindex` for a rule to be learnt. */
const SECTION_LINKS = Array.from({ length: 90 }, (_, n) => `edit?page=1&section=${n}`);
export const PRIVATE_FEED = "http://ann:open-sesame@news.test/members.xml";

/**
 * Serves `web.day`: 0 and 1 while a store is made, and 2 or 3 when it is tested. It plays a proxy, so that the addresses in
 * a store hold no port.
 */
export async function startWeb(day, clock, moreRoutes = {}) {
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, origin);
    // Sinks go round the proxy.
    const host = url.origin === origin ? "sink.test" : request.headers.host;
    const visit = { url: `http://${host}${url.pathname}`, query: url.searchParams, headers: request.headers };
    visit.body = await text(request);
    const route = moreRoutes[visit.url] ?? routesOn(web.day)[visit.url] ?? { status: 404 };
    const {
      status = 200,
      type = "text/plain",
      body = "",
      location,
    } = typeof route === "function" ? route(visit) : route;
    const etag = `"${createHash("sha1").update(body).digest("hex")}"`;
    visit.status = status === 200 && request.headers["if-none-match"] === etag ? 304 : status;
    web.log.push(visit);
    response.writeHead(visit.status, { "content-type": `${type}; charset=utf-8`, etag, ...(location && { location }) });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const web = {
    day,
    origin,
    clock,
    log: [],
    visitsTo: (url) => web.log.filter((visit) => visit.url === url),
    settings: {
      clock,
      proxy: origin,
      resolve: ["*=127.0.0.1"],
      allowNet: ["127.0.0.1/32"],
      delay: 0,
      lease: "1000d",
      sinks: [{ type: "webhook", name: "configured", url: `${origin}/configured`, secret: WEBHOOK_SECRET }],
    },
    close: () => server.close().closeAllConnections(),
  };
  return web;
}

function routesOn(day) {
  const links = ["install", "faq", "old", "moved", "copy", "private", "zh", "notes.txt", "members", "missing"];
  const faq = page("Questions", "Why does the sluice stick in winter?");
  return {
    "http://docs.test/robots.txt": { body: "User-agent: *\nDisallow: /private\nContent-Signal: ai-train=no\n" },
    "http://docs.test/sitemap.xml": {
      type: "application/xml",
      body: "<urlset><url><loc>http://docs.test/unlinked</loc><lastmod>2025-06-01</lastmod></url></urlset>",
    },
    [`http://docs.test/${INDEXNOW_KEY}.txt`]: { body: INDEXNOW_KEY },
    "http://docs.test/": page("Manual", "All about the weir.", [...links, ...(day === 2 ? ["new"] : [])]),
    "http://docs.test/install": page("Installing", `Bolt the sluice to ${["oak", "granite", "basalt"][day]} posts.`),
    "http://docs.test/faq": faq,
    "http://docs.test/copy": faq,
    "http://docs.test/old": day === 0 ? page("Old", "The paddle wheel.") : { status: 410 },
    "http://docs.test/moved": { status: 301, location: "/install" },
    "http://docs.test/zh": page("水闸", "春汛来临之前检查水闸。"),
    "http://docs.test/notes.txt": { body: "Notes\n\nGrease the winch; it's in C:\\weir.\n" },
    "http://docs.test/members": day === 0 ? page("Members", "The keepers' rota.") : { status: 403 },
    "http://docs.test/unlinked": day < 2 ? page("Unlinked", "A heron nests here.") : { status: 410 },
    "http://docs.test/new": page("New", "A fish ladder beside the sluice."),
    "http://listings.test/": {
      type: "text/html",
      body: '<title>Shows</title><link rel="alternate" type="application/rss+xml" href="/Xk9mP2qR7vT4wY8zB3nC6dFg"><p>What is on.',
    },
    "http://wiki.test/": page("Wiki", "Anyone may edit.", ["article"]),
    "http://wiki.test/article": page("Article", "Ninety sections.", SECTION_LINKS),
    "http://wiki.test/edit": { type: "text/html", body: '<meta name="robots" content="noindex"><p>Edit this section.' },
    "http://paused.test/": page("Paused", "Nothing stirs."),
    "http://removed.test/": page("Removed", "Soon forgotten."),
    "http://halfway.test/": page("Halfway", "The first of two.", ["rest"]),
    "http://halfway.test/rest": page("The rest", "The second of two."),
    "http://blog.test/": page("Blog", "Otters were seen.", ["http://docs.test/faq", "http://outside.test/"]),

    "http://news.test/old.xml": { status: 301, location: "/feed.xml" },
    "http://news.test/feed.xml": news(day === 0 ? [2, 1] : day < 3 ? [3, 2] : [4, 3]),
    "http://news.test/story/2": page("Story", "The whole account of the flood."),
    "http://news.test/story/3": page("Sequel", "The whole account of the next flood."),
    "http://mirror.test/feed.xml":
      day === 0 ? rss("News", [item("story", 2)]) : { status: 301, location: "http://news.test/feed.xml" },
    "http://news.test/members.xml": ({ headers }) =>
      headers.authorization === `Basic ${btoa("ann:open-sesame")}`
        ? rss("Members", [item("secret", 1)])
        : { status: 401 },
    "http://radio.test/show.xml": rss(
      "Show",
      (day === 2 ? [2, 1] : [1]).map((n) =>
        item(
          "episode",
          n,
          `<enclosure url="http://radio.test/${n}.mp3" type="audio/mpeg" length="9"/><i:duration>1:30</i:duration>`,
        ),
      ),
      "<i:author>Radio Weir</i:author>",
    ),

    "http://hub.test/": { status: 202 },
    "http://reader.test/callback": ({ query }) => ({ body: query.get("hub.challenge") ?? "" }),
    "http://sink.test/configured": { status: 204 },
    "http://sink.test/stored": ({ body }) => ({
      status: day < 2 && body.includes('"url":"http://docs.test/zh"') ? 422 : 204,
    }),
  };
}

export function news(numbers) {
  const links = '<a:link rel="hub" href="http://hub.test/"/><a:link rel="self" href="http://news.test/feed.xml"/>';
  return rss(
    "News",
    numbers.map((n) => item("story", n)),
    links,
  );
}

function page(title, sentence, links = []) {
  const anchors = links.map((link) => `<a href="${link}">more</a>`).join(" ");
  const head = `<title>${title}</title><meta name="author" content="The keeper">`;
  const body = `<nav>${anchors}</nav><main><h1>${title}</h1><p>${sentence}</p><p>${filler(title)}.</p></main>`;
  return { type: "text/html", body: `<!doctype html><html lang="en">${head}${body}</html>` };
}

/** Enough made-up words for a page to be told from the others. */
function filler(seed) {
  const bytes = createHash("shake256", { outputLength: 120 }).update(seed).digest();
  const syllables = [...bytes].map((byte) => "bdgklmnprstvz"[byte % 13] + "aeiou"[byte % 5]);
  return syllables.join("").match(/.{4}/g).join(" ");
}

function rss(title, items, more = "") {
  const spaces = 'xmlns:a="http://www.w3.org/2005/Atom" xmlns:i="http://www.itunes.com/dtds/podcast-1.0.dtd"';
  const body = `<rss version="2.0" ${spaces}><channel><title>${title}</title>${more}${items.join("")}</channel></rss>`;
  return { type: "application/rss+xml", body };
}

function item(kind, n, more = "") {
  return `<item><guid isPermaLink="false">${kind}-${n}</guid><title>The ${kind} of flood ${n}</title>
    <link>http://news.test/${kind}/${n}</link><pubDate>0${n} Dec 2025 12:00:00 GMT</pubDate>
    <description>&lt;p>The river rose by ${n} feet.&lt;/p></description>${more}</item>`;
}
