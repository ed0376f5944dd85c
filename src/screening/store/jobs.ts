// Schedules screenings: starts those that are due, and leases those that need a step. Any worker may take any step.
//
// - `due_at` is when a screening is to start. It is under way while `step_at` is set, and must end by `ends_at`.
// - `step_at` is when it next needs a step. While requests are pending that is the deadline, and the last answer brings
//   it forward.
// - Leasing a step raises `round`, so the result of a step whose lease has passed to another worker is dropped.
import { getOrAdd, groupBy } from "../../core/collections.ts";
import { MINUTE } from "../../core/duration.ts";
import { sum } from "../../core/numbers.ts";
import { hostOf } from "../../core/url.ts";
import { locking, plainColumns, sql, type Tx } from "../../db/sql.ts";
import { together } from "../../db/together.ts";
import type { ScreeningJob } from "../records.ts";
import { DUE_FIRST, reasonsOf, type ScreeningRow } from "./rows.ts";
import { CUT_SHORT, fetchingAmong, serializedSamplesOf } from "./samples.ts";

/** Which screenings a run looks after. */
export interface ScreeningFilter {
  /** The ids of the screenings. Null means all. */
  ids: number[] | null;
  /** A site is screened again only if that was due by this time. Null means now. */
  repeatsDueBy: number | null;
}

/** A job as the store hands it out. Its samples stay serialised until they reach the thread that examines them. */
export interface LeasedJob extends Omit<ScreeningJob, "samples"> {
  samples: Uint8Array[];
  /** It is the first screening of a domain that a link led to. */
  isNewLink: boolean;
}

/**
 * Limits on screenings under way. The total is limited because each keeps its samples in the store. Too many on one
 * host would share its request rate, and so miss their deadlines.
 */
const MAX_UNDER_WAY = { total: 512, perHost: 2 };
export const MAX_SCREENING_MS = 10 * MINUTE;
const STEP_LEASE_MS = 5 * MINUTE;
const JOB_BATCH = { jobs: 128, bytes: 16 * 1024 * 1024 };

const IS_PAUSED = sql`EXISTS (SELECT 1 FROM sites WHERE id = screenings.site_id AND state = 'paused')`;
/** A held site is paused too, but a submission may have it screened again. */
const IS_HELD = sql`(verdict = 'review' AND source <> 'operator')`;
const IS_ORPHANED = sql`(worker_id IS NOT NULL AND worker_id NOT IN (SELECT id FROM workers))`;

const BRIEF = plainColumns`id, name, url, source, site_id`;
type Brief = Pick<ScreeningRow, "id" | "name" | "url" | "source" | "siteId">;

export async function hasScreeningWork(tx: Tx, filter: ScreeningFilter): Promise<boolean> {
  const { ids } = filter;
  const [needsStep, starting] = await together([
    tx.get`
      SELECT 1 FROM screenings WHERE step_at IS NOT NULL AND (step_at <= ${tx.now} OR ${IS_ORPHANED})
        AND (${Number(ids === null)} = 1 OR id IN ${ids ?? []}) LIMIT 1`,
    toStart(tx, filter),
  ]);
  return needsStep !== undefined || starting.length > 0;
}

/** Starts the screenings that are due, and leases a few that need a step. */
export async function takeScreeningJobs(tx: Tx, filter: ScreeningFilter, workerId: number): Promise<LeasedJob[]> {
  // Otherwise two workers would start the same screenings, and together pass the limits.
  await tx.lock(["starting screenings"]);
  await tx.run`
    UPDATE screenings SET due_at = NULL, started_at = ${tx.now}, step_at = ${tx.now}, ends_at = ${tx.now + MAX_SCREENING_MS}
    WHERE id IN ${(await toStart(tx, filter)).map(({ id }) => id)} AND step_at IS NULL AND due_at IS NOT NULL`;

  const [worker, rows] = await together([
    tx.get<{ startedAt: number }>`SELECT started_at FROM workers WHERE id = ${workerId}`,
    needingStep(tx, filter, JOB_BATCH.jobs),
  ]);
  const fetching = await fetchingAmong(
    tx,
    rows.map(({ id }) => id),
  );
  const jobs: LeasedJob[] = [];
  const leases = [];
  let bytes = 0;
  for (const row of rows) {
    if (bytes > JOB_BATCH.bytes) break;
    const { id, name } = row;
    const endsAt = deadlineOf(row, tx.now - (row.stepAt ?? 0) > STEP_LEASE_MS ? tx.now : (worker?.startedAt ?? tx.now));
    const isOverdue = endsAt <= tx.now;
    const isWaiting = !isOverdue && fetching.has(id);
    const round = row.round + 1;
    const lease = isWaiting ? { stepAt: endsAt, workerId: null } : { stepAt: tx.now + STEP_LEASE_MS, workerId };
    leases.push({ id, round, endsAt, ...lease });
    if (isWaiting) continue;
    const samples = await serializedSamplesOf(tx, id);
    bytes += sum(samples.map(({ length }) => length));
    const isNewLink = row.source === "link" && row.judgedAt === null;
    const entry = { url: row.nextUrl ?? row.url, isExact: isRequested(row), indexedUrl: await indexedUrlOf(tx, row) };
    jobs.push({ id, round, name, ...entry, earlierFindings: reasonsOf(row), isOverdue, isNewLink, samples });
  }
  await tx.update("screenings", "id", leases);
  return jobs;
}

