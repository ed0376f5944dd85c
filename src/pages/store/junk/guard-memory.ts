// Loads and saves what has been learnt about the junk among a queue's URLs.

import { LRUCache } from "lru-cache";
import type { Tx } from "../../../db/sql.ts";
import { Guards } from "../../policy/junk/guards.ts";

/**
 * Caches the guards last saved on each connection, since every transaction needs a busy queue's and they are slow to
 * parse. An entry is used only if the store still has the same text, and only once, because its user mutates it.
 */
const lastSaved = new WeakMap<object, LRUCache<number, { text: string; guards: Guards }>>();
const MAX_CACHED_QUEUES = 64;
/** The text that each was loaded from. A revisit seldom teaches the guards anything, and then nothing is written. */
const storedTexts = new WeakMap<Guards, string | undefined>();

export async function loadGuards(tx: Tx, queueId: number): Promise<Guards> {
  const row = await tx.get<{ memory: string }>`SELECT memory FROM guard_memories WHERE queue_id = ${queueId}`;
  const kept = lastSaved.get(tx.connection)?.get(queueId);
  lastSaved.get(tx.connection)?.delete(queueId);
  const guards = kept && kept.text === row?.memory ? kept.guards : new Guards(row && JSON.parse(row.memory));
  storedTexts.set(guards, row?.memory);
  return guards;
}

/** The caller must not teach the guards anything afterwards, since they are cached. */
export async function saveGuards(tx: Tx, guardsByQueue: Map<number, Guards>): Promise<void> {
  const kept = lastSaved.get(tx.connection) ?? new LRUCache({ max: MAX_CACHED_QUEUES });
  lastSaved.set(tx.connection, kept);
  const rows = [...guardsByQueue].flatMap(([queueId, guards]) => {
    const text = JSON.stringify(guards.save());
    kept.set(queueId, { text, guards });
    return text === storedTexts.get(guards) ? [] : { queueId, memory: text };
  });
  await tx.upsert("guard_memories", "queueId", rows);
}
