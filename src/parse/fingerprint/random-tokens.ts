// Random tokens such as request ids, and times to the second. Both differ on every request.
import { codeAt } from "../html/characters.ts";
import type { TextSignature } from "../readings.ts";

const LABELLED_TOKEN = /\b(?:request|req|session|trace|ray|nonce)(?:[ _-]?id)?[ :#=]{1,3}([\w-]{6,})/gi;
const BARE_TOKEN = /\b(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=\d*[a-f])[\da-f]{8,})\b|\b\d\d?:\d\d:\d\d\b/gi;
const MIN_BARE_TOKEN_LENGTH = "0:00:00".length;
const IN_BARE_TOKEN = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[\da-f:]/i.test(String.fromCharCode(code))),
);

/** Removes the tokens from a text, and says what kind it had. */
export function withoutTokens(text: string): { cleaned: string; token: TextSignature["token"] } {
  let token: TextSignature["token"] = null;
  const dropLabelled = (_: string, value: string) => {
    if (/\d/.test(value)) token = "labelled";
    return "";
  };
  const dropBare = () => {
    token ??= "bare";
    return "";
  };
  const rest = text.replace(LABELLED_TOKEN, dropLabelled);
  const cleaned = mayHoldBareToken(rest) ? rest.replace(BARE_TOKEN, dropBare) : rest;
  return { cleaned, token };
}

/**
 * A quick test for a run of hex digits or colons as long as a token. Checking each window from its far end skips most
 * of the characters that the regular expression would try.
 */
function mayHoldBareToken(text: string): boolean {
  const lastStart = text.length - MIN_BARE_TOKEN_LENGTH;
  for (let start = 0; start <= lastStart; ) {
    let at = start + MIN_BARE_TOKEN_LENGTH - 1;
    while (at >= start && IN_BARE_TOKEN[Math.min(codeAt(text, at), 127)] === 1) at--;
    if (at < start) return true;
    start = at + 1;
  }
  return false;
}
