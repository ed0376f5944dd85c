// A trap is a kind of address that keeps bringing nothing new. Each host has a memory of the lines it has lately
// shown us, and for each kind of address, of how many requests in a row were wasted. One page with something new
// to say clears that account, so real pages that share a trap's shape keep it open.
import { DAY } from "../core/duration.ts";
import type { Gist } from "../core/junk.ts";
import type { Refusal } from "../core/work.ts";
import { BACKING } from "./priority.ts";
import { shapeOf, type UrlShape } from "./url-shape.ts";

/** `slight` differs only in figures or codes, as both a data sheet and a generated page may. */
export type Novelty = "new" | "slight" | "none" | "copy";

interface Account {
  wasted: number;
  /** Whether such an address has ever brought something. */
  useful: boolean;
  wastedAt: number;
}

export interface SavedTraps {
  lines: number[];
  accounts: [string, Account][];
}

const WASTE_ALLOWED = 70;
const WASTE_ALLOWED_IN_SPENT_FAMILY = 15;
const SLIGHT_WASTE = 0.05;
const RETRY_AFTER_MS = 7 * DAY;
const REMEMBERED_LINES = 1024;
const REMEMBERED_ACCOUNTS = 256;

export class TrapMemory {
  readonly #lines: Set<number>;
  readonly #accounts: Map<string, Account>;

  constructor(saved: SavedTraps | null) {
    this.#lines = new Set(saved?.lines);
    this.#accounts = new Map(saved?.accounts);
  }

  save(): SavedTraps {
    return {
      lines: [...this.#lines].slice(-REMEMBERED_LINES),
      accounts: [...this.#accounts].slice(-REMEMBERED_ACCOUNTS),
    };
  }

  /** Judges a page against those before it, and remembers it. */
  noveltyOf({ lines, codes }: Gist): Novelty {
    const newLines = lines.filter((line) => this.#remember(line)).length;
    const newCodes = codes !== null && this.#remember(codes);
    return newLines > 0 ? "new" : newCodes ? "slight" : "none";
  }

  /** Books the first fetch of `url`, on which `discovered` were seen for the first time. */
  record(url: string, novelty: Novelty, discovered: string[], now: number): void {
    const shape = shapeOf(url);
    const leadsOn = novelty !== "new" && discovered.some((link) => this.#isPromising(shapeOf(link), shape));
    const useful = novelty === "new" || novelty === "slight" || leadsOn;
    // A dull page that leads nowhere cannot feed a trap, and may be one of a catalogue of terse but real pages.
    const harmless = discovered.length === 0 && novelty !== "copy" && !shape.dated;
    const waste = harmless ? 0 : useful ? SLIGHT_WASTE : 1;

    for (const key of accountsOf(shape)) {
      const account = this.#accounts.get(key) ?? { wasted: 0, useful: false, wastedAt: now };
      this.#accounts.delete(key);
      this.#accounts.set(key, {
        wasted: novelty === "new" ? 0 : account.wasted + waste,
        useful: account.useful || useful,
        wastedAt: waste > 0 ? now : account.wastedAt,
      });
    }
  }

  /** Why a URL that was never fetched is not worth a request; null if it is. */
  refusalOf(url: string, backing: number, now: number): Refusal | null {
    if (backing === BACKING.listed) return null;
    const kind = shapeOf(url);
    if (backing === BACKING.linked && !kind.multipliable) return null;

    const spent = accountsOf(kind).find((key) => this.#isSpent(key, now));
    if (spent === undefined) return null;
    // Within a spent family, a shape keeps its place by its own record, or gets two tries on a real page's word.
    const { useful = false, wasted = 0 } = this.#accounts.get(kind.shape) ?? {};
    if (wasted < (useful ? WASTE_ALLOWED_IN_SPENT_FAMILY : backing === BACKING.linked ? 2 : 0)) return null;
    return { reason: "trap-pattern", detail: `${WASTE_ALLOWED} requests in a row like ${spent} brought nothing new` };
  }

  /** Whether the next few results could turn this URL into a refusal, so that it is best not fetched in bulk. */
  isDoubtful(url: string, backing: number): boolean {
    return backing === BACKING.none || (backing === BACKING.linked && shapeOf(url).multipliable);
  }

  #isSpent(key: string, now: number): boolean {
    const account = this.#accounts.get(key);
    return account !== undefined && account.wasted >= WASTE_ALLOWED && now - account.wastedAt < RETRY_AFTER_MS;
  }

  /** A dull listing earns its request by leading to another kind of page. */
  #isPromising(link: UrlShape, from: UrlShape): boolean {
    if (link.dated || link.family === from.family || link.shape.split("?")[0] === from.shape.split("?")[0])
      return false;
    return (this.#accounts.get(link.family)?.wasted ?? 0) < 3;
  }

  /** True if it was new. Either way it becomes the last to be forgotten. */
  #remember(hash: number): boolean {
    const known = this.#lines.delete(hash);
    this.#lines.add(hash);
    return !known;
  }
}

/** Narrowest first. Paths that grow can do so under any directory, so all deep ones share a last account. */
function accountsOf({ shape, family, isDeep }: UrlShape): string[] {
  return [...new Set([shape, family, ...(isDeep ? ["/*/*/**"] : [])])];
}
