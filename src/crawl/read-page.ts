import type { Reading, ReadRequest } from "../parse/read.ts";
import type { Visitor } from "./visitor.ts";

export interface Document {
  url: string;
  bytes: Uint8Array;
  contentType: string | undefined;
}

/** Pages, probes and renderings are all read here, since they are compared with each other. */
export function readPage(
  { context }: Visitor,
  { url, bytes, contentType }: Document,
): Promise<Reading<ReadRequest & { as: "page" }>> {
  return context.readers.read({ as: "page", bytes, url, contentType, agent: context.agent.token });
}
