// One query's view of the index: the segments that its user may search, and a limit on how much of them it reads.

import { batchesOf } from "../../../core/collections.ts";
import { sum } from "../../../core/numbers.ts";
import { plainColumns, type Tx } from "../../../db/sql.ts";
import { type Block, blocksFor } from "../../policy/index/blocks.ts";
import type { KeyPattern } from "../../policy/index/keys.ts";
import { Lookup, patternsOf } from "../../policy/index/lookup.ts";
import { type Collection, REMOVED } from "../../policy/index/segment.ts";
import type { Phrase, SearchQuery } from "../../policy/query.ts";
import { Corpus, type OpenSegment, withOnlyFeeds } from "../../policy/ranking/corpus.ts";
import { rankedClauses } from "../../policy/ranking/function-words.ts";
import type { SearchScope } from "../../records.ts";
import { segmentsOf } from "../index/documents.ts";
import { isUpgrading, suggestedByOldIndex } from "../index/old-index.ts";
import { markRemoved, queuedRemovals } from "../index/removals.ts";
import { blockId, listSegments, openContent, openSegments, readBlocks, sizeOf } from "../index/segments.ts";

/** This many segments are read by one statement, between two checks of the limit. */
const SEGMENT_BATCH_SIZE = 24;
/** During an upgrade, a query indexes this many waiting documents for itself. */
const MAX_SUGGESTED = 200;
const ID = plainColumns`id`;

export class IndexReader {
  readonly tx: Tx;
  readonly corpus: Corpus;
  /** Whether documents are missing, because the index is being rebuilt. */
  readonly isPartial: boolean;
  /** Whether a limit has kept part of the index from being read. */
  hasMetLimit = false;
  readonly #maxBytesPerRead: number;
  readonly #unsaved: Map<number, Block>;

  private constructor(tx: Tx, corpus: Corpus, maxBytesPerRead: number, unsaved: Map<number, Block> | null) {
    this.tx = tx;
    this.corpus = corpus;
    this.isPartial = unsaved !== null;
    this.#maxBytesPerRead = maxBytesPerRead;
    this.#unsaved = unsaved ?? new Map();
  }

  /** Each part of the query gets an equal share of `maxBytes`, so that a costly one cannot starve the others. */
  static async open(tx: Tx, scope: SearchScope, query: SearchQuery, maxBytes: number): Promise<IndexReader> {
    const isInScope = ({ collection }: { collection: Collection }) =>
      collection !== (scope.inFeeds ? "pages" : "entries");
    const segments = await openSegments(tx, (await listSegments(tx)).filter(isInScope));
    const removals = await queuedRemovals(tx);
    for (const segment of segments) markRemoved(segment, removals);
    const unsaved = (await isUpgrading(tx)) ? new Map<number, Block>() : null;
    const hasEntries = unsaved !== null || segments.some(({ collection }) => collection !== "pages");
    const feedIds = new Set(hasEntries ? await visibleFeeds(tx, scope) : []);
    if (unsaved) segments.push(...(await suggestedSegments(tx, scope, query, feedIds, unsaved)).filter(isInScope));
    const visible = segments.map((segment) =>
      segment.collection === "pages" ? segment : withOnlyFeeds(segment, feedIds),
    );
    const parts = Math.max(query.clauses.length + query.excluded.length, 1);
    return new IndexReader(tx, new Corpus(visible), maxBytes / parts, unsaved);
  }

