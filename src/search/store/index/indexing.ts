// Keeps the search index up to date by reading the change log. Its cursor is the counter `last_searchable_change`.

import { countChangesAfter, ordinalOf, subjectOf } from "../../../changes/index.ts";
import type { Refusal } from "../../../core/reasons.ts";
import { raiseCounter, readCounter, setCounter } from "../../../db/counters.ts";
import { type BacklogLimit, type BacklogMoved, backlogMoved, NO_BACKLOG_LIMIT } from "../../../db/skip-failures.ts";
import { required, type Tx } from "../../../db/sql.ts";
import { UrlBatch } from "../../../pages/index.ts";
import type { Collection, SegmentContent } from "../../policy/index/segment.ts";
import { type DocumentRow, segmentsOf } from "./documents.ts";
import { type Draft, type LoggedChange, takeDraft } from "./draft.ts";
import { finishUpgrade, isUpgrading } from "./old-index.ts";
import { applyRemovals, serialsOf, unindexEntries } from "./removals.ts";
import { saveSegment } from "./segments.ts";
import { keepUpIndex, lockIndex, needsUpkeep } from "./upkeep.ts";

const BATCH_SIZE = 250;

export interface SearchBacklog {
  changes: number;
  /** Whether documents wait that no change announced. */
  hasWaiting: boolean;
  isUpgrading: boolean;
  needsUpkeep: boolean;
}

/** How many changes search has yet to index, including those that have no cursor yet. */
export async function searchLag(tx: Tx): Promise<number> {
  const { count } = required(await tx.get<{ count: number }>`SELECT count(*) AS count FROM unnumbered_changes`);
  return count + (await countChangesAfter(tx, await readCounter(tx, "last_searchable_change")));
}

export async function searchBacklog(tx: Tx): Promise<SearchBacklog> {
  return {
    changes: await searchLag(tx),
    hasWaiting: (await tx.get`SELECT 1 FROM search_documents WHERE serial IS NULL LIMIT 1`) !== undefined,
    isUpgrading: await isUpgrading(tx),
    needsUpkeep: await needsUpkeep(tx),
  };
}

/** Applies the changes that have been drafted, or else the next batch, and returns how many. */
export async function updateSearch(tx: Tx, limit: BacklogLimit = NO_BACKLOG_LIMIT): Promise<number | BacklogMoved> {
  const cursor = await lockIndex(tx);
  const draft = await draftToSave(tx, cursor, limit);
  const changes =
    draft?.changes ??
    (await tx.all<LoggedChange>`
      SELECT cursor, type, subject_id FROM changes WHERE cursor > ${cursor} ORDER BY cursor LIMIT ${Math.min(limit.maxItems, BATCH_SIZE)}`);
  const moved = backlogMoved(limit, changes[0]?.cursor);
  if (moved) return moved;
  if (changes.length === 0) return 0;
  // A document's id is its change's ordinal, by which the spam gate follows the pages that have changed.
  const firstId = (await ordinalOf(tx, cursor)) + 1;
  const latest = { page: new Map<number, number>(), entry: new Map<number, number>() };
  for (const [index, change] of changes.entries()) {
    const subject = subjectOf(change);
    if (subject === "page" || subject === "entry") latest[subject].set(change.subjectId, firstId + index);
  }
  const rows: DocumentRow[] = [
    ...[...latest.page].map(([urlId, id]) => ({ id, urlId, entryId: null, serial: null })),
    ...[...latest.entry].map(([entryId, id]) => ({ id, urlId: null, entryId, serial: null })),
  ].sort((a, b) => a.id - b.id);

  const outdated =
    await tx.all<DocumentRow>`DELETE FROM search_documents WHERE url_id IN ${[...latest.page.keys()]} RETURNING *`;
  await unindexEntries(tx, [...latest.entry.keys()]);
  await applyRemovals(tx, serialsOf(outdated));
  await addToIndex(tx, rows, limit.failure, draft);
  await tx.insert(
    "search_documents",
    rows.filter(({ serial }) => serial !== null),
  );
  await setCounter(tx, "last_searchable_change", required(changes.at(-1)).cursor);
  return changes.length;
}

