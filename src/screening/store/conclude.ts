// Records a screening's verdict and acts on it: admits a new site, or flags, holds or removes one that
// is being crawled.
import { pathOf } from "../../core/url.ts";
import { loadPlan } from "../../db/plan.ts";
import { required, type Tx } from "../../db/sql.ts";
import { together } from "../../db/together.ts";
import { scaledDayMs, setSitePaused } from "../../pages/index.ts";
import { ownerOf, siteWithId } from "../../sites/index.ts";
import { lookupKeysOf } from "../policy/fingerprint.ts";
import {
  blocksWholeSite,
  isHeld,
  isRescreened,
  judgementOf,
  ofFrontPage,
  screeningNameOf,
  spreadsDistrust,
} from "../policy/verdict.ts";
import type { Finding, SampleAnalysis, ScreeningJob } from "../records.ts";
import { type Admission, type AdmittedPages, admitPages, admitSites } from "./admit.ts";
import { blockListFindings, crossSiteFindings } from "./cross-site-rules.ts";
import { endScreening } from "./end-screening.ts";
import { rememberEntryPages } from "./entry-pages.ts";
import { saveFingerprints } from "./fingerprints.ts";
import { editScreening, reasonsOf, type ScreeningRow, screeningOfSite } from "./rows.ts";
import { leasedScreenings, samplesOf } from "./samples.ts";
import { removeScreenedSite } from "./site-removal.ts";
import { forwardSubmissions, noteLandingPage } from "./submissions.ts";
import { refetchIfMended, rescreenIfFrontPageFails, retryOverHttp } from "./submitted-pages.ts";

export interface FinishedJob extends Pick<ScreeningJob, "id" | "round"> {
  analysis: SampleAnalysis;
}

interface Conclusions extends AdmittedPages {
  /** How many of the jobs, from the first on, were dealt with. */
  taken: number;
  /** What the operator should be told. */
  notices: string[];
}

/** An accepted screening whose site has yet to be created. */
interface AcceptedSite extends Pick<SampleAnalysis, "pages"> {
  row: ScreeningRow;
  url: string;
}

/** With more, the transactions of two workers would often record the same link, and one would have to start again. */
const MAX_JOBS_ON_POSTGRES = 4;

/** A job whose lease was lost is ignored. */
export async function concludeScreenings(tx: Tx, offered: FinishedJob[]): Promise<Conclusions> {
  const jobs = tx.dialect === "postgres" ? offered.slice(0, MAX_JOBS_ON_POSTGRES) : offered;
  const judged: ScreeningRow[] = [];
  const notices: string[] = [];
  const admissions: Admission[] = [];
  // Sites are created together, which takes far fewer statements, unless a later verdict may depend on one of them.
  const accepted: AcceptedSite[] = [];
  const createAccepted = async () => admissions.push(...(await createSites(tx, accepted.splice(0))));
  for (const { row, job } of await leasedScreenings(tx, jobs)) {
    const { analysis } = job;
    const startUrl = row.nextUrl ?? row.url;
    if (analysis.pages.length === 0 && (await retryOverHttp(tx, row, startUrl))) continue;
    judged.push(row);
    await noteLandingPage(tx, row, startUrl, analysis.pages[0]?.url ?? null);
    const offSiteUrl = await offSiteUrlOf(tx, row, analysis);
    if (offSiteUrl || mayCopyAny(analysis, accepted)) await createAccepted();
    const findings = offSiteUrl ? [offSiteFinding(row.url, offSiteUrl)] : await allFindings(tx, row, analysis);
    if (row.siteId === null) {
      const pages = offSiteUrl ? [] : analysis.pages;
      const url = await applyVerdictToNewSite(tx, row, findings, pages);
      if (url !== null && row.name !== null) accepted.push({ row, url, pages });
      else if (url !== null) admissions.push(...(await admissionToOwner(tx, row, url)));
      if (offSiteUrl && row.name !== null) await forwardSubmissions(tx, row, offSiteUrl);
    } else {
      const notice = await applyVerdictToSite(tx, row, findings);
      if (notice) notices.push(notice);
      await rescreenIfChanged(tx, row);
    }
  }
  await createAccepted();
  const admitted = await admitPages(tx, admissions);
  for (const row of judged) await endScreening(tx, row);
  return { taken: jobs.length, notices, ...admitted };
}

