// The end of a screening: its verdict, and what follows from it.
import type { Examination, Finding, Inquiry } from "../../core/screening.ts";
import { nameOf } from "../../policy/screening/names.ts";
import { condemnsSite, isWatched, judgementOf, taints } from "../../policy/screening/verdict.ts";
import { loadPlan } from "../plan.ts";
import { setSitePaused } from "../site-registry.ts";
import { removeSite } from "../site-removal.ts";
import { loadSites } from "../sites.ts";
import type { Tx } from "../sql.ts";
import { admit, enterPages } from "./admit.ts";
import { findingsFromStore } from "./evidence.ts";
import { dropFetches, leasedScreening, samplesOf } from "./fetches.ts";
import { saveFingerprint } from "./fingerprints.ts";
import { editScreening, type ScreeningRow } from "./rows.ts";
import { answerSubmissions, forwardSubmissions } from "./submissions.ts";

/** Returns a notice, if the operator should know of it. */
export async function concludeScreening(
  tx: Tx,
  inquiry: Pick<Inquiry, "id" | "round">,
  examination: Examination,
): Promise<string | null> {
  const row = await leasedScreening(tx, inquiry);
  if (!row) return null;
  const landedAt = examination.pages[0]?.url;
  const hasLeft = landedAt !== undefined && row.name !== null && !(await isOwn(tx, row, landedAt));
  if (hasLeft && row.siteId === null) await forwardSubmissions(tx, row, landedAt);
  const findings = hasLeft
    ? [leftFor(row.url, landedAt)]
    : [...examination.findings, ...(await findingsFromStore(tx, row, examination))];

  let notice: string | null = null;
  if (row.siteId === null) await judgeNewcomer(tx, row, findings, hasLeft ? [] : examination.pages);
  else notice = await judgeSite(tx, row, findings);
  await endScreening(tx, row);
  return notice;
}

export async function endScreening(tx: Tx, row: ScreeningRow): Promise<void> {
  await dropFetches(tx, row.id);
  await editScreening(tx, row, { stepAt: null, endsAt: null, round: row.round + 1 });
  await answerSubmissions(tx, row);
}

async function isOwn(tx: Tx, { name, source, siteId }: ScreeningRow, url: string): Promise<boolean> {
  return nameOf(url, source) === name || (siteId !== null && (await loadSites(tx)).ownerOf(url)?.id === siteId);
}

function leftFor(url: string, target: string): Finding {
  return { rule: "unreachable", verdict: "reject", url, evidence: `It redirects to another site, at ${target}` };
}

async function judgeNewcomer(
  tx: Tx,
  row: ScreeningRow,
  findings: Finding[],
  pages: Examination["pages"],
): Promise<void> {
  const verdict = judgementOf(findings);
  const url = pages[0]?.url ?? row.url;
  await record(tx, row, findings, { url });
  // A domain that links still lead to may have mended its ways, or come back.
  if (verdict === "reject" && row.source === "link" && row.name !== null)
    await editScreening(tx, row, { dueAt: tx.now + (await loadPlan(tx)).deepMs });
  const isCheck = row.name === null && row.source !== "submission";
  if (verdict !== "accept" || isCheck) return;

  const samples = await samplesOf(tx, row.id);
  if (row.name === null) {
    const owner = (await loadSites(tx)).ownerOf(url);
    return owner && enterPages(tx, owner.id, [url], samples);
  }
  const siteId = await admit(tx, row, url, samples);
  await adopt(tx, row, siteId);
  // At once, since its copies may be next in line.
  for (const { url, fingerprint } of pages) if (fingerprint) await saveFingerprint(tx, siteId, url, fingerprint);
}

/** Ties a screening to the site that it has let in, unless that is another's. */
export async function adopt(tx: Tx, row: ScreeningRow, siteId: number): Promise<void> {
  const isTaken = await tx.get`SELECT 1 FROM screenings WHERE site_id = ${siteId}`;
  if (isTaken || (await loadSites(tx)).get(siteId)?.source === "operator") return;
  await editScreening(tx, row, { siteId, dueAt: row.isFinal ? null : tx.now + (await loadPlan(tx)).deepMs });
}

/** For a site that is being crawled. The operator's own is only flagged. */
export async function judgeSite(tx: Tx, row: ScreeningRow, all: Finding[]): Promise<string | null> {
  const site = (await loadSites(tx)).get(row.siteId ?? 0);
  if (!site) return null;
  const dueAt = isWatched(site) ? Math.min(row.dueAt ?? Infinity, tx.now + (await loadPlan(tx)).deepMs) : null;
  // Being down is for the crawl to deal with.
  const findings = all.filter(({ rule }) => rule !== "unreachable");
  if (findings.length === 0 && all.length > 0) {
    await editScreening(tx, row, { dueAt, nextUrl: null, judgedAt: tx.now });
    return null;
  }

  const before = row.verdict;
  const isDropped = site.source !== "operator" && condemnsSite(findings);
  await record(tx, row, findings, { dueAt, ...(!isDropped && { isBarred: 0, taints: 0 }) });
  const rules = [...new Set(findings.map(({ rule }) => rule))].join(", ");
  if (findings.length === 0) return null;
  if (site.source === "operator")
    return before === row.verdict ? null : `The spam gate has flagged ${site.root} (${rules}). See "freshet review".`;
  if (isDropped) {
    await editScreening(tx, row, { siteId: null, dueAt: site.source === "link" ? dueAt : null });
    await removeSite(tx, site.id);
    return `The spam gate has rejected ${site.root} (${rules}), and its pages leave the index.`;
  }
  await editScreening(tx, row, { verdict: "review", dueAt: null });
  await setSitePaused(tx, site.id, true);
  return `The spam gate holds ${site.root} (${rules}). See "freshet review".`;
}

function record(tx: Tx, row: ScreeningRow, findings: Finding[], more: Partial<ScreeningRow>): Promise<void> {
  const isBarred = condemnsSite(findings);
  return editScreening(tx, row, {
    verdict: judgementOf(findings),
    reasons: JSON.stringify(findings),
    isBarred: Number(isBarred),
    taints: Number(isBarred && taints(findings)),
    judgedAt: tx.now,
    nextUrl: null,
    ...more,
  });
}
