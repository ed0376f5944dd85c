import { originOf } from "../../../core/url.ts";
import type { Tx } from "../../../db/sql.ts";
import { together } from "../../../db/together.ts";
import { type BatchRequest, hostToServe, type QueueKind, shouldTryElsewhere } from "../../../frontier/index.ts";
import { loadSites, namedOrigins, type Site } from "../../../sites/index.ts";
import { PAGE_QUEUES, type Task, type TaskBatch } from "../../task-records.ts";
import { loadProbes } from "../junk/probes.ts";
import { refuseBeforeFetch } from "../junk/refuse-before-fetch.ts";
import { loadRobots } from "../robots/robots-files.ts";
import { READY_BY_PRIORITY, URL_COLUMNS, type UrlRow } from "../urls/url-rows.ts";
import { toTasks } from "./build-tasks.ts";

/** So many batches in a row may be refused whole before the turn ends, which keeps the transaction short. */
const MAX_REFUSED_BATCHES = 16;
const SCATTER_WINDOW = 2000;
/** Successive multiples of this, modulo 1, are spread as evenly as possible. */
const GOLDEN_RATIO = 1.618034;

/**
 * The next tasks of a leased queue. The URLs stay queued until they are settled, so a crash loses nothing, and
 * the caller must settle one batch before taking another. Null ends the turn: nothing is ready, or another worker
 * now holds the host.
 */
export async function takeTasks(tx: Tx, order: BatchRequest & { reader: string }): Promise<TaskBatch | null> {
  const { lease } = order;
  const [host, sites] = await together([hostToServe(tx, order), loadSites(tx, [lease.siteId])]);
  const site = sites.get(lease.siteId);
  if (!host || !site || site.paused || lease.queueId === null) return null;

  const { queueId } = lease;
  let accepted: UrlRow[] = [];
  for (let round = 0; accepted.length === 0 && round < MAX_REFUSED_BATCHES; round++) {
    const elsewhere = shouldTryElsewhere(host) ? await scatteredRow(tx, queueId, host.failures) : undefined;
    const rows = elsewhere ? [elsewhere] : await nextQueuedUrls(tx, queueId, order.limit);
    if (rows.length === 0) break;
    accepted = await refuseBeforeFetch(tx, { queueId, site, sites }, rows);
  }
  if (accepted.length === 0) return null;
  const origins = accepted.map(({ url }) => originOf(url));
  const [tasks, allowed, robots, probes] = await together([
    toTasks(tx, host, { site, reader: order.reader }, accepted),
    privateOriginsOf(tx, site, origins),
    loadRobots(tx, host.id),
    loadProbes(tx, host.id),
  ]);
  return { tasks, robots, probes, namedOrigins: [...allowed] };
}

/** Those of these origins that the site's crawl may reach at a private address. */
export async function privateOriginsOf(tx: Tx, site: Site, origins: string[]): Promise<Set<string>> {
  // A site from the API or a model must not get into another site's private origin by a redirect or its scope.
  const isOwn = (origin: string) => site.seeds.some(({ url, isNamed }) => isNamed || originOf(url) === origin);
  return new Set([...(await namedOrigins(tx, origins))].filter(isOwn));
}

/**
 * Adds the host's robots.txt files and probes. `isNamed` says whether the operator named a task's
 * origin. Null if there are no tasks.
 */
export async function taskBatchOf<Item extends Task>(
  tx: Tx,
  hostId: number,
  tasks: Item[],
  isNamed: (task: Item) => boolean,
): Promise<TaskBatch<Item> | null> {
  if (tasks.length === 0) return null;
  const [robots, probes] = await together([loadRobots(tx, hostId), loadProbes(tx, hostId)]);
  return { tasks, robots, probes, namedOrigins: [...new Set(tasks.filter(isNamed).map(({ url }) => originOf(url)))] };
}

export const PAGE_QUEUE_KIND: QueueKind = { name: PAGE_QUEUES, firstReadyAt: firstUrlReadyAt };

export async function firstUrlReadyAt(tx: Tx, { queueId }: { queueId: number }): Promise<number | null> {
  const first = await tx.get<{ readyAt: number }>`
    SELECT ready_at FROM urls WHERE queue_id = ${queueId} AND ready_at IS NOT NULL ORDER BY ready_at LIMIT 1`;
  return first?.readyAt ?? null;
}

/** The fresh crawl and retries share each batch equally with the deep crawl, so that neither starves. */
export async function nextQueuedUrls(tx: Tx, queueId: number | null, limit: number): Promise<UrlRow[]> {
  const [timed, byPriority] = await together([
    tx.all<UrlRow>`
      SELECT ${URL_COLUMNS} FROM urls WHERE queue_id = ${queueId} AND ready_at > ${READY_BY_PRIORITY} AND ready_at <= ${tx.now}
      ORDER BY ready_at, priority LIMIT ${limit}`,
    tx.all<UrlRow>`
      SELECT ${URL_COLUMNS} FROM urls WHERE queue_id = ${queueId} AND ready_at = ${READY_BY_PRIORITY}
      ORDER BY priority, id LIMIT ${limit}`,
  ]);
  // Interleave the two, since a slow host gets through only the start of its batch.
  const both = timed.flatMap((row, index) => [row, ...byPriority.slice(index, index + 1)]);
  return [...both, ...byPriority.slice(timed.length)].slice(0, limit);
}

/**
 * For a failing host, picks an untried URL: first from the far end of the queue, then from a new
 * place after each failure.
 */
async function scatteredRow(tx: Tx, queueId: number | null, failures: number): Promise<UrlRow | undefined> {
  const unfetched = await tx.all<{ id: number }>`
    SELECT id FROM urls WHERE queue_id = ${queueId} AND ready_at <= ${tx.now} AND attempts = 0
    ORDER BY ready_at, priority, id LIMIT ${SCATTER_WINDOW}`;
  const fromEnd = Math.floor((((failures - 2) * GOLDEN_RATIO) % 1) * unfetched.length);
  const chosen = unfetched.at(-1 - fromEnd);
  return chosen && tx.get`SELECT ${URL_COLUMNS} FROM urls WHERE id = ${chosen.id}`;
}
