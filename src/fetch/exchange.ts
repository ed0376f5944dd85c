import { LIMITS } from "../core/limits.ts";
import type { Reason } from "../core/reasons.ts";
import type { HostHealth, ResponseFacts } from "../core/work.ts";
import type { Failure, FetchResponse } from "../net/network.ts";
import { retryAfterMs } from "../net/retry-after.ts";
import { CHALLENGED, isChallenge } from "../policy/challenge.ts";
import { type Exchange, shouldTryElsewhere } from "../policy/politeness.ts";
import { reasonForStatus } from "../policy/retry.ts";

const OF_THE_HOST: readonly Reason[] = ["dns", "connection", "tls", "proxy", "timeout"];
const REDIRECTS = [301, 302, 303, 307, 308];

export function isRedirect(status: number): boolean {
  return REDIRECTS.includes(status);
}

export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}

export function isPermanentRedirect(status: number): boolean {
  return status === 301 || status === 308;
}

export function validatorsOf({ headers }: FetchResponse): Pick<ResponseFacts, "etag" | "lastModified"> {
  const validator = (name: string) => {
    const value = headers.get(name);
    return value && value.length <= LIMITS.validatorLength ? value : null;
  };
  return { etag: validator("etag"), lastModified: validator("last-modified") };
}

export function conditionsOf({
  etag,
  lastModified,
}: Pick<ResponseFacts, "etag" | "lastModified">): Record<string, string> {
  return {
    ...(etag !== null && { "if-none-match": etag }),
    ...(lastModified !== null && { "if-modified-since": lastModified }),
  };
}

/** The statuses with which a check for human visitors refuses a robot. Their bodies are read, to tell. */
export function mayBeChallenge(status: number): boolean {
  return status === 403 || status === 503;
}

export function isChallengeResponse({ status, headers, body }: FetchResponse): boolean {
  return headers.get("cf-mitigated") === "challenge" || (body !== null && isChallenge(status, body));
}

/** What a result says about its host, as opposed to its URL. */
export function judgeExchange(
  result: FetchResponse | Failure,
  { purpose, isRetry, wasOpen }: { purpose: string; isRetry?: boolean; wasOpen?: boolean },
  health: HostHealth,
  now: number,
): Pick<Exchange, "result" | "retryAfterMs" | "problem"> {
  const reason = result.ok ? (result.status >= 400 ? reasonForStatus(result.status) : null) : result.reason;
  const asked = result.ok && result.status >= 400 ? retryAfterMs(result.headers, now) : null;
  if (result.ok && purpose === "page" && isChallengeResponse(result)) {
    return { result: "throttled", retryAfterMs: asked, problem: CHALLENGED };
  }
  const isShutOut = reason === "forbidden" && wasOpen;
  if (result.ok && reason !== "throttled" && reason !== "server-error" && !isShutOut) {
    return { result: "answer", retryAfterMs: asked, problem: null };
  }
  const detail = result.ok ? `HTTP ${result.status}` : result.detail;
  const facts = { retryAfterMs: asked, problem: purpose === "robots" ? `robots.txt: ${detail}` : detail };
  // One server may build each of its feeds from a different source. Until several fail in a row, only that feed waits.
  if (purpose === "feed" && result.ok && result.status !== 429 && (isRetry || !shouldTryElsewhere(health))) {
    return { result: isRetry ? "neutral" : "error", retryAfterMs: null, problem: detail };
  }
  if (reason === "throttled") return { result: "throttled", ...facts };
  // Without robots.txt nothing on the host can be fetched.
  if (purpose === "robots" || OF_THE_HOST.includes(reason as Reason)) return { result: "unreachable", ...facts };
  return { result: isRetry || reason === "too-large" ? "neutral" : "error", ...facts };
}

/** A redirect or a failure still has its page to come. */
export function usesAllowance(result: FetchResponse | Failure): boolean {
  if (!result.ok) return result.reason === "too-large" || result.reason === "too-slow";
  return !isRedirect(result.status) && result.status !== 429 && result.status < 500;
}
