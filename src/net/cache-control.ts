import type { ResponseHeaders } from "./types.ts";

/** How long the server expects this response to stay current. Null if it does not say, or says not at all. */
export function maxAgeMs(headers: ResponseHeaders): number | null {
  const directives = headers.all("cache-control").join(",");
  if (directives === "" || /\bno-(cache|store)\b/i.test(directives)) return null;
  const seconds = Number(
    /\bs-maxage="?(\d{1,10})/i.exec(directives)?.[1] ?? /\bmax-age="?(\d{1,10})/i.exec(directives)?.[1],
  );
  return seconds > 0 ? seconds * 1000 : null;
}
