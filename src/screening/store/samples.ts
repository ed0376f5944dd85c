// A screening's requests and their samples. Each request is an auxiliary fetch in the frontier, so any worker may make
// it, under the host's throttle. When the last sample is stored, the screening needs a step.
import { deserialize, serialize } from "node:v8";
import { LIMITS } from "../../core/limits.ts";
import { hostOf, originOf } from "../../core/url.ts";
import type { Tx } from "../../db/sql.ts";
import { together } from "../../db/together.ts";
import { type BatchRequest, hostToServe, type QueueKind } from "../../frontier/index.ts";
import {
  expireRobots,
  firstUrlReadyAt,
  nextQueuedUrls,
  type TaskBatch,
  taskBatchOf,
  toTask,
  UrlBatch,
} from "../../pages/index.ts";
import { blocksOn, namedOrigins } from "../../sites/index.ts";
import { isHeld } from "../policy/verdict.ts";
import {
  isNamedQueue,
  type Sample,
  type SampleRole,
  type SampleTask,
  SCREENING_KIND,
  SCREENING_QUEUES,
  type ScreeningJob,
  type ScreeningResults,
} from "../records.ts";
import type { ScreeningRow } from "./rows.ts";

/** As `ends_at`, this makes the next step judge the screening on the samples that it has. */
export const CUT_SHORT = 0;

/** The jobs with their screenings, less those whose steps have since been leased to another worker, or have ended. */
export async function leasedScreenings<Job extends Pick<ScreeningJob, "id" | "round">>(
  tx: Tx,
  jobs: Job[],
): Promise<{ job: Job; row: ScreeningRow }[]> {
  const rows = await tx.all<ScreeningRow>`SELECT * FROM screenings WHERE id IN ${jobs.map(({ id }) => id)}`;
  return jobs.flatMap((job) => {
    const row = rows.find(({ id, round, stepAt }) => id === job.id && round === job.round && stepAt !== null);
    return row ? { job, row } : [];
  });
}

type SampleRequests = Pick<ScreeningJob, "id" | "round"> & { fetches: Pick<Sample, "role" | "url">[] };

export async function queueSampleRequests(tx: Tx, jobs: SampleRequests[]): Promise<void> {
  const leased = await leasedScreenings(tx, jobs);
  const requests = leased.flatMap(({ job, row }) => job.fetches.map((fetch) => ({ ...fetch, row })));
  const named = await namedOrigins(
    tx,
    requests.flatMap(({ row, url }) => (row.source === "operator" ? originOf(url) : [])),
  );
  const isNamed = (row: ScreeningRow, origin: string) =>
    row.source === "operator" && (row.name === null ? origin === originOf(row.url) : named.has(origin));
  const blocks = await blocksOn(
    tx,
    requests.flatMap(({ role, url, row }) => (role === "entry" && row.siteId === null ? hostOf(url) : [])),
  );
  const batch = new UrlBatch(tx);
  const queueFor = async ({ job, row }: (typeof leased)[number]) => {
    const queued = [];
    for (const { role, url } of job.fetches) {
      if (role === "entry" && row.siteId === null && blocks.get(hostOf(url))?.list) continue;
      // The owner may just have mended robots.txt. A site that is being crawled has it read often anyway.
      if (role === "entry" && (row.siteId === null || isHeld(row)))
        await expireRobots(tx, originOf(url), row.startedAt ?? tx.now);
      const queue = isNamed(row, originOf(url)) ? SCREENING_QUEUES.named : SCREENING_QUEUES.public;
      const fetch = { kind: "sample", url, detail: `${role} ${row.id}`, hops: 0 } as const;
      const task = url.length <= LIMITS.urlLength && (await batch.addAuxiliaryFetch(queue, fetch));
      if (task) queued.push({ taskId: task.id, screeningId: row.id, role });
    }
    return queued;
  };
  await tx.insert("screening_fetches", (await together(leased.map(queueFor))).flat());
  await batch.save();
  const fetching = await fetchingAmong(
    tx,
    leased.map(({ row }) => row.id),
  );
  const waits = leased.map(({ row }) => {
    // If nothing could be queued, end the screening, or its next step would ask for the same URLs again.
    const endsAt = fetching.has(row.id) ? row.endsAt : CUT_SHORT;
    return { id: row.id, endsAt, stepAt: Math.max(endsAt ?? 0, tx.now), workerId: null };
  });
  await tx.update("screenings", "id", waits);
}

