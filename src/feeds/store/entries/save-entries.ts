// Looks up a document's entries among the stored ones, and saves those that are new or edited.

import type { NewChange } from "../../../changes/index.ts";
import { required, type Tx } from "../../../db/sql.ts";
import { encodeIds } from "../../../pages/index.ts";
import type { EntryIdentity, EntryReading, FeedReading } from "../../../parse/feed/readings.ts";
import { reindexEntries } from "../../../search/index.ts";
import { backfillRule } from "../../policy/entries/backfill.ts";
import type { PollHistory } from "../../policy/entries/distinct-entries.ts";
import { matchEntries } from "../../policy/entries/match-entries.ts";
import {
  detectRequestTimeDates,
  isRequestTime,
  type RequestTimeEvidence,
} from "../../policy/entries/request-time-dates.ts";
import { entryChangeOf } from "../events.ts";
import { type FeedRow, isPinged, lastDocumentIds, unjudgedIds } from "../feed-row.ts";
import { unmarkCarried } from "../moves/carry-entries.ts";
import {
  contentOf,
  type EntryRow,
  fieldsOf,
  insertEntries,
  oldestFirst,
  REPLACE_CONTENT,
  sortAtOf,
} from "./entry-rows.ts";
import { type DocumentSource, deletedAmong, judgeMissingEntries, markRestored, markWithdrawn } from "./withdrawals.ts";

interface SavedEntries {
  changes: NewChange[];
  newDates: (number | null)[];
  /** The new value of the feed's `shown`. */
  shown: Uint8Array;
  /** The new value of the feed's `stamps`. */
  stamps: string | null;
  /** The new value of the feed's `unjudged`. */
  unjudged: Uint8Array | null;
  listed: number;
}

/** The stored entries that a document's entries or tombstones could match, and those that it is expected to list. */
export function findCandidateEntries(tx: Tx, feed: FeedRow, { entries, tombstones }: FeedReading): Promise<EntryRow[]> {
  const all = (field: keyof EntryIdentity) => entries.flatMap(({ identity }) => identity[field] ?? []);
  const guids = [...all("guid"), ...tombstones.map(({ guid }) => guid)];
  return tx.all`
    SELECT * FROM entries WHERE feed_id = ${feed.id} AND (id IN ${[...lastDocumentIds(feed), ...unjudgedIds(feed)]}
      OR guid IN ${guids} OR link IN ${all("link")} OR enclosure IN ${all("enclosure")} OR title IN ${all("title")})
    ORDER BY id`;
}

/** Stores what is new, edited or withdrawn in a polled document, and returns the changes to log. */
export async function saveEntries(
  tx: Tx,
  feed: FeedRow,
  reading: FeedReading,
  stored: EntryRow[],
  source: DocumentSource,
): Promise<SavedEntries> {
  const identities = reading.entries.map(({ identity }) => identity);
  const shownBefore = lastDocumentIds(feed);
  const stamps = detectRequestTimeDates(
    requestTimeEvidenceOf(feed),
    identities,
    stored.filter(({ id }) => shownBefore.has(id)),
    { now: tx.now, polledAt: feed.fetchedAt ?? tx.now, isPinged: isPinged(feed) },
  );
  const matches = matchEntries(identities, stored, historyOf(feed, stamps, tx.now));
  const fresh: EntryReading[] = [];
  const known: { entry: EntryReading; row: EntryRow; isEdited: boolean; isRekeyed: boolean }[] = [];
  for (const [index, match] of matches.entries()) {
    const entry = required(reading.entries[index]);
    if (match.kind === "new") fresh.push(entry);
    else if (match.kind !== "repeat")
      known.push({
        entry,
        row: match.row,
        isEdited: match.kind === "edited",
        isRekeyed: match.kind === "same" && match.rekey,
      });
  }

  const newestOwn = stored.reduce((at, row) => (row.carriedBy ? at : Math.max(at, sortAtOf(row))), 0) || Infinity;
  const unseen = await unmarkCarried(
    tx,
    known.map(({ row }) => row),
  );
  const revealed = known.filter(({ row }) => unseen.has(row.id));
  const added = await addEntries(tx, feed, fresh);
  // Save the content whenever any field differs. A renewed signature on a URL is not an edit, but the old
  // one will expire.
  const rewritten = known.filter(
    ({ entry, row, isEdited }) => isEdited || entry.record !== row.record || !row.hasContent,
  );
  const updated = known.filter(
    (it) =>
      rewritten.includes(it) || it.isRekeyed || it.row.leftAt !== null || it.row.blocked !== Number(it.entry.blocked),
  );
  await tx.update(
    "entries",
    "id",
    updated.map(({ entry, row }) => ({ id: row.id, ...fieldsOf(entry) })),
  );
  await tx.insert(
    "entry_contents",
    rewritten.map(({ entry, row }) => contentOf(entry, row)),
    REPLACE_CONTENT,
  );

  const shown = new Set([...added, ...known].map(({ row }) => row.id));
  const left = [...shownBefore].filter((id) => !shown.has(id));
  if (left.length > 0) await tx.run`UPDATE entries SET left_at = ${tx.now} WHERE id IN ${left}`;

  const edited = known.filter(({ isEdited }) => isEdited);
  // An edit reaches search through the change log. These do not.
  const unannounced = known.filter(
    ({ entry, row, isEdited }) => !isEdited && (!row.hasContent || row.blocked !== Number(entry.blocked)),
  );
  await reindexEntries(
    tx,
    unannounced.map(({ row }) => row.id),
  );
  const listed = matches.flatMap((match, index) =>
    match.kind === "repeat"
      ? []
      : {
          id: "row" in match ? match.row.id : null,
          date: identities[index]?.date ?? null,
          isNew: match.kind === "new",
        },
  );
  const { withdrawn, unjudged } = judgeMissingEntries(feed, reading, { source, stored, listed, now: tx.now });
  const isBackfill = backfillOf(tx, feed, { fresh, stored, withdrawn });
  return {
    changes: [
      ...added.map((it) => entryChangeOf("entry.added", feed, it, isBackfill(it.entry))),
      ...revealed.map((it) => entryChangeOf("entry.added", feed, it, (it.entry.identity.date ?? tx.now) <= newestOwn)),
      ...(await markRestored(
        tx,
        feed,
        known.map(({ row }) => row),
      )),
      ...edited.flatMap((it) => (unseen.has(it.row.id) ? [] : entryChangeOf("entry.changed", feed, it))),
      ...(await markWithdrawn(tx, feed, withdrawn)),
    ],
    newDates: fresh.map(({ identity }) => identity.date),
    shown: encodeIds([...shown]),
    stamps: stamps && JSON.stringify(stamps),
    unjudged,
    listed: shown.size,
  };
}

