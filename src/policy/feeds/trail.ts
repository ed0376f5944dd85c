// A poll may be led from a feed's address to another: by redirects, by a web page that advertises the feed, or by the
// feed's own announcement of a move. Each step waits its turn at its own host, so the way so far is kept with the feed.
import { DAY } from "../../core/duration.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Refusal } from "../../core/work.ts";

export interface Trail {
  /** From the feed's own address to the one to request next. */
  urls: string[];
  /** The last of them that only permanent steps lead to. */
  movedTo: string;
  isAnnounced: boolean;
}

/** A new address that polls have been led to. */
export interface Move {
  url: string;
  /** Polls in a row that found the same feed there. */
  votes: number;
  /** The feed named it, so polls start there. */
  isAnnounced: boolean;
  /** It did not work, and is left alone for a while. */
  refusedAt: number | null;
}

const VOTES_TO_MOVE = 3;
const REFUSAL_LASTS_MS = 7 * DAY;
/** A different feed at the end of a redirect is taken for a relaunch once it has been there for this many polls. */
export const POLLS_THAT_PROVE_A_RELAUNCH = 5;

export function targetOf(url: string, trail: Trail | null): string {
  return trail?.urls.at(-1) ?? url;
}

export function stepTo(url: string, trail: Trail | null, target: string, permanent: boolean): Trail | Refusal {
  const { urls = [url], movedTo = url, isAnnounced = false } = trail ?? {};
  if (urls.includes(target)) return { reason: "redirect-loop", detail: `it leads back to ${target}` };
  if (urls.length > LIMITS.redirects)
    return { reason: "too-many-redirects", detail: `over ${LIMITS.redirects} redirects` };
  return { urls: [...urls, target], movedTo: permanent && movedTo === urls.at(-1) ? target : movedTo, isAnnounced };
}

/** Where the next poll starts, if not at the feed's own address. */
export function startingTrail(url: string, move: Move | null): Trail | null {
  return move?.isAnnounced && move.refusedAt === null
    ? { urls: [url, move.url], movedTo: move.url, isAnnounced: true }
    : null;
}

export function announced(move: Move | null, url: string, now: number): Move {
  const isKnown =
    move?.isAnnounced && move.url === url && (move.refusedAt === null || now - move.refusedAt < REFUSAL_LASTS_MS);
  return isKnown ? move : { url, votes: 0, isAnnounced: true, refusedAt: null };
}

export function votedFor(move: Move | null, url: string, isAnnounced: boolean): Move {
  if (move?.url === url || (isAnnounced && move)) return { ...move, votes: move.votes + 1 };
  return { url, votes: 1, isAnnounced: false, refusedAt: null };
}

export function isDecided({ votes }: Move): boolean {
  return votes >= VOTES_TO_MOVE;
}

/** A page's first feed is its main one, unless that is of its comments. */
export function mainFeedOf(advertised: string[]): string | undefined {
  return advertised.find((url) => !isCommentFeed(url)) ?? advertised[0];
}

export function isCommentFeed(url: string): boolean {
  return /[/=_.-]comments?\b/i.test(url.slice(url.indexOf("/", "https://".length)));
}
