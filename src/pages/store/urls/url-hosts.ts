import { hash32 } from "../../../core/hash.ts";
import { Numbers, type Tx } from "../../../db/sql.ts";

/** Those of these hosts that have rows in `urls`, and those that have outside URLs. A hash may add one that has none. */
export async function hostsWithUrls(
  tx: Tx,
  hosts: string[],
): Promise<{ withRows: string[]; withOutsideUrls: string[] }> {
  // A subquery with LIMIT is run for each host. PostgreSQL may answer an EXISTS by reading the whole table.
  const rows = await tx.all<{ hostKey: number; hasRows: 1 | null; hasOutsideUrls: 1 | null }>`
    SELECT * FROM (
      SELECT value AS host_key, (SELECT 1 FROM urls WHERE host_key = value ORDER BY url_key LIMIT 1) AS has_rows,
        (SELECT 1 FROM outside_keys WHERE host_key = value ORDER BY url_hash LIMIT 1) AS has_outside_urls
      FROM ${new Numbers(hosts.map(hash32))}
    ) hosts WHERE has_rows = 1 OR has_outside_urls = 1`;
  const byKey = new Map(rows.map((row) => [row.hostKey, row]));
  return {
    withRows: hosts.filter((host) => byKey.get(hash32(host))?.hasRows),
    withOutsideUrls: hosts.filter((host) => byKey.get(hash32(host))?.hasOutsideUrls),
  };
}