export const SCREENING_QUEUE_KIND: QueueKind = { name: SCREENING_KIND, firstReadyAt: firstUrlReadyAt };

/** The leased queue's next requests. They stay queued until they are settled. Null ends the turn. */
export async function takeSampleRequests(tx: Tx, order: BatchRequest): Promise<TaskBatch<SampleTask> | null> {
  const { lease, limit } = order;
  const [host, rows] = await together([hostToServe(tx, order), nextQueuedUrls(tx, lease.queueId, limit)]);
  if (!host || rows.length === 0) return null;
  const fetches = await tx.all<{ taskId: number; role: SampleRole }>`
    SELECT task_id, role FROM screening_fetches WHERE task_id IN ${rows.map(({ id }) => id)}`;
  const roles = new Map(fetches.map(({ taskId, role }) => [taskId, role]));
  const tasks = rows.map((row) => ({ ...toTask(row), role: roles.get(row.id) ?? null }));
  return taskBatchOf(tx, host.id, tasks, ({ kind }) => kind === "sample" && isNamedQueue(lease));
}

export async function settleSamples(tx: Tx, samples: ScreeningResults["samples"]): Promise<void> {
  if (samples.length === 0) return;
  const taskIds = samples.map(({ taskId }) => taskId);
  await tx.update(
    "screening_fetches",
    "taskId",
    samples.map(({ taskId, sample }) => ({ taskId, sample: serialize(sample) })),
  );
  // Update the row either way. Two workers that store the last two samples then conflict, and the retry sees both.
  await tx.run`
    UPDATE screenings SET step_at = CASE
      WHEN EXISTS (SELECT 1 FROM screening_fetches WHERE screening_id = screenings.id AND sample IS NULL) THEN step_at
      ELSE ${tx.now} END
    WHERE id IN (SELECT screening_id FROM screening_fetches WHERE task_id IN ${taskIds})`;
  await tx.run`DELETE FROM urls WHERE id IN ${taskIds}`;
}

/** Those of these screenings that have a request with no answer yet. */
export async function fetchingAmong(tx: Tx, screeningIds: number[]): Promise<Set<number>> {
  const rows = await tx.all<{ screeningId: number }>`
    SELECT DISTINCT screening_id FROM screening_fetches WHERE screening_id IN ${screeningIds} AND sample IS NULL`;
  return new Set(rows.map(({ screeningId }) => screeningId));
}

export async function serializedSamplesOf(tx: Tx, screeningId: number): Promise<Uint8Array[]> {
  const rows = await tx.all<{ sample: Uint8Array }>`
    SELECT sample FROM screening_fetches WHERE screening_id = ${screeningId} AND sample IS NOT NULL ORDER BY task_id`;
  return rows.map(({ sample }) => sample);
}

export async function samplesOf(tx: Tx, screeningId: number): Promise<Sample[]> {
  return (await serializedSamplesOf(tx, screeningId)).map((sample) => deserialize(sample));
}

export async function dropFetches(tx: Tx, screeningId: number): Promise<void> {
  const dropped = await tx.all<{ taskId: number }>`
    DELETE FROM screening_fetches WHERE screening_id = ${screeningId} RETURNING task_id`;
  await tx.run`DELETE FROM urls WHERE id IN ${dropped.map(({ taskId }) => taskId)}`;
}