/** Null unless a draft has the next changes, and no more than the limit. */
async function draftToSave(tx: Tx, cursor: number, { maxItems }: BacklogLimit): Promise<Draft | null> {
  const draft = await takeDraft(tx, cursor);
  return draft && draft.changes.length > 0 && draft.changes.length <= maxItems ? draft : null;
}

/** Indexes the next batch of the documents that wait. Returns the id of the last, or null if none was waiting. */
export async function indexWaiting(
  tx: Tx,
  limit: BacklogLimit = NO_BACKLOG_LIMIT,
  afterId = Number.MIN_SAFE_INTEGER,
): Promise<number | null | BacklogMoved> {
  await lockIndex(tx);
  const rows = await tx.all<DocumentRow>`
    SELECT * FROM search_documents WHERE serial IS NULL AND id > ${afterId} ORDER BY id LIMIT ${Math.min(limit.maxItems, BATCH_SIZE)}`;
  const moved = backlogMoved(limit, rows[0]?.id);
  if (moved) return moved;
  await applyRemovals(tx);
  await addToIndex(tx, rows, limit.failure);
  await tx.update(
    "search_documents",
    "id",
    rows.map(({ id, serial }) => ({ id, serial })),
  );
  await tx.run`DELETE FROM search_documents WHERE id IN ${rows.filter(({ serial }) => serial === null).map(({ id }) => id)}`;
  if (rows.length === 0) await finishUpgrade(tx);
  return rows.at(-1)?.id ?? null;
}

/** Fills the empty index of a copy or a backup. The index is not copied, so that damage to it is not. */
export async function rebuildSearch(tx: Tx, onProgress: (documents: number) => void): Promise<void> {
  await tx.run`UPDATE search_documents SET serial = NULL`;
  let lastId = await indexWaiting(tx);
  for (let batches = 1; typeof lastId === "number"; batches++) {
    onProgress(batches * BATCH_SIZE);
    await keepUpIndex(tx);
    lastId = await indexWaiting(tx, NO_BACKLOG_LIMIT, lastId);
  }
}

/**
 * For entries whose content or feed has changed without a logged change. With no change to take an ordinal from, each
 * document's id is minus its entry's id.
 */
export async function reindexEntries(tx: Tx, entryIds: number[]): Promise<void> {
  await unindexEntries(tx, entryIds);
  await tx.insert(
    "search_documents",
    entryIds.map((entryId) => ({ id: -entryId, entryId })),
  );
}

/** Sets the `serial` of each row that it indexes. With a `failure`, that is none. */
async function addToIndex(
  tx: Tx,
  rows: DocumentRow[],
  failure: Refusal | null,
  draft: Draft | null = null,
): Promise<void> {
  if (failure) return recordLeftOut(tx, rows, failure);
  if (rows.length === 0) return;
  let serial = (await raiseCounter(tx, "last_search_serial", rows.length)) - rows.length;
  const pageRows = new Map(rows.map((row) => [row.urlId, row]));
  const entryRows = new Map(rows.map((row) => [row.entryId, row]));
  const save = (collection: Collection, content: SegmentContent, importanceVersion: number) => {
    const rowOf = collection === "pages" ? pageRows : entryRows;
    for (const document of content.documents) document.serial = required(rowOf.get(document.id)).serial = ++serial;
    return saveSegment(tx, collection, content, importanceVersion);
  };
  if (draft) await save("pages", draft.finish(), draft.importanceVersion);
  const others = draft ? rows.filter(({ urlId }) => urlId === null) : rows;
  if (others.length === 0) return;
  const importanceVersion = await readCounter(tx, "importance_version");
  for await (const [collection, content] of segmentsOf(tx, others)) await save(collection, content, importanceVersion);
}

async function recordLeftOut(tx: Tx, rows: DocumentRow[], { reason, detail }: Refusal): Promise<void> {
  const batch = new UrlBatch(tx);
  for (const row of await batch.load(rows.flatMap(({ urlId }) => urlId ?? [])))
    if (row.state === "indexed") batch.edit(row, { reason, detail: `it is left out of search: ${detail}` });
  await batch.save();
}
