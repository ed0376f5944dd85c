// Stores submitted URLs within their limits, and either attaches each to a screening or answers it from
// a known verdict.
import { randomBytes } from "node:crypto";
import { domainOfUrl, siteNameOf } from "../../core/domain.ts";
import { DAY, HOUR } from "../../core/duration.ts";
import { hostOf } from "../../core/url.ts";
import { required, type Tx } from "../../db/sql.ts";
import { EXPLANATIONS, explainRefusal, isHeld } from "../policy/verdict.ts";
import type { Submission } from "../records.ts";
import { FLOOD_REMEMBERED_MS } from "./cross-site-rules.ts";
import { type KnownSite, knownSiteAt } from "./known-site.ts";
import { isPending, type RecheckRules, recheck } from "./rechecks.ts";
import { addScreening, DUE_FIRST, reasonsOf, type ScreeningRow } from "./rows.ts";
import { findSubmission } from "./submission-status.ts";

interface SubmissionRequest {
  url: string;
  /** The address was typed without a scheme, so it may be an HTTP one. */
  isSchemeGuessed: boolean;
  client: string;
  isUnverified: boolean;
  /** The most submissions in a day from one client and for one domain, and the most that may be waiting. */
  limits: { client: number; domain: number; queue: number };
}

export type SubmissionLimitReached = "client-limit" | "domain-limit" | "queue-full";

export async function submit(tx: Tx, request: SubmissionRequest): Promise<Submission | SubmissionLimitReached> {
  const { url, client, isUnverified, limits } = request;
  const domain = domainOfUrl(url);
  // Otherwise submissions that come at once could together pass the limits.
  await tx.lock(["submitting"]);
  const isSuspect =
    isUnverified ||
    (await tx.get`SELECT 1 FROM floods WHERE client = ${client} AND at > ${tx.now - FLOOD_REMEMBERED_MS}`) !==
      undefined;
  const { ofDomain, waiting, held } = required(
    await tx.get<{ ofDomain: number; waiting: number; held: number }>`
      SELECT (SELECT count(*) FROM submissions WHERE domain = ${domain} AND at > ${tx.now - DAY}) AS of_domain,
        count(CASE WHEN state = 'waiting' THEN 1 END) AS waiting, count(CASE WHEN state = 'held' THEN 1 END) AS held
      FROM submissions WHERE screening_id IS NOT NULL`,
  );
  if ((await submissionsFrom(tx, client)) >= limits.client) return "client-limit";
  if (ofDomain >= limits.domain) return "domain-limit";
  // A full review queue refuses only the submissions that are sure to be held for review.
  if (waiting >= limits.queue || (isSuspect && held >= limits.queue)) return "queue-full";

  const id = randomBytes(16).toString("base64url");
  const flags = { isUnverified: Number(isUnverified), isSchemeGuessed: Number(request.isSchemeGuessed) };
  await tx.insert("submissions", [{ id, url, domain, client, ...flags, at: tx.now, state: "waiting" }]);
  await attachToScreening(tx, [id], url, { isClientClean: !isSuspect, minRejectionAgeMs: 0 });
  return required((await findSubmission(tx, id)) ?? undefined);
}

/** Moves a screening's submissions to `url`, when the submitted address turns out to redirect to another site. */
export async function forwardSubmissions(tx: Tx, { id }: ScreeningRow, url: string): Promise<void> {
  const rows = await tx.all<{
    id: string;
  }>`SELECT id FROM submissions WHERE screening_id = ${id} AND state = 'waiting'`;
  const ids = rows.map(({ id }) => id);
  if (ids.length > 0) await attachToScreening(tx, ids, url, { isClientClean: false, minRejectionAgeMs: HOUR });
}

/**
 * For a screening that got no answer over HTTPS. Returns the HTTP address to try instead, if a submitter typed the address
 * without a scheme.
 */
