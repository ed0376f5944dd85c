// Indexes changed pages in memory, a few at a time, so that the store's thread can settle results in between. One short
// write then saves them all as a large segment, which seldom needs merging.
//
// A draft is only a head start. It is used only if the log still has the same changes after search's cursor, so it does
// no harm if it is lost, or if another worker gets there first. A page that changes after it was drafted has a later
// change in the log, which replaces it. Entries are never drafted, since they can be erased with no change logged.

import { subjectOf } from "../../../changes/index.ts";
import { SECOND } from "../../../core/duration.ts";
import { readCounter } from "../../../db/counters.ts";
import type { Tx } from "../../../db/sql.ts";
import type { SegmentContent } from "../../policy/index/segment.ts";
import { SegmentBuilder } from "../../policy/index/segment-builder.ts";
import { addPages, pageSources } from "./documents.ts";
import { acquireInverter, releaseInverter } from "./inverters.ts";
import { LinkTargets } from "./link-targets.ts";

export interface LoggedChange {
  cursor: number;
  type: string;
  subjectId: number;
}

interface NextChange extends LoggedChange {
  /** Of the page's packed content. */
  bytes: number | null;
  logEnd: number;
}

/** `behind` if more changes wait to be drafted, and `due` if the draft is full or old, and so should be saved. */
export type DraftState = "behind" | "current" | "due";

/** One step takes some tens of milliseconds. */
const STEP = { changes: 100, packedBytes: 400_000 };
const MAX_CHANGES = 2000;
/** The write that saves a draft indexes its entries. */
const MAX_ENTRIES = 250;
const MAX_AGE_MS = 5 * SECOND;

/** By store. Whoever works on a draft takes it out, so an error or a second caller never sees it half changed. */
const drafts = new WeakMap<object, Draft>();

export class Draft {
  /** Search's cursor when the draft was begun. */
  readonly after: number;
  readonly importanceVersion: number;
  readonly changes: LoggedChange[] = [];
  /** The log's last cursor when pages were last read. They may show any change up to it, drafted or not. */
  logEnd: number;
  readonly #dueAt: number;
  readonly #builder = new SegmentBuilder(acquireInverter("pages"));
  readonly #targets = new LinkTargets();
  /** By URL id, the `logEnd` at which each page was read. */
  readonly #readAt = new Map<number, number>();
  #entries = 0;
  #isFull = false;

  constructor(after: number, importanceVersion: number, now: number) {
    this.after = this.logEnd = after;
    this.importanceVersion = importanceVersion;
    this.#dueAt = now + MAX_AGE_MS;
  }

  /** The cursor of its last change. */
  get #through(): number {
    return this.changes.at(-1)?.cursor ?? this.after;
  }

  async extend(tx: Tx): Promise<DraftState> {
    if (this.#isFull) return "due";
    const changes = await tx.all<NextChange>`
      SELECT h.cursor, h.type, h.subject_id, (SELECT max(cursor) FROM changes) AS log_end,
        (SELECT length(c.packed) FROM contents c WHERE c.url_id = h.subject_id) AS bytes
      FROM changes h WHERE h.cursor > ${this.#through} ORDER BY h.cursor LIMIT ${STEP.changes}`;
    const through = changes.at(-1)?.cursor;
    this.logEnd = changes[0]?.logEnd ?? this.logEnd;
    const sources = await pageSources(tx, this.#take(changes));
    await addPages(tx, sources, this.#builder, this.#targets);
    const [leftOver] = sources;
    if (leftOver)
      this.changes.length = this.changes.findIndex(
        (change) => isAboutPage(change) && change.subjectId === leftOver.urlId,
      );
    this.#isFull ||= this.#builder.room <= 0;
    if (this.#isFull) return "due";
    if (through !== undefined && (through !== this.#through || changes.length === STEP.changes)) return "behind";
    return tx.now >= this.#dueAt ? "due" : "current";
  }

  /** Its documents have no serials yet. */
  finish(): SegmentContent {
    const content = this.#builder.finish();
    releaseInverter("pages", this.#builder.inverter);
    return content;
  }

  /** Takes the first changes, as many as one step allows. Returns the ids of their pages. */
  #take(changes: NextChange[]): number[] {
    const urlIds: number[] = [];
    let bytes = 0;
    for (const change of changes) {
      const readAt = isAboutPage(change) ? this.#readAt.get(change.subjectId) : undefined;
      // A segment cannot have a page twice, so a newer version must wait for the next.
      const isNewer = readAt !== undefined && change.cursor > readAt;
      this.#isFull = isNewer || this.changes.length === MAX_CHANGES || this.#entries === MAX_ENTRIES;
      if (this.#isFull || bytes > STEP.packedBytes) break;
      this.changes.push(change);
      if (subjectOf(change) === "entry") this.#entries++;
      if (!isAboutPage(change) || readAt !== undefined) continue;
      this.#readAt.set(change.subjectId, this.logEnd);
      urlIds.push(change.subjectId);
      bytes += change.bytes ?? 0;
    }
    return urlIds;
  }
}

const isAboutPage = (change: LoggedChange) => subjectOf(change) === "page";

/** Drafts the next few changes. It writes nothing. */
export async function draftSearch(tx: Tx): Promise<DraftState> {
  const cursor = await readCounter(tx, "last_searchable_change");
  const draft = (await takeDraft(tx, cursor)) ?? new Draft(cursor, await readCounter(tx, "importance_version"), tx.now);
  const state = await draft.extend(tx);
  drafts.set(tx.connection, draft);
  return state;
}

/** The draft that starts at search's cursor, if there is one and no restore has undone a change that it has seen. */
export async function takeDraft(tx: Tx, cursor: number): Promise<Draft | null> {
  const draft = drafts.get(tx.connection);
  drafts.delete(tx.connection);
  if (draft?.after !== cursor) return null;
  return (await tx.get`SELECT 1 FROM changes WHERE cursor = ${draft.logEnd}`) ? draft : null;
}
