import { AssertionError } from "node:assert";

/**
 * Gives one input to a target. A target has `samples`, a `read` that calls the product, a `check` of what must hold of
 * any result, and the `refusals` that its documentation allows, as reasons or error codes.
 */
export async function trial({ read, check, refusals = [] }, bytes) {
  const before = process.cpuUsage();
  let cpuMs = null;
  try {
    const result = await read(bytes);
    cpuMs = cpuMsSince(before);
    await check(result, bytes);
    return { cpuMs, fault: null };
  } catch (error) {
    const isRefusal = cpuMs === null && refusals.includes(refusalIn(error));
    return { cpuMs: cpuMs ?? cpuMsSince(before), fault: isRefusal ? null : describe(error), isRefusal };
  }
}

export function refusalIn(error) {
  return error.reason ?? (error.name === "FreshetError" ? error.code : undefined);
}

export function cpuMsSince(before) {
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** `kind` is the same for all inputs that fail in one place. */
function describe(error) {
  const place = /(?:build|fuzz\/targets)\/(?!checks)[\w/-]+\.js:\d+/.exec(error.stack)?.[0] ?? "a library";
  const kind = `${error instanceof AssertionError ? "broken invariant" : `undocumented ${error.name}`} at ${place}`;
  return { kind, detail: JSON.stringify(error.message.slice(0, 300)) };
}
