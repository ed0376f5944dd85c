import { markIn } from "./site.js";

/** A user's program, which knows the index only by replaying the change log. */
export class Follower {
  pages = new Map();
  entries = new Set();
  events = 0;
  caughtUpAt = Date.now();
  /** Events that cannot follow those before them. */
  contradictions = [];
  #ask;
  #cursor = 0;

  constructor(ask) {
    this.#ask = ask;
  }

  /** Fails while the service is away, and goes on from there when called again. */
  async catchUp() {
    for (let hasMore = true; hasMore; ) {
      const answer = await this.#ask(`changes?since=${this.#cursor}`);
      for (const change of answer.items) await this.#apply(change);
      hasMore = answer.hasMore;
    }
    this.caughtUpAt = Date.now();
  }

  async #apply({ cursor, type, url, entryId }) {
    const hasContent = type === "page.added" || type === "page.changed";
    const { page } = hasContent ? await this.#ask(`pages/inspect?url=${encodeURIComponent(url)}`) : {};
    const isKnown = type.startsWith("page.") ? this.pages.has(url) : this.entries.has(entryId);
    if (isKnown === type.endsWith(".added") || type === "entry.changed" || cursor <= this.#cursor)
      this.contradictions.push(`${cursor} ${type} ${url}`);
    if (hasContent) this.pages.set(url, page && markIn(page.text));
    else if (type === "page.removed") this.pages.delete(url);
    else this.entries.add(entryId);
    this.#cursor = cursor;
    this.events++;
  }
}
