// WebSub as a subscriber: our leases at other people's hubs.
import { randomBytes } from "node:crypto";
import { domainOfUrl } from "../../../core/domain.ts";
import { MINUTE, SECOND } from "../../../core/duration.ts";
import type { Tx } from "../../../db/sql.ts";
import { normalizeFeedUrl } from "../../../parse/feed/address.ts";
import type { FeedReading } from "../../../parse/feed/readings.ts";
import { hubRetryMs, renewalAt } from "../../policy/websub.ts";
import type { WebSubRequest } from "../../websub/records.ts";
import { FeedBatch } from "../feed-batch.ts";
import type { FeedRow } from "../feed-row.ts";

/** A row of `push_leases`. */
interface PushLeaseRow {
  token: string;
  feedId: number | null;
  hub: string;
  topic: string;
  /** Empty for a hub without TLS, since an eavesdropper could read it. */
  secret: string;
  attempts: number;
  expiresAt: number;
  dueAt: number;
}

const MAX_UNSUBSCRIBE_ATTEMPTS = 3;
/** The value of `attempts` once the feed has been made due for the poll that must precede a renewal. */
const REFETCHED = -1;
/** After a hub's denial, back off as if this many requests had gone unanswered. */
const DENIED_ATTEMPTS = 7;

/**
 * Queues a subscription at the hub that a feed names, and leaves any previous hub. A private feed never uses a hub. An
 * unlisted feed does only if it declares its own topic, since its URL may be a secret that the hub does not know.
 */
export async function followHub(
  tx: Tx,
  batch: FeedBatch,
  feed: FeedRow,
  { hubs, selfUrl }: FeedReading,
): Promise<void> {
  const declared = selfUrl !== null && normalizeFeedUrl(selfUrl) ? selfUrl : null;
  const mayBeNamed = feed.visibility === "listed" || (feed.visibility === "unlisted" && declared !== null);
  const [hub] = mayBeNamed ? hubs.flatMap((url) => normalizeFeedUrl(url) ?? []) : [];
  const topic = declared ?? feed.url;
  const wanted = hub === undefined ? null : `${hub} ${topic}`;
  if (wanted === feed.hub) return;
  await leaveHub(tx, feed.id);
  batch.edit(feed, { hub: wanted, pushedUntil: 0, isHubSilent: 0 });
  if (hub === undefined) return;
  const token = randomBytes(24).toString("base64url");
  const secret = hub.startsWith("https:") ? randomBytes(32).toString("base64url") : "";
  await tx.insert("push_leases", [
    { token, feedId: feed.id, hub, topic, secret, attempts: 0, expiresAt: 0, dueAt: tx.now },
  ]);
}

export async function leaveHub(tx: Tx, feedId: number): Promise<void> {
  await tx.run`DELETE FROM push_leases WHERE feed_id = ${feedId} AND expires_at <= ${tx.now}`;
  await tx.run`UPDATE push_leases SET feed_id = NULL, attempts = 0, due_at = ${tx.now} WHERE feed_id = ${feedId}`;
}

/** Our subscribe and unsubscribe requests that are due. Each is repeated later, unless the hub verifies it first. */
export async function takeHubRequests(tx: Tx, ownHub: string, limit: number): Promise<WebSubRequest[]> {
  const leases =
    await tx.all<PushLeaseRow>`SELECT * FROM push_leases WHERE due_at <= ${tx.now} ORDER BY due_at LIMIT ${limit}`;
  const batch = new FeedBatch(tx);
  await batch.load(leases.flatMap(({ feedId }) => feedId ?? []));
  const requests: WebSubRequest[] = [];
  for (const { token, feedId, hub, topic, secret, attempts, expiresAt } of leases) {
    const feed = feedId === null ? undefined : batch.get(feedId);
    const postpone = (attempts: number, waitMs: number) =>
      tx.run`UPDATE push_leases SET attempts = ${attempts}, due_at = ${tx.now + Math.ceil(waitMs)} WHERE token = ${token}`;
    if (
      hub === ownHub ||
      feed?.state === "gone" ||
      (!feed && (attempts >= MAX_UNSUBSCRIBE_ATTEMPTS || expiresAt <= tx.now))
    ) {
      await tx.run`DELETE FROM push_leases WHERE token = ${token}`;
    } else if (feed && attempts === 0 && expiresAt > tx.now) {
      // WebSub section 5.1: the topic may have moved to another hub meanwhile.
      batch.edit(feed, { dueAt: Math.min(feed.dueAt ?? tx.now, Math.max(tx.now, feed.blockedUntil)) });
      await postpone(REFETCHED, Math.min(MINUTE, (expiresAt - tx.now) / 2));
    } else {
      const sent = Math.max(attempts, 0) + 1;
      await postpone(sent, hubRetryMs(sent));
      requests.push({
        type: "ask-hub",
        domain: domainOfUrl(hub),
        token,
        mode: feed ? "subscribe" : "unsubscribe",
        hub,
        topic,
        secret,
      });
    }
  }
  await batch.save();
  return requests;
}

export interface Verification {
  mode: string;
  topic: string;
  leaseSeconds: number;
}

/** Handles a hub's verification of intent, or its denial. False if we made no such request. */
export async function verifyLease(
  tx: Tx,
  token: string,
  { mode, topic, leaseSeconds }: Verification,
): Promise<boolean> {
  const lease = await findLease(tx, token);
  const wanted = lease?.feedId === null ? "unsubscribe" : "subscribe";
  if (!lease || topic !== lease.topic || (mode !== wanted && mode !== "denied")) return false;
  if (lease.feedId === null) return (await tx.runAndCount`DELETE FROM push_leases WHERE token = ${token}`) > 0;

  const leaseMs = leaseSeconds * SECOND;
  const next =
    mode === "denied"
      ? { attempts: DENIED_ATTEMPTS, expiresAt: 0, dueAt: tx.now + hubRetryMs(DENIED_ATTEMPTS) }
      : { attempts: 0, expiresAt: tx.now + leaseMs, dueAt: renewalAt(tx.now, leaseMs) };
  await tx.update("push_leases", "token", [{ token, ...next }]);
  await tx.run`UPDATE feeds SET pushed_until = ${next.expiresAt} WHERE id = ${lease.feedId}`;
  return true;
}

export function findLease(tx: Tx, token: string): Promise<PushLeaseRow | undefined> {
  return tx.get`SELECT * FROM push_leases WHERE token = ${token}`;
}
