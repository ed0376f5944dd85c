import type { Page } from "../core/records.ts";
import { chunksOf } from "../parse/chunks.ts";

export function withChunks(page: Page): Page {
  return { ...page, chunks: chunksOf(page) };
}