/**
 * Saves the new entries of a pushed document. A push may hold only part of the feed and may be older than our last
 * poll, so its edits are not trusted, and only a tombstone withdraws an entry. `hasEdits` says that a poll should
 * check them.
 */
export async function savePushedEntries(
  tx: Tx,
  feed: FeedRow,
  reading: FeedReading,
): Promise<Pick<SavedEntries, "changes" | "shown"> & { hasEdits: boolean }> {
  const stored = await findCandidateEntries(tx, feed, reading);
  const matches = matchEntries(
    reading.entries.map(({ identity }) => identity),
    stored,
    historyOf(feed, requestTimeEvidenceOf(feed), tx.now),
  );
  const unmatched = reading.entries.filter((_, index) => matches[index]?.kind === "new");
  // Only the whole feed can show whether a known guid was edited or reused, so leave those entries to a poll.
  const guids = new Set(stored.flatMap(({ guid }) => guid ?? []));
  const fresh = unmatched.filter(({ identity: { guid } }) => guid === null || !guids.has(guid));
  const added = await addEntries(tx, feed, fresh);
  const listed = new Set(matches.flatMap((match) => ("row" in match ? match.row : [])));
  const withdrawn = deletedAmong(
    stored.filter((row) => !listed.has(row) && !row.withdrawnAt),
    reading,
  );
  const isBackfill = backfillOf(tx, feed, { fresh, stored, withdrawn });
  const mayBeRestored = [...listed].some(({ withdrawnAt, carriedBy }) => withdrawnAt || carriedBy);
  return {
    changes: [
      ...added.map((it) => entryChangeOf("entry.added", feed, it, isBackfill(it.entry))),
      ...(await markWithdrawn(tx, feed, withdrawn)),
    ],
    shown: encodeIds([...lastDocumentIds(feed), ...added.map(({ row }) => row.id)]),
    hasEdits: mayBeRestored || fresh.length < unmatched.length || matches.some(({ kind }) => kind === "edited"),
  };
}

function backfillOf(
  { now }: Tx,
  { firstReadAt, fetchedAt, readFrom }: FeedRow,
  { fresh, stored, withdrawn }: { fresh: EntryReading[]; stored: EntryRow[]; withdrawn: EntryRow[] },
): (entry: EntryReading) => boolean {
  const isOld = backfillRule({
    firstReadAt,
    polledAt: fetchedAt ?? now,
    newDates: fresh.map(({ identity }) => identity.date),
    knownDates: stored.map(({ date }) => date),
    withdrawn: withdrawn.length,
  });
  // An address that a subscriber has just given may show more of the past, as the paid edition of a free show does.
  const newestKnown = stored.reduce((newest, row) => Math.max(newest, row.date === null ? 0 : sortAtOf(row)), 0);
  const isRevealed = (date: number | null) => readFrom === null && date !== null && date < newestKnown;
  return ({ isOver, identity: { date } }) => isOver || isOld(date) || isRevealed(date);
}

async function addEntries(tx: Tx, feed: FeedRow, entries: EntryReading[]) {
  const added = await insertEntries(tx, feed, oldestFirst(entries));
  await tx.insert(
    "entry_contents",
    added.map(({ entry, row }) => contentOf(entry, row)),
  );
  return added;
}

function requestTimeEvidenceOf({ stamps }: FeedRow): RequestTimeEvidence | null {
  return JSON.parse(stamps ?? "null");
}

function historyOf(feed: FeedRow, stamps: RequestTimeEvidence | null, now: number): PollHistory<EntryRow> {
  const shown = lastDocumentIds(feed);
  return {
    wasInLastDocument: ({ id }) => shown.has(id),
    isRequestTime: (date) => isRequestTime(stamps, date, now),
    polledAt: feed.fetchedAt ?? now,
  };
}