export async function fallBackToHttp(tx: Tx, { id }: ScreeningRow, url: string): Promise<string | null> {
  if (!url.startsWith("https:")) return null;
  const overHttp = url.replace("https:", "http:");
  const changed = await tx.runAndCount`
    UPDATE submissions SET url = 'http' || substr(url, 6), page_url = ${overHttp}, is_scheme_guessed = 0
    WHERE screening_id = ${id} AND page_url = ${url} AND is_scheme_guessed = 1`;
  return changed > 0 ? overHttp : null;
}

/** Records the page that a screening's first request led to. Null means that none came. */
export async function noteLandingPage(tx: Tx, { id }: ScreeningRow, url: string, page: string | null): Promise<void> {
  await tx.run`
    UPDATE submissions SET page_url = ${page}, is_scheme_guessed = 0
    WHERE screening_id = ${id} AND page_url = ${url} AND state = 'waiting'`;
}

/** Attaches submissions to a screening, or answers them from what is known. */
async function attachToScreening(tx: Tx, ids: string[], url: string, rules: RecheckRules): Promise<void> {
  const known = await knownSiteWithLock(tx, url);
  const outcome = await screeningFor(tx, known, rules);
  if (typeof outcome === "string") {
    await tx.run`
      UPDATE submissions SET state = 'refused', explanation = ${outcome}, screening_id = NULL, page_url = ${known.url}
      WHERE id IN ${ids}`;
    return;
  }
  await tx.run`
    UPDATE submissions SET state = 'waiting', screening_id = ${outcome.id}, page_url = ${known.url} WHERE id IN ${ids}`;
  if (!isPending(outcome)) await answerSubmissions(tx, outcome);
}

/** Locks the site's screening. If it ended meanwhile without seeing a submission, that one would never be answered. */
async function knownSiteWithLock(tx: Tx, url: string, lockedId?: number): Promise<KnownSite> {
  const known = await knownSiteAt(tx, url);
  const id = known.screening?.id;
  if (tx.isAlone || id === undefined || id === lockedId) return known;
  await tx.run`UPDATE screenings SET round = round WHERE id = ${id}`;
  return knownSiteWithLock(tx, url, id);
}

/** The screening that decides on this URL, or else the reason for refusing it. */
async function screeningFor(tx: Tx, known: KnownSite, rules: RecheckRules): Promise<ScreeningRow | string> {
  const { url, site, screening } = known;
  if (known.isBlockListed) return required(EXPLANATIONS["block-list"] ?? undefined);
  const fresh = { url, source: "submission", dueAt: DUE_FIRST } as const;
  const isAdmitted = site !== undefined || (screening !== undefined && screening.siteId !== null);
  if (screening && (!isAdmitted || isHeld(screening))) {
    await recheck(tx, screening, url, rules);
    return screening;
  }
  if (site?.paused) return "Its site is not being crawled just now.";
  // A page that a stranger chose must not get an admitted site removed, so only that page is checked.
  return addScreening(tx, { ...fresh, name: isAdmitted ? null : siteNameOf(hostOf(url)) });
}

export async function answerSubmissions(tx: Tx, row: ScreeningRow): Promise<void> {
  const { state, explanation = null } = answerOf(row);
  await tx.run`
    UPDATE submissions SET state = ${state}, explanation = ${explanation}, screening_id = ${state === "held" ? row.id : null}
    WHERE screening_id = ${row.id}`;
}

function answerOf(row: ScreeningRow): { state: string; explanation?: string } {
  if (row.verdict === "reject") return { state: "refused", explanation: explainRefusal(reasonsOf(row)) };
  if (row.name !== null) return { state: row.verdict === "review" ? "held" : "accepted" };
  if (row.verdict === "accept") return { state: "already-here" };
  return { state: "already-here", explanation: "This site is crawled already. Its pages are found by their links." };
}

export async function submissionsFrom(tx: Tx, client: string): Promise<number> {
  return required(
    await tx.get<{
      count: number;
    }>`SELECT count(*) AS count FROM submissions WHERE client = ${client} AND at > ${tx.now - DAY}`,
  ).count;
}
