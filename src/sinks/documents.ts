// What the destinations that keep a copy of each page have in common.
import { groupBy } from "../core/collections.ts";
import type { Page } from "../core/records.ts";
import type { Update } from "../core/sink-records.ts";
import type { Settle } from "./destination.ts";

export interface Write {
  id: string;
  url: string;
  /** Null removes it. */
  page: Page | null;
  settle(refusal?: string): void;
}

/** One write a page, which stands for all of its updates. So they can be made in any order. */
export function writesOf(updates: Update[], settle: Settle): Write[] {
  return [...groupBy(updates, ({ id }) => id)].map(([id, ofPage]) => {
    const last = ofPage.at(-1) as Update;
    return {
      id,
      url: last.url,
      page: "page" in last ? last.page : null,
      settle(refusal) {
        for (const update of ofPage) settle(update, refusal);
      },
    };
  });
}

/** Without `fetchedAt`, which moves with every visit and so would soon be wrong. */
export function documentOf(id: string, { fetchedAt, ...page }: Page): object {
  return { id, host: new URL(page.url).host, ...page };
}

/**
 * For a server that refuses a batch as a whole: halves it until the pages to blame stand alone. `send` returns the
 * refusal, or else has settled its writes.
 */
export async function sendOrSplit(writes: Write[], send: (writes: Write[]) => Promise<string | null>): Promise<void> {
  const refusal = writes.length === 0 ? null : await send(writes);
  if (refusal === null) return;
  if (writes.length === 1) return writes[0]?.settle(refusal);
  await sendOrSplit(writes.slice(0, writes.length >> 1), send);
  await sendOrSplit(writes.slice(writes.length >> 1), send);
}
