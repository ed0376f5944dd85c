// What must hold of the results of several parsers.
import assert from "node:assert/strict";
import { normalizeUrl } from "../../build/core/url.js";

export const URL_OF_INPUT = "https://example.com/docs/page";

/** PostgreSQL stores neither U+0000 nor half a surrogate pair, and JSON has no NaN. */
export function assertStorable(value, path = "result") {
  if (typeof value === "string") assert(value.isWellFormed() && !value.includes("\0"), `${path} is not text`);
  else if (typeof value === "number") assert(Number.isFinite(value), `${path} is ${value}`);
  else if (typeof value === "object") {
    for (const [key, inner] of Object.entries(value ?? {})) assertStorable(inner, `${path}.${key}`);
  } else assert(typeof value !== "function", `${path} is a function`);
}

export function assertPrintable(...texts) {
  for (const text of texts) assert.equal(/[^\P{Cc}\t\n]/u.exec(text ?? "")?.[0], undefined);
}

export function assertNormal(urls) {
  for (const url of urls) if (url !== null) assert.equal(normalizeUrl(url), url);
}

export function assertInstants(...dates) {
  for (const date of dates) if (date !== null) assert.match(date, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
}

export function assertDistinct(values) {
  assert.equal(new Set(values).size, values.length, "a value is repeated");
}