/** Schedules another screening if a page has changed since this one began, since the verdict does not cover that. */
async function rescreenIfChanged(tx: Tx, row: ScreeningRow): Promise<void> {
  if (row.siteId === null || row.dueAt === null) return;
  const changed = await tx.get<{ url: string }>`
    SELECT u.url FROM pages p JOIN urls u ON u.id = p.url_id
    WHERE p.site_id = ${row.siteId} AND p.hash IS NOT NULL AND p.changed_at > ${row.startedAt ?? tx.now}
    ORDER BY p.changed_at DESC LIMIT 1`;
  if (!changed) return;
  const dueAt = Math.min(row.dueAt, tx.now + Math.ceil(scaledDayMs(await loadPlan(tx))));
  await editScreening(tx, row, { dueAt, nextUrl: changed.url });
}

function offSiteFinding(url: string, target: string): Finding {
  const evidence =
    target === url ? "It lies outside what is crawled of its site." : `It redirects to another site, at ${target}`;
  return { rule: "unreachable", verdict: "reject", url, evidence };
}

/** The URL that the entry page's redirects led to, if that is outside the site being screened. */
async function offSiteUrlOf(tx: Tx, row: ScreeningRow, { pages }: SampleAnalysis): Promise<string | null> {
  const url = pages[0]?.url;
  if (url === undefined || isCheck(row)) return null;
  if (screeningNameOf(url, row.source) === row.name) return null;
  const owner = await ownerOf(tx, url);
  const isSameSite = row.name === null ? owner?.paused === false : owner?.id === row.siteId;
  return isSameSite ? null : url;
}

function isCheck({ name, source }: ScreeningRow): boolean {
  return name === null && source !== "submission";
}

async function allFindings(tx: Tx, row: ScreeningRow, analysis: SampleAnalysis): Promise<Finding[]> {
  if (analysis.pages.length === 0 && row.siteId === null) {
    // A block-listed host is never requested, so it would otherwise be reported as unreachable.
    const last = (await samplesOf(tx, row.id)).at(-1)?.outcome;
    const listed = await blockListFindings(tx, last?.type === "redirect" ? last.target : row.url);
    if (listed.length > 0) return listed;
  }
  return [...analysis.findings, ...(await crossSiteFindings(tx, row, analysis))];
}

/** Returns the URL of the page that is to be admitted, if any. */
async function applyVerdictToNewSite(
  tx: Tx,
  row: ScreeningRow,
  found: Finding[],
  pages: SampleAnalysis["pages"],
): Promise<string | null> {
  const findings = pages.length === 0 ? withEarlierFindings(row, found) : found;
  const verdict = judgementOf(findings);
  const url = pages[0]?.url ?? row.url;
  const plan = await loadPlan(tx);
  // A rejected domain that links lead to is screened again later, as it may improve. One that was down is
  // retried in a day.
  const waitMs = pages.length === 0 && row.judgedAt === null ? Math.ceil(scaledDayMs(plan)) : plan.deepMs;
  const dueAt = verdict === "reject" && row.source === "link" && row.name !== null ? tx.now + waitMs : null;
  // A submitter may have written the page, and those that it links to. So only the front page can get the
  // whole site blocked.
  const isInnerPage = row.source === "submission" && !row.isBarred && pathOf(url) !== "/";
  await saveVerdict(tx, row, findings, isInnerPage ? ofFrontPage(findings) : findings, { url, dueAt });
  if (row.name === null && !isCheck(row) && pages.length > 0) await rescreenIfFrontPageFails(tx, url, findings);
  return verdict === "accept" && !isCheck(row) ? url : null;
}

/** For a page that was submitted to a site that is being crawled. Empty if the site has gone meanwhile. */
async function admissionToOwner(tx: Tx, row: ScreeningRow, url: string): Promise<Admission[]> {
  const owner = await ownerOf(tx, url);
  if (!owner) return [];
  const samples = await samplesOf(tx, row.id);
  await refetchIfMended(tx, url, samples);
  return [{ siteId: owner.id, urls: [url], samples }];
}

async function createSites(tx: Tx, accepted: AcceptedSite[]): Promise<Admission[]> {
  if (accepted.length === 0) return [];
  const sites = await admitSites(tx, accepted);
  const admissions: Admission[] = [];
  for (const [index, { row, pages }] of accepted.entries()) {
    const { siteId, urls } = required(sites[index]);
    const [samples] = await together([
      samplesOf(tx, row.id),
      linkToSite(tx, row, siteId),
      // Save these now, since copies of this site may be screened next.
      saveFingerprints(tx, siteId, pages),
    ]);
    admissions.push({ siteId, urls, samples });
  }
  return admissions;
}

