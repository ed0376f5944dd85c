import { originOf } from "../../core/url.ts";
import type { Batch, Lease, Refusal, Task } from "../../core/work.ts";
import { BACKING } from "../../policy/priority.ts";
import { discover, type Sighting } from "../discovery.ts";
import { type HostMemory, loadMemory, loadProbes, loadRobots } from "../host-knowledge.ts";
import { loadSites } from "../sites.ts";
import { required, type Tx } from "../sql.ts";
import { UrlBook } from "../url-book.ts";
import { IN_TURN, URL_COLUMNS, type UrlRow } from "../url-rows.ts";
import { type HostRow, isHeldBy, loadHosts } from "./hosts.ts";
import { callNext, hasLine, hostLine, standInLine } from "./queues.ts";

export interface Order {
  lease: Lease;
  /** The host's first IP address. */
  address: string;
  perHost: number;
  perAddress: number;
  limit: number;
}

/** Few enough that a trap is noticed before much more of it has been handed out. */
const DOUBTFUL_A_BATCH = 12;
/** Each may bring 50,000 URLs, which stay in memory until they are settled. */
const SITEMAPS_A_BATCH = 2;

/**
 * The leased queue's next URLs. They stay queued until they are settled, so a crash loses nothing, and the caller
 * must settle one batch before taking another. Null ends the turn: nothing is ready, or it is someone else's.
 */
export async function take(tx: Tx, order: Order): Promise<Batch | null> {
  const { lease } = order;
  const host = (await loadHosts(tx, [lease.hostId])).get(lease.hostId);
  if (!isHeldBy(host, lease) || host.domainBlockedUntil > tx.now) return null;
  if (host.slots > 0 && (await hasLine(tx, [order.address, hostLine(host.id)]))) return null;
  const slots = host.slots > 0 ? host.slots : await occupyAddress(tx, host, order);
  if (slots === 0) return null;

  const tasks = await toTasks(tx, await screen(tx, lease, await nextRows(tx, lease.queueId, order.limit)));
  if (tasks.length === 0) return null;
  const sites = await loadSites(tx);
  return {
    tasks,
    slots,
    robots: await loadRobots(tx, host.id),
    probes: await loadProbes(tx, host.id),
    namedOrigins: [...new Set(tasks.map(({ url }) => originOf(url)))].filter((origin) => sites.isNamed(origin)),
  };
}

async function occupyAddress(tx: Tx, host: HostRow, { lease, address, perHost, perAddress }: Order): Promise<number> {
  const { used } = required(
    await tx.get<{
      used: number;
    }>`SELECT coalesce(sum(slots), 0) AS used FROM hosts WHERE address = ${address} AND slots > 0`,
  );
  const free = Math.max(0, Math.max(perAddress, perHost) - used);
  const slots = Math.min(perHost, free);
  await tx.run`UPDATE hosts SET address = ${address}, slots = ${slots} WHERE id = ${host.id}`;
  if (slots === 0) await standInLine(tx, lease.queueId, address);
  else await tx.run`UPDATE queues SET waiting_since = NULL WHERE id = ${lease.queueId}`;
  if (free > slots) await callNext(tx, address, 1);
  return slots;
}

/** Retries get up to half of a batch, so that neither they nor first fetches can starve the other. */
async function nextRows(tx: Tx, queueId: number, limit: number): Promise<UrlRow[]> {
  const timed = await tx.all<UrlRow>`
    SELECT ${URL_COLUMNS} FROM urls WHERE queue_id = ${queueId} AND ready_at > ${IN_TURN} AND ready_at <= ${tx.now}
    ORDER BY ready_at, priority LIMIT ${limit}`;
  const inTurn = await tx.all<UrlRow>`
    SELECT ${URL_COLUMNS} FROM urls WHERE queue_id = ${queueId} AND ready_at = ${IN_TURN}
    ORDER BY priority, id LIMIT ${limit - Math.min(timed.length, limit >> 1)}`;
  // In turns, since a slow host gets through only the start of its batch.
  const both = timed.flatMap((row, index) => [row, ...inTurn.slice(index, index + 1)]);
  return [...both, ...inTurn.slice(timed.length)].slice(0, limit);
}

/** Applies the rules that depend on what the crawl has found since these rows were queued. */
async function screen(tx: Tx, lease: Lease, rows: UrlRow[]): Promise<UrlRow[]> {
  if (rows.length === 0) return [];
  const sites = await loadSites(tx);
  const { maxPages } = required(sites.get(lease.siteId)).settings;
  const room = maxPages === undefined ? Infinity : maxPages - (await indexedPages(tx, lease.siteId));
  const memory = await loadMemory(tx, lease.hostId);
  const book = new UrlBook(tx);
  const accepted: UrlRow[] = [];
  const stripped: Sighting[] = [];
  let doubtful = 0;
  let sitemaps = 0;
  let additions = 0;

  for (const row of rows.map((row) => book.adopt(row))) {
    const isAddition = row.kind === "page" && row.state !== "indexed";
    const isUntried = isAddition && row.state === "new" && row.attempts === 0 && row.backing < BACKING.listed;
    let refusal = isUntried ? trapRefusal(row, memory, tx.now) : null;
    if (isAddition && room <= 0) refusal ??= { reason: "page-limit", detail: `the limit is ${maxPages} pages` };
    if (refusal) {
      book.edit(row, { state: "skipped", ...refusal, readyAt: null });
      if (refusal.reason === "session-id") {
        stripped.push({ ...row, url: memory.parameters.strip(row.url), kind: "page", nofollow: false });
      }
      continue;
    }
    if (isUntried && memory.traps.isDoubtful(row.url, row.backing) && ++doubtful > DOUBTFUL_A_BATCH) break;
    if (row.kind === "sitemap" && ++sitemaps > SITEMAPS_A_BATCH) break;
    if (isAddition && ++additions > room) break;
    accepted.push(row);
  }
  await discover(tx, book, sites, stripped);
  await book.save(new Set([lease.queueId]));
  return accepted;
}

function trapRefusal({ url, backing }: UrlRow, { traps, parameters }: HostMemory, now: number): Refusal | null {
  const stripped = parameters.strip(url);
  return stripped === url
    ? traps.refusalOf(url, backing, now)
    : { reason: "session-id", detail: `the same as ${stripped}` };
}

async function indexedPages(tx: Tx, siteId: number): Promise<number> {
  return required(
    await tx.get<{ count: number }>`
      SELECT coalesce(sum(count), 0) AS count FROM tallies WHERE site_id = ${siteId} AND state = 'indexed'`,
  ).count;
}

async function toTasks(tx: Tx, rows: UrlRow[]): Promise<Task[]> {
  const validators = await tx.all<{ urlId: number } & Pick<Task, "etag" | "lastModified">>`
    SELECT url_id, etag, last_modified FROM pages WHERE url_id IN ${rows.map(({ id }) => id)}`;
  const byId = new Map(validators.map((row) => [row.urlId, row]));
  return rows.map(({ id, url, kind, depth, hops, attempts, detail }) => ({
    id,
    url,
    kind,
    depth,
    hops,
    attempts,
    forOrigin: kind === "robots" ? detail : null,
    etag: byId.get(id)?.etag ?? null,
    lastModified: byId.get(id)?.lastModified ?? null,
  }));
}
