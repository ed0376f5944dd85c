import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

type Reply = string | { status?: number; headers: Record<string, string>; body?: string };

export interface DemoWeb {
  /** Their names resolve only with `*.test=127.0.0.1`. */
  riverUrl: string;
  libraryUrl: string;
  /** The river rises, and a page is taken down. */
  moveOn(): void;
  close(): void;
}

const BIRDS = {
  heron: "The grey heron stands in the shallows below the weir, and spears the fish that gather there.",
  kingfisher: "Kingfishers nest in tunnels in the bank. A spring flood can drown a whole brood.",
  dipper: "The dipper walks along the bed of fast streams, hunting larvae under the stones.",
};
const BOOKS = {
  fa: ["رودخانه‌ها", "رودخانه‌ها در بهار پر آب می‌شوند و دشت‌ها را سیراب می‌کنند."],
  hi: ["नदियाँ", "बरसात में नदियाँ उफान पर आती हैं और खेतों में नई मिट्टी छोड़ जाती हैं।"],
  zh: ["河流", "春天冰雪融化，河水上涨，形成春汛。"],
  ja: ["川", "春になると雪解け水で川の水位が上がります。"],
};

/** Two small sites on loopback, with the junk that real ones have. */
export async function serveDemoWeb(): Promise<DemoWeb> {
  let hasMovedOn = false;
  const server = createServer((request, response) => {
    const url = new URL(request.url ?? "/", `http://${request.headers.host}`);
    const reply = url.hostname === "river.test" ? river(url, hasMovedOn) : library(url);
    const { status = 200, headers, body = "" } = typeof reply === "string" ? { headers: {}, body: reply } : reply;
    const etag = `"${createHash("md5").update(body).digest("hex")}"`;
    const isSame = status === 200 && request.headers["if-none-match"] === etag;
    response.writeHead(isSame ? 304 : status, { "content-type": "text/html; charset=utf-8", etag, ...headers });
    response.end(isSame ? undefined : body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    riverUrl: `http://river.test:${port}/`,
    libraryUrl: `http://library.test:${port}/`,
    moveOn() {
      hasMovedOn = true;
    },
    close() {
      server.close().closeAllConnections();
    },
  };
}

function river({ pathname: path, origin }: URL, hasMovedOn: boolean): Reply {
  const birds = Object.keys(BIRDS).map((name) => `/birds/${name}`);
  const bird = Object.entries(BIRDS).find(([name]) => path === `/birds/${name}` || path === `/print/${name}`);
  if (bird) return page(`The ${bird[0]}`, bird[1], [`/print/${bird[0]}`, "/?utm_source=footer"]);
  if (path.startsWith("/diary/")) return page("Diary", "Nothing is planned.", ["later/"]);

  const plain = (body: string) => ({ headers: { "content-type": "text/plain" }, body });
  const pages: Record<string, Reply> = {
    "/robots.txt": plain(`User-agent: *\nDisallow: /members/\nSitemap: ${origin}/pages.txt\n`),
    "/pages.txt": plain(`${origin}/freshet\n`),
    "/": page("River society", "We watch the river and its birds.", [
      ...birds,
      "/gauge",
      "/fair",
      "/diary/",
      "/members/list",
    ]),
    "/gauge": { status: 301, headers: { location: "/level" } },
    "/level": page("Water level", `The gauge at the bridge reads ${hasMovedOn ? "2.1" : "1.2"} metres.`),
    "/fair": hasMovedOn ? { status: 410, headers: {} } : page("Duck race", "The race starts at the bridge on Sunday."),
    "/freshet": page("What is a freshet?", "A freshet is the flood that follows heavy rain or the spring thaw."),
  };
  return pages[path] ?? { status: 404, headers: {} };
}

/** Answers every unknown path with 200. */
function library({ pathname: path }: URL): Reply {
  const [title, words] = Object.entries(BOOKS).find(([language]) => path === `/${language}`)?.[1] ?? [];
  if (title && words) return page(title, words, ["/"], path.slice(1));
  if (path !== "/") return page("Sorry", `We have no book at ${path}`);
  return page("Library", "Books about rivers, in four scripts.", [...Object.keys(BOOKS), "/lent-out"]);
}

function page(title: string, words: string, links: string[] = [], language = "en"): string {
  return `<!doctype html><html lang="${language}"><title>${title}</title>
    <nav>${links.map((link) => `<a href="${link}">${link}</a>`).join(" ")}</nav>
    <main><h1>${title}</h1><p>${words}</p></main></html>`;
}
