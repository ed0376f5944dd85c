import { createHmac, timingSafeEqual } from "node:crypto";

/** The value of `X-Hub-Signature`: WebSub section 7.1. */
export function sign(method: string, secret: string, body: Uint8Array): string {
  return `${method}=${createHmac(method, secret).update(body).digest("hex")}`;
}

export function isSignedWith(secret: string, body: Uint8Array, signature: string | undefined): boolean {
  const given = signature?.trim().toLowerCase() ?? "";
  const method = /^(sha(?:1|256|384|512))=[\da-f]+$/.exec(given)?.[1];
  if (method === undefined) return false;
  const expected = sign(method, secret, body);
  return given.length === expected.length && timingSafeEqual(Buffer.from(given), Buffer.from(expected));
}
