import { hostOf } from "../../core/url.ts";
import type { RobotsUpdate } from "../../core/work.ts";
import { parseRobots } from "../../parse/robots.ts";
import { saveRobots } from "../host-knowledge.ts";
import { IN_TURN } from "../url-rows.ts";
import { urlsOnHost } from "../url-scan.ts";
import type { Settlement } from "./settlement.ts";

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
  for await (const rows of urlsOnHost(tx, hostOf(`${origin}/`))) {
    for (const row of rows) {
      const wasRefused = row.reason === "robots-disallowed";
      const isJudged = row.readyAt === null && (row.state === "indexed" || wasRefused) && !visited.has(row.id);
      if (isJudged && row.url.startsWith(`${origin}/`) && rules.allows(row.url, agent) === wasRefused) {
        urls.edit(urls.adopt(row), { readyAt: IN_TURN });
      }
    }
  }
}
