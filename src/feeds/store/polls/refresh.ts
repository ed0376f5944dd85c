// Moves polls out of their usual schedule. A feed that someone is waiting for is "asked for": it joins its host's
// second queue, which is served at once.

import { isoTime } from "../../../core/duration.ts";
import { loadPlan } from "../../../db/plan.ts";
import { required, type Tx } from "../../../db/sql.ts";
import { hasWorker } from "../../../frontier/index.ts";
import { feedBoundsOf } from "../../policy/schedule/bounds.ts";
import { resumeAt } from "../../policy/schedule/next-poll.ts";
import { type RefreshRefusal, type RefreshRequest, refusalOfRefresh } from "../../policy/schedule/refresh.ts";
import type { FeedRefresh } from "../../records.ts";
import { FEED_QUEUES } from "../../work-records.ts";
import { FeedBatch } from "../feed-batch.ts";
import type { FeedRow } from "../feed-row.ts";
import { coversAll, describeFeeds, type FeedFilter, feedIdsOf, feedRowsAfter } from "../listing.ts";
import { waitsOf } from "../waiting.ts";

const BATCH_SIZE = 5000;

/** What was decided for a feed, and how it stood then. */
export interface RefreshTicket extends Pick<FeedRow, "id" | "url" | "polls"> {
  refusal: RefreshRefusal | null;
  /** No entry had a higher key. */
  lastKey: number;
}

/**
 * Asks for those of the next batch of feeds that the request allows. `next` is the position to continue from, or null at
 * the end. There are tickets only if the filter names feeds or a subscriber.
 */
export async function askForFeeds(
  tx: Tx,
  filter: FeedFilter,
  request: RefreshRequest,
  position: number,
): Promise<{ next: number | null; tickets: RefreshTicket[] }> {
  const batch = new FeedBatch(tx);
  const feeds = await feedRowsAfter(tx, filter, position, BATCH_SIZE);
  const lastKey = (await tx.get<{ id: number }>`SELECT id FROM entries ORDER BY id DESC LIMIT 1`)?.id ?? 0;
  const tickets = feeds.map((feed): RefreshTicket => {
    const refusal = refusalOfRefresh(feed, request, tx.now);
    if (refusal === null) {
      batch.edit(batch.adopt(feed), { dueAt: feed.dueAt ?? tx.now, ...(request.isPaced && { refreshedAt: tx.now }) });
      batch.ask(feed);
    }
    return { id: feed.id, url: feed.url, polls: feed.polls, refusal, lastKey };
  });
  await batch.save();
  return {
    next: feeds.length === BATCH_SIZE ? (feeds.at(-1)?.id ?? null) : null,
    tickets: coversAll(filter) ? [] : tickets,
  };
}

/** What has become of each ticket's feed. One that has meanwhile lost its subscriber is left out. */
export async function refreshOutcomes(tx: Tx, filter: FeedFilter, tickets: RefreshTicket[]): Promise<FeedRefresh[]> {
  const batch = new FeedBatch(tx);
  await batch.load(tickets.map(({ id }) => id));
  const found: { ticket: RefreshTicket; row: FeedRow }[] = [];
  for (const ticket of tickets) {
    // The poll may have merged the feed into another.
    const row =
      batch.get(ticket.id) ?? (await feedRowsAfter(tx, { ...filter, ids: undefined, urls: [ticket.url] }, 0, 1))[0];
    if (row) found.push({ ticket, row });
  }
  const counts = await tx.all<{ feedId: number; count: number }>`
    SELECT feed_id, count(*) AS count FROM entries
    WHERE feed_id IN ${found.map(({ row }) => row.id)} AND id > ${tickets[0]?.lastKey ?? 0} GROUP BY feed_id`;
  const countOf = new Map(counts.map(({ feedId, count }) => [feedId, count]));
  const described = await describeFeeds(
    tx,
    filter,
    found.map(({ row }) => row),
  );
  const unpolled = found.filter(
    ({ ticket, row }) => !ticket.refusal && row.id === ticket.id && row.polls === ticket.polls,
  );
  const waits = await waitsOf(
    tx,
    unpolled.map(({ row }) => row),
  );
  return found.map(({ ticket: { refusal }, row }, index) => {
    const wait = waits.get(row.id);
    return {
      outcome: refusal?.outcome ?? (wait ? "waiting" : row.state === "ok" ? "fetched" : "failed"),
      retryAt: wait?.until ?? isoTime(refusal?.retryAt ?? null),
      newEntries: countOf.get(row.id) ?? 0,
      feed: required(described[index]).feed,
    };
  });
}

/** Someone who subscribes to a feed that is in trouble may know that it is mended, so that earns it one try. */
export function retryForSubscriber(batch: FeedBatch, feed: FeedRow, now: number): void {
  if (feed.state !== "ok" && refusalOfRefresh(feed, { force: true, revive: true, isPaced: true }, now) === null)
    batch.edit(feed, { dueAt: now, refreshedAt: now });
}

/** The ids of the filtered feeds that someone is waiting for. */
export async function feedsAskedFor(tx: Tx, filter: FeedFilter): Promise<number[]> {
  const ids = await feedIdsOf(tx, filter);
  if (ids !== null) return stillAskedFor(tx, ids);
  return (await tx.all<{ id: number }>`SELECT id FROM feeds WHERE asked_queue_id IS NOT NULL`).map(({ id }) => id);
}

export async function stillAskedFor(tx: Tx, ids: number[]): Promise<number[]> {
  const rows = await tx.all<{ id: number }>`SELECT id FROM feeds WHERE id IN ${ids} AND asked_queue_id IS NOT NULL`;
  return rows.map(({ id }) => id);
}

/** Nobody is waiting for these feeds any longer. They keep their place in the schedule. Returns how many. */
export async function stopAskingForFeeds(tx: Tx, filter: FeedFilter): Promise<number> {
  const ids = await feedIdsOf(tx, filter);
  if (ids === null) return tx.runAndCount`UPDATE feeds SET asked_queue_id = NULL WHERE asked_queue_id IS NOT NULL`;
  return tx.runAndCount`UPDATE feeds SET asked_queue_id = NULL WHERE id IN ${ids} AND asked_queue_id IS NOT NULL`;
}

/** Spreads out the feeds that fell due while no worker ran. Feeds that have never been polled stay due. */
export async function spreadOverdueFeeds(tx: Tx): Promise<void> {
  if (await hasWorker(tx)) return;
  const bounds = feedBoundsOf((await loadPlan(tx)).feedIntervalMs);
  const overdue = await tx.all<{ id: number; dueAt: number }>`
    SELECT id, due_at FROM feeds WHERE due_at < ${tx.now} AND schedule IS NOT NULL`;
  await tx.update(
    "feeds",
    "id",
    overdue.map(({ id, dueAt }) => ({
      id,
      timedAt: tx.now,
      dueAt: resumeAt(dueAt, { now: tx.now, random: Math.random(), bounds }),
    })),
  );
  await tx.run`
    UPDATE queues SET ready_at = (SELECT min(due_at) FROM feeds WHERE queue_id = queues.id AND due_at IS NOT NULL)
    WHERE site_id IS NULL AND kind = ${FEED_QUEUES.scheduled.kind} AND payload = ${FEED_QUEUES.scheduled.payload} AND ready_at < ${tx.now}`;
}
