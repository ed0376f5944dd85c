// The index that `duplicate-site` searches. It holds each host's first pages, since a sample of a copy
// would have those.
import { hostOf } from "../../core/url.ts";
import { required, type Tx } from "../../db/sql.ts";
import { lookupKeysOf } from "../policy/fingerprint.ts";
import type { CandidateOriginal } from "../policy/rules/duplicate-site.ts";

const MAX_PAGES_PER_HOST = 50;
/** A key that more pages than this share comes from boilerplate, so only the first ones are read. */
const MAX_PAGES_PER_KEY = 50;

/** Returns a test for one batch of pages: whether the index has the page already, or has room for it. */
export function roomForFingerprints(tx: Tx): (url: string) => Promise<boolean> {
  const hosts = new Map<string, Set<string>>();
  const load = (host: string) => tx.all<{ url: string }>`SELECT url FROM fingerprints WHERE host = ${host}`;
  return async (url) => {
    const host = hostOf(url);
    const known = hosts.get(host) ?? new Set((await load(host)).map((row) => row.url));
    hosts.set(host, known);
    if (known.size < MAX_PAGES_PER_HOST) known.add(url);
    return known.has(url);
  };
}

/** A page that is too short to have a fingerprint is left out. */
export async function saveFingerprints(
  tx: Tx,
  siteId: number,
  pages: { url: string; fingerprint: number[] | null }[],
): Promise<void> {
  const byUrl = new Map(pages.flatMap(({ url, fingerprint }) => (fingerprint ? [[url, fingerprint] as const] : [])));
  if (byUrl.size === 0) return;
  const saved = await tx.insert<{ id: number; url: string }>(
    "fingerprints",
    [...byUrl].map(([url, fingerprint]) => ({ url, host: hostOf(url), siteId, sketch: JSON.stringify(fingerprint) })),
    "ON CONFLICT (url) DO UPDATE SET sketch = excluded.sketch, site_id = excluded.site_id RETURNING id, url",
  );
  await tx.run`DELETE FROM fingerprint_keys WHERE fingerprint_id IN ${saved.map(({ id }) => id)}`;
  await tx.insert(
    "fingerprint_keys",
    saved.flatMap(({ id, url }) => lookupKeysOf(required(byUrl.get(url))).map((key) => ({ key, fingerprintId: id }))),
  );
}

/** The pages that may resemble any of these, and were fingerprinted before any page of their host. */
export async function likelyOriginals(tx: Tx, host: string, fingerprints: number[][]): Promise<CandidateOriginal[]> {
  const own = await tx.all<{ id: number }>`SELECT id FROM fingerprints WHERE host = ${host}`;
  const before = Math.min(Number.MAX_SAFE_INTEGER, ...own.map(({ id }) => id));
  const ids = await pagesWithKeys(tx, fingerprints.flatMap(lookupKeysOf), before);
  if (ids.length === 0) return [];
  const rows = await tx.all<{ url: string; sketch: string; source: string; isTrusted: number }>`
    SELECT f.url, f.sketch, s.source, s.is_trusted FROM fingerprints f JOIN sites s ON s.id = f.site_id
    WHERE f.id IN ${ids} AND s.state <> 'removed' ORDER BY f.id`;
  return rows.map(({ url, sketch, source, isTrusted }) => ({
    url,
    fingerprint: JSON.parse(sketch),
    isTrusted: source === "operator" || isTrusted === 1,
  }));
}

/** Few pages share any key, so one query is usually enough. */
async function pagesWithKeys(tx: Tx, keys: number[], before: number): Promise<number[]> {
  const rows = await tx.all<{ id: number }>`
    SELECT fingerprint_id AS id FROM fingerprint_keys WHERE key IN ${keys} AND fingerprint_id < ${before}
    LIMIT ${MAX_PAGES_PER_KEY + 1}`;
  if (rows.length <= MAX_PAGES_PER_KEY) return rows.map(({ id }) => id);
  const ids = new Set<number>();
  for (const key of new Set(keys)) {
    const first = await tx.all<{ id: number }>`
      SELECT fingerprint_id AS id FROM fingerprint_keys WHERE key = ${key} AND fingerprint_id < ${before}
      ORDER BY fingerprint_id LIMIT ${MAX_PAGES_PER_KEY}`;
    for (const { id } of first) ids.add(id);
  }
  return [...ids];
}

export async function dropFingerprints(tx: Tx, siteId: number): Promise<void> {
  await tx.run`DELETE FROM fingerprint_keys WHERE fingerprint_id IN (SELECT id FROM fingerprints WHERE site_id = ${siteId})`;
  await tx.run`DELETE FROM fingerprints WHERE site_id = ${siteId}`;
}
