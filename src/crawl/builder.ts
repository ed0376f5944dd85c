import { SECOND } from "../core/duration.ts";
import type { Outcome, PageReading } from "../core/work.ts";
import { isPlaceholder, isShell } from "../parse/shell.ts";
import { retryDelayMs } from "../policy/retry.ts";
import type { Rendering } from "../render/types.ts";
import { type Home, PageResources } from "./page-resources.ts";
import { type Document, readPage } from "./read-page.ts";

export type Build =
  | { type: "built"; page: PageReading }
  | { type: "navigated"; target: string }
  /** No browser has run it. */
  | { type: "unbuilt"; detail: string }
  | Extract<Outcome, { type: "failed" | "postponed" }>;

/** With no more text than this, a page that lacks something is taken to be its message of apology. */
const LONGEST_APOLOGY = 200;
const GIVEN_WAY_MS = 2 * SECOND;

/** Builds one turn's pages in the browser, and tells those that are whole from those that are not. */
export class Builder {
  readonly #home: Home;
  readonly #mayRunScripts: boolean;

  constructor(home: Home, { mayRunScripts }: { mayRunScripts: boolean }) {
    this.#home = home;
    this.#mayRunScripts = mayRunScripts && home.visitor.profile.render !== "never";
  }

  /** Whether the page as it came is not the one to judge. */
  isNeededFor(page: PageReading, { bytes, contentType, format = "text/html" }: Document): boolean {
    if (format !== "text/html") return false;
    return this.#home.visitor.profile.render === "always" || isShell(page, bytes, contentType);
  }

  /** Null if the turn ended first. `attempts` is how often this address has failed before. */
  async build(document: Document, attempts: number): Promise<Build | null> {
    const { scripting, visitor } = this.#home;
    if (!this.#mayRunScripts) return { type: "unbuilt", detail: "rendering is turned off" };
    const { rendering, resources } = await this.#render(document);
    if (resources.halt === "held") {
      // Whoever has that host may be waiting for this one.
      visitor.gate.close();
      return { type: "postponed", until: visitor.context.clock.now() + GIVEN_WAY_MS };
    }
    if (rendering.type === "aborted" || resources.halt) {
      // If its own request closed the gate, that counts as a try. It would otherwise do the same for ever.
      const cause = resources.lacks.find(({ closedGate }) => closedGate);
      return cause ? { type: "failed", reason: cause.reason, detail: cause.detail } : null;
    }
    switch (rendering.type) {
      case "built":
        return this.#judge(document, rendering, resources, attempts);
      case "navigated":
        return rendering;
      case "failed":
        return { type: "failed", reason: "render-failed", detail: rendering.detail };
      case "no-browser":
        scripting.noteNoBrowser(visitor.profile.render, rendering.detail);
        return { type: "unbuilt", detail: rendering.detail };
    }
  }

  async #render(document: Document): Promise<{ rendering: Rendering; resources: PageResources }> {
    const { scripting, visitor } = this.#home;
    const { gate, context, profile } = visitor;
    const halting = new AbortController();
    const halt = () => halting.abort(null);
    const resources = new PageResources(this.#home, document.url, halt);
    if (gate.closing.aborted) halt();
    gate.closing.addEventListener("abort", halt, { signal: halting.signal });
    scripting.load++;
    try {
      const rendering = await scripting.renderer.render({
        ...document,
        userAgent: context.agent.header,
        timeoutMs: profile.timeoutMs,
        signal: halting.signal,
        load: (request, signal) => resources.load(request, signal),
      });
      await resources.settled();
      return { rendering, resources };
    } finally {
      scripting.load--;
      halt();
    }
  }

  async #judge(
    document: Document,
    { html, fault }: Rendering & { type: "built" },
    { lacks }: PageResources,
    attempts: number,
  ): Promise<Build> {
    const bytes = new TextEncoder().encode(html);
    const read = await readPage(this.#home.visitor, { ...document, bytes, contentType: "text/html; charset=utf-8" });
    if (!read.ok) return { type: "failed", reason: read.reason, detail: read.detail };
    const page = read.value;
    const isShort = page.textLength <= LONGEST_APOLOGY;
    const isBlank = isShort && isPlaceholder(page.opening);

    const passing = lacks.find(({ reason, isWorthRetry }) => {
      const hasRetry = retryDelayMs(reason, attempts + 1) !== null;
      if (!isWorthRetry) return isBlank && hasRetry;
      // A page that reads well without it is not held back for ever by one broken endpoint.
      return isShort || (hasRetry && (attempts === 0 || reason === "throttled"));
    });
    if (passing) return { type: "failed", reason: passing.reason, detail: passing.detail };
    const cause = lacks[0]?.detail ?? fault ?? (page.textLength > 0 ? "it never got past its placeholder" : null);
    if (isBlank && cause !== null) return { type: "failed", reason: "render-failed", detail: cause };
    return { type: "built", page };
  }
}
