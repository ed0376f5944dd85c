import { isDeepStrictEqual } from "node:util";
import { hostOf } from "../../core/url.ts";
import type { RobotsUpdate } from "../../core/work.ts";
import { parseRobots, type Robots } from "../../parse/robots.ts";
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
    await requeueAffected(settlement, file.origin, {
      before: parseRobots(known.body),
      rules: parseRobots(file.body),
      agent,
    });
  }
  if (nextHop) await urls.addErrand({ kind: "robots", detail: file.origin, siteId, ...nextHop });
}

/** Comments often carry the time of day. */
function rulesOf(body: Uint8Array): string {
  return Buffer.from(body).toString("latin1").replace(/#.*/g, "");
}

/**
 * New rules apply at once to the indexed pages that they shut, and to the refused URLs that they open. So does a new
 * word on the use of a page by AI, for which the page must be read again.
 */
async function requeueAffected(
  settlement: Settlement,
  origin: string,
  { before, rules, agent }: { before: Robots; rules: Robots; agent: string },
): Promise<void> {
  const { tx, urls, findings, index } = settlement;
  const visited = new Set([...findings.keys()].map(({ id }) => id));
  for await (const rows of urlsOnHost(tx, hostOf(`${origin}/`))) {
    const restated: number[] = [];
    for (const row of rows) {
      const wasRefused = row.reason === "robots-disallowed";
      if (!(row.state === "indexed" || wasRefused) || !row.url.startsWith(`${origin}/`)) continue;
      const isRestated = !wasRefused && !isDeepStrictEqual(before.aiUse(row.url, agent), rules.aiUse(row.url, agent));
      if (isRestated) restated.push(row.id);
      if (row.readyAt === null && !visited.has(row.id) && (isRestated || rules.allows(row.url, agent) === wasRefused)) {
        urls.edit(urls.adopt(row), { readyAt: IN_TURN });
      }
    }
    await index.load(restated);
    for (const id of restated) settlement.forgetValidators(id);
  }
}