/** Whether `duplicate-site` would compare these pages with any of the accepted ones. */
function mayCopyAny({ pages }: SampleAnalysis, accepted: AcceptedSite[]): boolean {
  const keysOf = (some: SampleAnalysis["pages"]) => some.flatMap(({ fingerprint }) => lookupKeysOf(fingerprint ?? []));
  const keys = new Set(keysOf(pages));
  return accepted.some((site) => keysOf(site.pages).some((key) => keys.has(key)));
}

/** For a screening that saw no page. A site does not shake off a rejection or a hold by being down for a moment. */
function withEarlierFindings(row: ScreeningRow, found: Finding[]): Finding[] {
  const earlier = reasonsOf(row).filter(({ rule }) => rule !== "unreachable");
  if (!found.every(({ rule }) => rule === "unreachable")) return found;
  return row.isBarred ? [...found, ...earlier] : isHeld(row) ? earlier : found;
}

/** Links a screening to the site that it admitted, unless that site is the operator's or has a screening already. */
export async function linkToSite(tx: Tx, row: ScreeningRow, siteId: number): Promise<void> {
  const [isTaken, site, plan] = await together([screeningOfSite(tx, siteId), siteWithId(tx, siteId), loadPlan(tx)]);
  if (isTaken || !site || site.source === "operator") return;
  const dueAt = row.isFinal ? null : tx.now + plan.deepMs;
  await editScreening(tx, row, { siteId, url: site.root, dueAt });
}

/**
 * Applies findings to a site that is being crawled, and returns any notice. The operator's own site is only flagged.
 */
export async function applyVerdictToSite(tx: Tx, row: ScreeningRow, all: Finding[]): Promise<string | null> {
  const site = await siteWithId(tx, row.siteId);
  if (!site) return null;
  const dueAt = isRescreened(site) ? Math.min(row.dueAt ?? Infinity, tx.now + (await loadPlan(tx)).deepMs) : null;
  // A site that is down keeps its verdict. The crawl deals with outages.
  const findings = all.filter(({ rule }) => rule !== "unreachable");
  if (findings.length === 0 && all.length > 0) {
    await editScreening(tx, row, { dueAt: isHeld(row) ? null : dueAt, nextUrl: null, judgedAt: tx.now });
    return null;
  }

  const before = row.verdict;
  const wasHeld = isHeld(row);
  const isDropped = site.source !== "operator" && blocksWholeSite(findings);
  await saveVerdict(tx, row, findings, isDropped ? findings : [], { dueAt });
  const rules = [...new Set(findings.map(({ rule }) => rule))].join(", ");
  if (findings.length === 0) {
    if (wasHeld) await setSitePaused(tx, site.id, false);
    return null;
  }
  if (site.source === "operator")
    return before === row.verdict ? null : `The spam gate has flagged ${site.root} (${rules}). See "freshet review".`;
  if (isDropped) {
    await rememberEntryPages(tx, row);
    await editScreening(tx, row, { siteId: null, dueAt: site.source === "link" ? dueAt : null });
    await removeScreenedSite(tx, site.id);
    return `The spam gate has rejected ${site.root} (${rules}), and its pages leave the index.`;
  }
  await editScreening(tx, row, { verdict: "review", dueAt: null });
  await setSitePaused(tx, site.id, true);
  return before === "review" ? null : `The spam gate holds ${site.root} (${rules}). See "freshet review".`;
}

/**
 * `grounds` are the findings that may block the whole site. A block list is left out of those: it blocks the site by
 * itself, and the site must be able to return if it is taken off the list.
 */
function saveVerdict(
  tx: Tx,
  row: ScreeningRow,
  findings: Finding[],
  grounds: Finding[],
  more: Partial<ScreeningRow>,
): Promise<void> {
  const isBarred = blocksWholeSite(grounds.filter(({ rule }) => rule !== "block-list"));
  return editScreening(tx, row, {
    verdict: judgementOf(findings),
    reasons: JSON.stringify(findings),
    isBarred: Number(isBarred),
    taints: Number(isBarred && spreadsDistrust(grounds)),
    judgedAt: tx.now,
    nextUrl: null,
    ...more,
  });
}
