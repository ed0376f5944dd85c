import type { ResponseHeaders } from "../net/network.ts";

const HTML_TYPES = ["text/html", "application/xhtml+xml"];
/** What servers say when they do not know. */
const UNKNOWN_TYPES = ["", "unknown/unknown", "application/unknown", "*/*"];

export function mediaTypeOf(headers: ResponseHeaders): string {
  const type = contentTypeOf(headers)?.split(/[;,]/)[0]?.trim().toLowerCase() ?? "";
  return type.includes("/") ? type : "";
}

/** Browsers go by the last, when a server sends several. */
export function contentTypeOf(headers: ResponseHeaders): string | undefined {
  return headers.all("content-type").at(-1);
}

export function mayBeHtml(headers: ResponseHeaders): boolean {
  const type = mediaTypeOf(headers);
  return HTML_TYPES.includes(type) || UNKNOWN_TYPES.includes(type);
}

/** Without a usable type, a browser takes a body that opens with a tag for HTML. */
export function isHtml(headers: ResponseHeaders, body: Uint8Array): boolean {
  if (HTML_TYPES.includes(mediaTypeOf(headers))) return true;
  const opening = Buffer.from(body.subarray(0, 1024)).toString("latin1").replaceAll("\0", "");
  return /^(\xEF\xBB\xBF|\xFF\xFE|\xFE\xFF)?\s*<(!|[a-z]|\?xml[\s\S]*<html)/i.test(opening);
}

export function mayBeSitemap(headers: ResponseHeaders): boolean {
  return !/^(audio|video|image|font)\//.test(mediaTypeOf(headers));
}
