import { randomBytes, randomInt } from "node:crypto";
import { getOrAdd } from "../core/collections.ts";
import { DAY, MINUTE } from "../core/duration.ts";
import type { ErrorPage } from "../core/junk.ts";
import { hostOf, normalizeUrl } from "../core/url.ts";
import type { Probe } from "../core/work.ts";
import { isRedirect, isSuccess } from "../fetch/exchange.ts";
import { redirectTarget } from "../net/redirect.ts";
import { ANY_NUMBER, errorPageOf, mayVary, withVariation } from "../policy/soft-404.ts";
import { contentTypeOf, mayBeHtml } from "./documents.ts";
import type { RobotsKeeper } from "./robots-keeper.ts";
import type { Visitor } from "./visitor.ts";

const MOST_PROBES_A_HOST = 10;
const MOST_HOPS = 2;
const FRESH_MS = 7 * DAY;
const INCONCLUSIVE_MS = MINUTE;

interface Finding {
  errorPage: ErrorPage | null;
  conclusive: boolean;
}

/**
 * Finds out how a directory answers for a page that does not exist, by asking for one. Any start of an address can
 * stand for a directory, such as `/item?id=`. One that ends in `ANY_NUMBER` is completed with a number.
 */
export class Prober {
  readonly #visitor: Visitor;
  readonly #robots: RobotsKeeper;
  readonly #probes: Map<string, Promise<Probe | null>>;

  constructor(visitor: Visitor, robots: RobotsKeeper, known: Probe[]) {
    this.#visitor = visitor;
    this.#robots = robots;
    this.#probes = new Map(known.map((probe) => [probe.directory, Promise.resolve(probe)]));
  }

  /** Null if the turn ended first, or the host has been probed enough. */
  probe(directory: string, { followsUp }: { followsUp: boolean }): Promise<Probe | null> {
    if (followsUp && this.#probes.size >= MOST_PROBES_A_HOST && !this.#probes.has(directory))
      return Promise.resolve(null);
    return getOrAdd(this.#probes, directory, async () => {
      const found = await this.#investigate(directory, followsUp);
      if (!found) return null;
      const expiresAt = this.#visitor.context.clock.now() + (found.conclusive ? FRESH_MS : INCONCLUSIVE_MS);
      const probe = { directory, errorPage: found.errorPage, expiresAt };
      this.#visitor.report({ probes: [probe] });
      return probe;
    });
  }

  /** An error message is asked for twice, to learn how much of it is the same every time. */
  async #investigate(directory: string, followsUp: boolean): Promise<Finding | null> {
    const found = await this.#ask(directory, followsUp);
    if (!found?.errorPage || !mayVary(found.errorPage)) return found;
    const second = (await this.#ask(directory, true))?.errorPage;
    return second ? { ...found, errorPage: withVariation(found.errorPage, second) } : found;
  }

  async #ask(directory: string, followsUp: boolean): Promise<Finding | null> {
    const { context, profile } = this.#visitor;
    const honest = { errorPage: null, conclusive: true };
    // The name tells a webmaster who finds it in a log what it was for.
    const name = directory.endsWith(ANY_NUMBER)
      ? `${randomInt(9e8, 1e9)}`
      : `freshet-probe-${randomBytes(5).toString("hex")}`;
    let url = directory.replace(ANY_NUMBER, "") + name;
    for (let hops = 0; hops <= MOST_HOPS; hops++) {
      if ((await this.#robots.permission(url)) !== "allowed") break;
      const answer = await this.#visitor.get({
        url,
        purpose: "probe",
        followsUp: followsUp || hops > 0,
        maxBodyBytes: profile.maxBodyBytes,
        wantsBody: (status, headers) => isSuccess(status) && mayBeHtml(headers),
      });
      if (!answer) return null;
      if (!answer.ok || answer.status === 429 || answer.status === 503) return { errorPage: null, conclusive: false };

      if (answer.body) {
        const contentType = contentTypeOf(answer.headers);
        const read = await context.readers.read({
          as: "page",
          bytes: answer.body,
          url,
          contentType,
          agent: context.agent.token,
        });
        if (!read.ok) break;
        return { errorPage: errorPageOf(url, read.value), conclusive: true };
      }
      const location = isRedirect(answer.status) ? redirectTarget(answer.headers, url) : null;
      const target = location && normalizeUrl(location);
      if (!target || hostOf(target) !== hostOf(url)) break;
      // A target without the name is a page in its own right, which the frontier may fetch.
      if (!target.includes(name)) {
        const errorPage: ErrorPage = {
          url: target,
          redirected: true,
          title: null,
          opening: "",
          canonical: null,
          simhash: [0, 0],
        };
        return { errorPage, conclusive: true };
      }
      url = target;
    }
    return honest;
  }
}
