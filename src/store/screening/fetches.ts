// A screening under way. Its requests are errands in the frontier, so any worker may make them, and each passes its
// host's gate. When the last is in, the screening needs a step, which any worker may take too.
import { deserialize, serialize } from "node:v8";
import { MINUTE } from "../../core/duration.ts";
import { LIMITS } from "../../core/limits.ts";
import { type Inquiry, SCREENING_QUEUES } from "../../core/screening.ts";
import { originOf } from "../../core/url.ts";
import type { Sample } from "../../core/work.ts";
import { loadSites } from "../sites.ts";
import { required, type Tx } from "../sql.ts";
import { UrlBook } from "../url-book.ts";
import type { ScreeningRow } from "./rows.ts";

/** Which screenings a run looks after. */
export interface Remit {
  /** Null for all. */
  ids: number[] | null;
  /** A site is looked at again only if that was due by this time. Null for now. */
  repeatsDueBy: number | null;
}

/** Each holds its samples in the store until it ends. */
const MOST_UNDER_WAY = 256;
const LONGEST_MS = 10 * MINUTE;
const STEP_LEASE_MS = 2 * MINUTE;
const STEPS_AT_ONCE = 4;

export async function hasScreeningWork(tx: Tx, remit: Remit): Promise<boolean> {
  return (await needingStep(tx, remit)).length > 0 || (await toStart(tx, remit)).length > 0;
}

/** Starts those that are due, and leases a few that need a step. */
export async function takeInquiries(tx: Tx, remit: Remit): Promise<Inquiry[]> {
  const started = await toStart(tx, remit);
  await tx.run`
    UPDATE screenings SET due_at = NULL, step_at = ${tx.now}, ends_at = ${tx.now + LONGEST_MS}
    WHERE id IN ${started.map(({ id }) => id)}`;

  const inquiries: Inquiry[] = [];
  for (const row of await needingStep(tx, remit)) {
    const { id, stepAt } = row;
    // Time in which no worker ran is not held against a site.
    const wasUnattended = tx.now - (stepAt ?? 0) > STEP_LEASE_MS;
    const endsAt = wasUnattended ? tx.now + LONGEST_MS : (row.endsAt ?? 0);
    const isOverdue = endsAt <= tx.now;
    const isWaiting = !isOverdue && (await isFetching(tx, id));
    const round = row.round + 1;
    await tx.update("screenings", "id", [{ id, round, endsAt, stepAt: isWaiting ? endsAt : tx.now + STEP_LEASE_MS }]);
    if (isWaiting) continue;
    const isExact = row.name === null || (row.source === "submission" && row.siteId === null);
    inquiries.push({ id, round, url: row.nextUrl ?? row.url, isExact, isOverdue, samples: await samplesOf(tx, id) });
  }
  return inquiries;
}

function needingStep(tx: Tx, { ids }: Remit): Promise<ScreeningRow[]> {
  return tx.all`
    SELECT * FROM screenings WHERE step_at <= ${tx.now} AND (${Number(ids === null)} = 1 OR id IN ${ids ?? []})
    ORDER BY step_at LIMIT ${STEPS_AT_ONCE}`;
}

/** Those that a person is waiting for have their own room, so that the open web cannot crowd them out. */
async function toStart(tx: Tx, { ids, repeatsDueBy }: Remit): Promise<{ id: number }[]> {
  const isAsked = (row: ScreeningRow) => row.name === null || (row.source === "submission" && row.siteId === null);
  const due = await tx.all<ScreeningRow>`
    SELECT * FROM screenings WHERE due_at <= ${tx.now} AND step_at IS NULL
      AND (${Number(ids === null)} = 1 OR id IN ${ids ?? []}) AND (site_id IS NULL OR due_at <= ${repeatsDueBy ?? tx.now})
    ORDER BY due_at LIMIT ${MOST_UNDER_WAY}`;
  if (due.length === 0) return [];
  const { open } = required(
    await tx.get<{ open: number }>`SELECT count(*) AS open FROM screenings WHERE step_at IS NOT NULL`,
  );
  return due.filter((row, index) => open + index < (isAsked(row) ? MOST_UNDER_WAY : MOST_UNDER_WAY / 2));
}

