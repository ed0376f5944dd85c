// Turns queued URLs into tasks, and decides which of them are fetched with a conditional request.

import { loadPlan } from "../../../db/plan.ts";
import type { Tx } from "../../../db/sql.ts";
import { together } from "../../../db/together.ts";
import type { HostRow } from "../../../frontier/index.ts";
import type { Site } from "../../../sites/index.ts";
import { isSpotCheck, trustLevelOfValidators, validatorsToSend } from "../../policy/conditional-requests.ts";
import type { HostTrust } from "../../policy/signals/hints.ts";
import { ignoresNoindexAt } from "../../policy/urls/tool-pages.ts";
import type { Task } from "../../task-records.ts";
import { idsWithoutBody } from "../bodies/bodies.ts";
import { type PageRow, TESTING_VALIDATORS } from "../content/page-rows.ts";
import { indexedPagesOf } from "../urls/tallies.ts";
import { READY_FIRST, type UrlRow } from "../urls/url-rows.ts";
import { outdatedCopiesOf } from "./outdated-copies.ts";

type ValidatorColumns = Pick<
  PageRow,
  "urlId" | "etag" | "lastModified" | "notModifiedRun" | "reader" | "signal" | "watchMs" | "dueWhy"
>;

export async function toTasks(
  tx: Tx,
  host: HostRow,
  { site, reader }: { site: Site; reader: string },
  rows: UrlRow[],
): Promise<Task[]> {
  const keepsBody = site.settings.keepBodies;
  // A 304 would not bring the missing body.
  const withoutBody = keepsBody ? await idsWithoutBody(tx, rows) : undefined;
  const known = rows.filter(({ id, state }) => state !== "new" && !withoutBody?.has(id));
  const [conditional, outdated] = await together([
    validatorsOfTasks(tx, host, { siteId: site.id, reader }, known),
    outdatedCopiesOf(tx, rows, reader),
  ]);
  return rows.map((row) => ({
    ...toTask(row, conditional.get(row.id)),
    ignoresNoindex: ignoresNoindexAt(site, row.url),
    outdated: outdated.get(row.id),
    keepsBody,
    isRequested: row.readyAt === READY_FIRST,
  }));
}

export function toTask(
  { id, url, kind, state, depth, hops, attempts, detail }: UrlRow,
  validators?: Pick<Task, "etag" | "lastModified">,
): Task {
  return {
    id,
    url,
    kind,
    depth,
    hops,
    attempts,
    forOrigin: kind === "robots" ? detail : null,
    isIndexed: state === "indexed",
    etag: validators?.etag ?? null,
    lastModified: validators?.lastModified ?? null,
  };
}

async function validatorsOfTasks(
  tx: Tx,
  host: HostRow,
  { siteId, reader }: { siteId: number; reader: string },
  rows: UrlRow[],
): Promise<Map<number, ValidatorColumns>> {
  if (rows.length === 0) return new Map();
  const trust: HostTrust = JSON.parse(host.trust);
  const [{ deepMs }, sitePages, pages] = await together([
    loadPlan(tx),
    indexedPagesOf(tx, siteId),
    tx.all<ValidatorColumns>`
      SELECT url_id, etag, last_modified, not_modified_run, reader, signal, watch_ms, due_why FROM pages
      WHERE url_id IN ${rows.map(({ id }) => id)}`,
  ]);
  if (trustLevelOfValidators(trust, deepMs, tx.now) === "ignored") return new Map();
  const needsFullResponse = ({
    urlId: id,
    notModifiedRun,
    reader: readBy,
    signal,
    watchMs,
    dueWhy,
  }: ValidatorColumns) =>
    // Deploys are detected from validators, so a spot check of a page that they cover must not rely on validators.
    (signal === "deploys" && watchMs === null && dueWhy === "pace") ||
    (readBy !== null && readBy !== reader) ||
    (notModifiedRun !== TESTING_VALIDATORS && isSpotCheck({ id, notModifiedRun }, sitePages));
  return new Map(
    pages
      .filter((page) => !needsFullResponse(page))
      .map((page) => [page.urlId, { ...page, ...validatorsToSend(page, trust.asking) }]),
  );
}
