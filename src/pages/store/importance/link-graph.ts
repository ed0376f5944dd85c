import { VarintReader, VarintWriter } from "../../../core/varints.ts";
import type { Tx } from "../../../db/sql.ts";

const gaps = new VarintWriter();

/** Encodes distinct ids in order, as varint deltas. A site's ids are close together, so a link takes one or two bytes. */
export function encodeIds(ids: number[]): Uint8Array {
  let previous = 0;
  for (const id of new Float64Array(ids).sort()) {
    if (id > previous || gaps.length === 0) gaps.write(id - previous);
    previous = id;
  }
  return gaps.take();
}

export function decodeIds(bytes: Uint8Array): number[] {
  const reader = new VarintReader(bytes);
  const ids: number[] = [];
  let id = 0;
  while (!reader.isDone) {
    id += reader.read();
    ids.push(id);
  }
  return ids;
}

export async function linksFrom(tx: Tx, urlIds: number[]): Promise<Map<number, number[]>> {
  const rows = await tx.all<{ urlId: number; targets: Uint8Array }>`SELECT * FROM links WHERE url_id IN ${urlIds}`;
  return new Map(rows.map(({ urlId, targets }) => [urlId, decodeIds(targets)]));
}
