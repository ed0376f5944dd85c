import type { Request, Route } from "playwright-core";
import { getOrAdd } from "../core/collections.ts";
import { detectEncoding, isXhtml } from "../parse/encoding.ts";
import { CONTENT_POLICY } from "./confinement.ts";
import type { RenderJob, Resource, ResourceRequest } from "./types.ts";

const MOST_REQUESTS = 200;
const MOST_MEGABYTES = 50;
const KINDS: Record<string, ResourceRequest["kind"]> = {
  script: "script",
  stylesheet: "style",
  fetch: "data",
  xhr: "data",
};
/** Who is asking is Freshet's to say, and the answer must be a whole one. */
const NOT_THE_PAGES = /^(?:user-agent|cookie|host|range|accept-(?:language|encoding)|(?:sec|if|proxy)-.*)$/;

/** Answers every request of one page. None is ever let through to the browser's own network. */
export class Traffic {
  /** Loads that have not been answered. */
  pending = 0;
  /** Loads so far. */
  requests = 0;
  /** The limit that has cost the page a request. */
  excess: string | null = null;
  readonly #job: RenderJob;
  readonly #closing = new AbortController();
  readonly #onNavigation: (target: string) => void;
  /** A page that polls is told the same again, and so comes to rest. */
  readonly #answers = new Map<string, Promise<Resource | null>>();
  #bytes = 0;
  #hasDocument = false;

  constructor(job: RenderJob, onNavigation: (target: string) => void) {
    this.#job = job;
    this.#onNavigation = onNavigation;
  }

  async answer(route: Route): Promise<void> {
    const request = route.request();
    const resource = request.isNavigationRequest() ? this.#navigate(request) : await this.#load(request);
    // Any other error code would replace the page with the browser's error page.
    const answering = resource
      ? route.fulfill({ ...resource, body: Buffer.from(resource.body) })
      : route.abort("aborted");
    // The page may have gone meanwhile.
    await answering.catch(() => {});
  }

  /** Withdraws the loads that are still waiting for their turn. */
  close(): void {
    this.#closing.abort(null);
  }

  #navigate(request: Request): Resource | null {
    const { bytes, contentType = "" } = this.#job;
    if (this.#hasDocument) {
      if (request.method() === "GET" && isOfTopFrame(request)) this.#onNavigation(request.url());
      return null;
    }
    this.#hasDocument = true;
    const type = isXhtml(contentType) ? "application/xhtml+xml" : "text/html";
    const headers = {
      "content-type": `${type}; charset=${detectEncoding(bytes, contentType)}`,
      "content-security-policy": CONTENT_POLICY,
      "x-dns-prefetch-control": "off",
    };
    return { status: 200, headers, body: bytes };
  }

  async #load(request: Request): Promise<Resource | null> {
    const url = request.url();
    const kind = KINDS[request.resourceType()];
    const given = request.headers();
    const isSpeculative = "sec-purpose" in given || "purpose" in given;
    if (!kind || isSpeculative || request.method() !== "GET" || !isWebAddress(url)) return null;
    const headers = Object.fromEntries(Object.entries(given).filter(([name]) => !NOT_THE_PAGES.test(name)));
    const key = JSON.stringify([url, headers]);
    if (!this.#answers.has(key) && this.requests >= MOST_REQUESTS)
      this.excess ??= `it makes more than ${MOST_REQUESTS} requests`;
    if (this.excess) return this.#answers.get(key) ?? null;
    return getOrAdd(this.#answers, key, () => this.#fetch({ url, kind, headers }));
  }

  async #fetch(request: ResourceRequest): Promise<Resource | null> {
    this.requests++;
    this.pending++;
    const resource = await this.#job.load(request, this.#closing.signal).finally(() => this.pending--);
    this.#bytes += resource?.body.length ?? 0;
    if (this.#bytes <= MOST_MEGABYTES * 1024 ** 2) return resource;
    this.excess ??= `it loads more than ${MOST_MEGABYTES} MB`;
    this.close();
    return null;
  }
}

function isOfTopFrame(request: Request): boolean {
  try {
    return request.frame().parentFrame() === null;
  } catch {
    // A popup's first request comes before its frame.
    return false;
  }
}

/** Chromium takes some addresses that Node does not. */
function isWebAddress(url: string): boolean {
  return /^https?:/.test(url) && URL.canParse(url);
}
