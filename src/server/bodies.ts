import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { RequestContext } from "./context.ts";
import { Problem } from "./problems.ts";

export const BODY_BYTES = { usual: 256 * 1024, list: 4 * 1024 * 1024, document: 32 * 1024 * 1024 };

export function limitBody(maxSize = BODY_BYTES.usual): MiddlewareHandler {
  return bodyLimit({
    maxSize,
    onError() {
      throw new Problem(413, `The body is larger than ${maxSize} bytes.`, {}, { connection: "close" });
    },
  });
}

/** An empty body is an empty object. */
export async function readJson(c: RequestContext): Promise<unknown> {
  const text = (await c.req.text()).replace(/^\uFEFF/, "");
  try {
    return text.trim() === "" ? {} : JSON.parse(text);
  } catch {
    throw new Problem(400, "The body is not JSON.");
  }
}