  /** A view of only the oldest segments, as many as hold this many of the documents that may be found. */
  oldest(documents: number): IndexReader {
    const segments: OpenSegment[] = [];
    for (let count = 0; count < documents && segments.length < this.corpus.segments.length; ) {
      const segment = this.corpus.at(segments.length);
      segments.push(segment);
      count += segment.levels.reduce((total, level) => total + Number(level !== REMOVED), 0);
    }
    return new IndexReader(this.tx, new Corpus(segments), this.#maxBytesPerRead, this.#unsaved);
  }

  /**
   * One for each segment. It is null for those that are not wanted, and for those that the limit leaves unread, which
   * are the oldest.
   */
  async lookUp(
    patterns: KeyPattern[],
    upTo: "postings" | "positions",
    isWanted: (segment: number) => unknown = () => true,
  ): Promise<(Lookup | null)[]> {
    const { segments } = this.corpus;
    const lookups = segments.map((): Lookup | null => null);
    let bytes = 0;
    for (const batch of batchesOf([...segments.keys()].filter(isWanted).reverse(), SEGMENT_BATCH_SIZE)) {
      if (bytes > this.#maxBytesPerRead) {
        this.hasMetLimit = true;
        break;
      }
      const numbers = batch.map((at) =>
        patterns.flatMap((pattern) => blocksFor(this.corpus.at(at).firstKeys, pattern)),
      );
      const blocks = await this.blocksOf(batch, numbers, upTo);
      for (const [index, at] of batch.entries()) lookups[at] = new Lookup(blocks[index] ?? [], patterns);
      bytes += sum(blocks.flat().map(sizeOf));
    }
    return lookups;
  }

  /** Like `lookUp`. A phrase such as "0 0 0 0" reads its word once but works through it often, which is limited too. */
  async lookUpPhrases(
    phrases: Phrase[],
    upTo: "postings" | "positions",
    isWanted?: (segment: number) => unknown,
  ): Promise<(Lookup | null)[]> {
    const patterns = phrases.flatMap((phrase) => patternsOf(phrase));
    const lookups = await this.lookUp(patterns, upTo, isWanted);
    let bytes = 0;
    for (const [at, lookup] of [...lookups.entries()].reverse()) {
      const repeated = sum(phrases.map((phrase) => lookup?.repeatedBytes(phrase) ?? 0));
      if (bytes + repeated <= this.#maxBytesPerRead) {
        bytes += repeated;
      } else {
        lookups[at] = null;
        this.hasMetLimit = true;
      }
    }
    return lookups;
  }

  /** `numbers` has a list of blocks for each of the segments, and so has the result. */
  async blocksOf(segments: number[], numbers: number[][], upTo: keyof Block): Promise<Block[][]> {
    const ids = segments.map((at, index) =>
      [...new Set(numbers[index])].map((block) => blockId(this.corpus.at(at).id, block)),
    );
    const saved = await readBlocks(
      this.tx,
      ids.flat().filter((id) => !this.#unsaved.has(id)),
      upTo,
    );
    return ids.map((ofSegment) => ofSegment.map((id) => (saved.get(id) ?? this.#unsaved.get(id)) as Block));
  }
}

async function visibleFeeds(tx: Tx, { inFeeds, subscriber }: SearchScope): Promise<number[]> {
  const feeds = await (!inFeeds
    ? tx.all<{ id: number }>`SELECT ${ID} FROM feeds WHERE visibility = 'listed' AND is_podcast = 1 AND has_block = 0`
    : subscriber === null
      ? tx.all<{ id: number }>`SELECT ${ID} FROM feeds WHERE visibility = 'listed'`
      : tx.all<{ id: number }>`SELECT feed_id AS id FROM subscriptions WHERE subscriber = ${subscriber}`);
  return feeds.map(({ id }) => id);
}

/** Indexes in memory the waiting documents that the old index suggests. Their blocks are put in `blocks`. */
async function suggestedSegments(
  tx: Tx,
  { inFeeds }: SearchScope,
  { clauses, sites }: SearchQuery,
  feedIds: Set<number>,
  blocks: Map<number, Block>,
): Promise<OpenSegment[]> {
  const topics = rankedClauses(clauses, []).flatMap(({ clause, isTopic }) => (isTopic ? clause : []));
  const suggested = topics.length === 0 ? [] : await suggestedByOldIndex(tx, topics, inFeeds);
  const rows = suggested.filter(({ url, feedId }) =>
    url === null ? feedIds.has(feedId ?? 0) : sites.length === 0 || sites.some(({ host }) => url.includes(host)),
  );
  const segments: OpenSegment[] = [];
  for await (const [collection, content] of segmentsOf(tx, rows.slice(0, MAX_SUGGESTED))) {
    const id = -1 - segments.length;
    segments.push(openContent(id, collection, content));
    for (const [number, block] of content.blocks.entries()) blocks.set(blockId(id, number), block);
  }
  return segments;
}