/** Of a sample of the site's pages, the one that was seen last. It is the most likely to be there still. */
async function indexedUrlOf(tx: Tx, { siteId }: Brief): Promise<string | null> {
  if (siteId === null) return null;
  const page = await tx.get<{ url: string }>`
    SELECT u.url FROM (SELECT url_id, checked_at FROM pages WHERE site_id = ${siteId} AND hash IS NOT NULL ORDER BY hash LIMIT 100) p
    JOIN urls u ON u.id = p.url_id WHERE u.reason IS NULL ORDER BY p.checked_at DESC, u.id LIMIT 1`;
  return page?.url ?? null;
}

/** Extends the deadline, so that time in which no worker ran does not count against a site. */
function deadlineOf({ endsAt }: ScreeningRow, attendedSince: number): number {
  return endsAt === CUT_SHORT ? endsAt : Math.max(endsAt ?? 0, attendedSince + MAX_SCREENING_MS);
}

/** Whether a person asked about this very page, and is waiting for the verdict. */
function isRequested({ name, source, siteId }: Brief): boolean {
  return name === null || (source === "submission" && siteId === null);
}

/** Workers skip the rows that others are leasing, so each gets different ones. */
function needingStep(tx: Tx, { ids }: ScreeningFilter, limit: number): Promise<ScreeningRow[]> {
  return tx.all`
    SELECT * FROM screenings WHERE step_at IS NOT NULL AND (step_at <= ${tx.now} OR ${IS_ORPHANED})
      AND (${Number(ids === null)} = 1 OR id IN ${ids ?? []})
    ORDER BY step_at LIMIT ${limit} ${locking`FOR UPDATE SKIP LOCKED`}`;
}

function due(tx: Tx, { ids, repeatsDueBy }: ScreeningFilter): Promise<Brief[]> {
  return tx.all`
    SELECT ${BRIEF} FROM screenings WHERE due_at <= ${tx.now} AND step_at IS NULL AND (NOT ${IS_PAUSED} OR (${IS_HELD} AND due_at = ${DUE_FIRST}))
      AND (${Number(ids === null)} = 1 OR id IN ${ids ?? []})
      AND ((site_id IS NULL AND judged_at IS NULL) OR due_at <= ${repeatsDueBy ?? tx.now})
    ORDER BY due_at, id LIMIT ${MAX_UNDER_WAY.total / 2}`;
}

function underWay(tx: Tx, { ids }: ScreeningFilter): Promise<Brief[]> {
  return tx.all`
    SELECT ${BRIEF} FROM screenings WHERE step_at IS NOT NULL AND (${Number(ids === null)} = 1 OR id IN ${ids ?? []})`;
}

/**
 * Half of the capacity is reserved for screenings that a person is waiting for, so that the open web cannot delay them.
 */
async function toStart(tx: Tx, filter: ScreeningFilter): Promise<Brief[]> {
  const rows = await due(tx, filter);
  if (rows.length === 0) return [];
  const open = await underWay(tx, filter);
  const byHost = groupBy(open, ({ url }) => hostOf(url));
  let total = open.length;
  return rows.filter((row) => {
    const onHost = getOrAdd(byHost, hostOf(row.url), () => []);
    const hasRoom = total < MAX_UNDER_WAY.total / (isRequested(row) ? 1 : 2) && onHost.length < MAX_UNDER_WAY.perHost;
    if (hasRoom) onHost.push(row);
    total += Number(hasRoom);
    return hasRoom;
  });
}

/**
 * For a run whose only remaining requests are in `unreachableQueueIds`, which it will not wait for. Screenings that
 * wait only for those are judged on the samples that they have. Returns whether any of the run's screenings is
 * still unfinished.
 */
export async function finishStalledScreenings(
  tx: Tx,
  filter: ScreeningFilter,
  unreachableQueueIds: number[],
): Promise<boolean> {
  const isOwn = ({ name, source }: Brief) => filter.ids !== null || (name !== null && source !== "submission");
  const open = (await underWay(tx, filter)).filter(isOwn);
  await tx.run`
    UPDATE screenings SET ends_at = ${CUT_SHORT}, step_at = ${tx.now}
    WHERE id IN ${open.map(({ id }) => id)} AND worker_id IS NULL AND step_at > ${tx.now} AND NOT EXISTS (
      SELECT 1 FROM screening_fetches f JOIN urls u ON u.id = f.task_id
      WHERE f.screening_id = screenings.id AND f.sample IS NULL AND NOT (u.queue_id IN ${unreachableQueueIds}))`;
  return open.length > 0 || (await due(tx, filter)).some(isOwn);
}
