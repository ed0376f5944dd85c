import type { RobotsUpdate } from "../../core/work.ts";
import { parseRobots } from "../../parse/robots.ts";
import { saveRobots } from "../host-knowledge.ts";
import { hostKeyOf, IN_TURN, URL_COLUMNS, type UrlRow } from "../url-rows.ts";
import type { Settlement } from "./settlement.ts";

const ROWS_AT_ONCE = 5000;

export async function settleRobots(
  settlement: Settlement,
  siteId: number,
  { file, agent, nextHop }: RobotsUpdate,
): Promise<void> {
  const { tx, urls } = settlement;
  const known = await tx.get<{ body: Uint8Array | null }>`SELECT body FROM robots WHERE origin = ${file.origin}`;
  await saveRobots(tx, file);
  if (known?.body && file.body && rulesOf(known.body) !== rulesOf(file.body)) {
    await requeueAffected(settlement, file.origin, file.body, agent);
  }
  if (nextHop) await urls.addErrand({ kind: "robots", detail: file.origin, siteId, ...nextHop });
}

/** Comments often carry the time of day. */
function rulesOf(body: Uint8Array): string {
  return Buffer.from(body).toString("latin1").replace(/#.*/g, "");
}

/** New rules apply at once to the indexed pages that they shut, and to the refused URLs that they open. */
async function requeueAffected(
  { tx, urls, findings }: Settlement,
  origin: string,
  body: Uint8Array,
  agent: string,
): Promise<void> {
  const rules = parseRobots(body);
  const visited = new Set([...findings.keys()].map(({ id }) => id));
  for (let after: string | undefined = String(-(2n ** 63n)); after !== undefined; ) {
    const rows: (UrlRow & { position: string })[] = await tx.all`
      SELECT ${URL_COLUMNS}, CAST(url_key AS TEXT) AS position FROM urls
      WHERE host_key = ${hostKeyOf(`${origin}/`)} AND url_key > ${BigInt(after)}
        AND ready_at IS NULL AND (state = 'indexed' OR reason = 'robots-disallowed')
      ORDER BY url_key LIMIT ${ROWS_AT_ONCE}`;
    for (const { position: _, ...row } of rows) {
      if (!row.url.startsWith(`${origin}/`) || visited.has(row.id)) continue;
      if (rules.allows(row.url, agent) === (row.reason === "robots-disallowed"))
        urls.edit(urls.adopt(row), { readyAt: IN_TURN });
    }
    after = rows.at(-1)?.position;
  }
}