/** Null if the step has since been given to another. */
export async function leasedScreening(
  tx: Tx,
  { id, round }: Pick<Inquiry, "id" | "round">,
): Promise<ScreeningRow | undefined> {
  return tx.get`SELECT * FROM screenings WHERE id = ${id} AND round = ${round} AND step_at IS NOT NULL`;
}

export async function askForSamples(
  tx: Tx,
  inquiry: Pick<Inquiry, "id" | "round">,
  fetches: Pick<Sample, "role" | "url">[],
): Promise<void> {
  const row = await leasedScreening(tx, inquiry);
  if (!row) return;
  const sites = await loadSites(tx);
  const isNamed = (origin: string) =>
    row.source === "operator" && (row.name === null ? origin === originOf(row.url) : sites.isNamed(origin));
  const book = new UrlBook(tx);
  for (const { role, url } of fetches) {
    const siteId = isNamed(originOf(url)) ? SCREENING_QUEUES.named : SCREENING_QUEUES.public;
    const errand = { kind: "sample", url, detail: `${role} ${row.id}`, siteId, hops: 0 } as const;
    const task = url.length <= LIMITS.urlLength && (await book.addErrand(errand));
    if (task) await tx.insert("screening_fetches", [{ taskId: task.id, screeningId: row.id }]);
  }
  await book.save();
  // With nothing to wait for, it must not ask for the same again.
  const endsAt = (await isFetching(tx, row.id)) ? row.endsAt : tx.now;
  await tx.update("screenings", "id", [{ id: row.id, endsAt, stepAt: endsAt }]);
}

export async function saveSample(tx: Tx, taskId: number, sample: Sample): Promise<void> {
  const fetch = await tx.get<{ screeningId: number }>`
    UPDATE screening_fetches SET sample = ${serialize(sample)} WHERE task_id = ${taskId} RETURNING screening_id`;
  if (!fetch) return;
  // It writes either way, so that two workers with the last two samples conflict, and one of them sees both.
  const isLast = !(await isFetching(tx, fetch.screeningId));
  await tx.run`
    UPDATE screenings SET step_at = CASE WHEN ${Number(isLast)} = 1 THEN ${tx.now} ELSE step_at END WHERE id = ${fetch.screeningId}`;
}

async function isFetching(tx: Tx, screeningId: number): Promise<boolean> {
  return (
    (await tx.get`SELECT 1 FROM screening_fetches WHERE screening_id = ${screeningId} AND sample IS NULL LIMIT 1`) !==
    undefined
  );
}

export async function samplesOf(tx: Tx, screeningId: number): Promise<Sample[]> {
  const rows = await tx.all<{ sample: Uint8Array }>`
    SELECT sample FROM screening_fetches WHERE screening_id = ${screeningId} AND sample IS NOT NULL ORDER BY task_id`;
  return rows.map(({ sample }) => deserialize(sample));
}

export async function dropFetches(tx: Tx, screeningId: number): Promise<void> {
  const dropped = await tx.all<{ taskId: number }>`
    DELETE FROM screening_fetches WHERE screening_id = ${screeningId} RETURNING task_id`;
  await tx.run`DELETE FROM urls WHERE id IN ${dropped.map(({ taskId }) => taskId)}`;
}

/** For a run that will not wait for their hosts. Returns how many it has cut short. */
export function stopWaitingForSamples(tx: Tx, { ids }: Remit): Promise<number> {
  return tx.run`
    UPDATE screenings SET ends_at = ${tx.now}, step_at = ${tx.now}
    WHERE step_at IS NOT NULL AND (${Number(ids === null)} = 1 OR id IN ${ids ?? []}) AND (source = 'link' OR id IN ${ids ?? []})`;
}
