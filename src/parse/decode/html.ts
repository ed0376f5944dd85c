// Decodes pages by the HTML Standard, section 13.2.3 ("Determining the character encoding").
import { isAscii, isUtf8 } from "node:buffer";
import { lazyRequire } from "../../core/package.ts";
import { charsetOf, codecs, encodingName, encodingOfBom, latin1, sniffUnicode } from "./encodings.ts";
import { DEFAULT_ENCODING, guessEncoding } from "./guess.ts";

// The package ships no types.
const prescanner =
  lazyRequire<(bytes: Uint8Array, options: { defaultEncoding: null }) => string | null>("html-encoding-sniffer");

/** How far the HTML Standard's prescan looks. */
const PRESCAN_BYTES = 1024;
/** Most late declarations are within the first of these, which is far cheaper to search. */
const LATE_META_BYTES = [16 * 1024, 256 * 1024];

const XML_DECLARATION = /^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"']+)["']/;
const COMMENT_SCRIPT_OR_META = /<!--.*?(?:-->|$)|<script\b.*?(?:<\/script|$)|(<meta[\s/][^<>]*>)/gis;
/** Text, comments, and tags with no stray quotes. Where a run of them ends, the prescan is between tags. */
const PLAIN_MARKUP = /^(?:[^<]*<(?:!--[^<>]*-->|(?!!--)(?:[^<>"'=]|\b="[^<>"]*"|\b='[^<>']*')*>))*/;
/** The two usual ways to declare the usual encoding. */
const DECLARES_UTF8 = /^<meta (?:charset="|http-equiv="content-type" content="text\/html; ?charset=)utf-8" ?\/?>/i;
const LESS_THAN = 0x3c;
const SPACE = 0x20;

/** A page as valid UTF-8 with no byte order mark. `encoding` is the WHATWG name of the encoding that it was in. */
export function toUtf8(bytes: Uint8Array, contentType = ""): { utf8: Buffer; encoding: string } {
  const encoding = detectEncoding(bytes, contentType);
  const isAlreadyUtf8 =
    encoding === "UTF-8" ? isUtf8(bytes) && !encodingOfBom(bytes) : encoding === DEFAULT_ENCODING && isAscii(bytes);
  const utf8 = isAlreadyUtf8
    ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
    : Buffer.from(codecs().legacyHookDecode(bytes, encoding.toLowerCase()));
  return { utf8, encoding };
}

/** Decodes a text/plain or Markdown page by the same steps, except that a `<meta charset>` in it is only text. */
export function decodePlainPage(bytes: Uint8Array, contentType: string): string {
  const withoutTags = () => bytes.map((byte) => (byte === LESS_THAN ? SPACE : byte));
  const encoding = sniffUnicode(bytes) ?? detectEncoding(withoutTags(), contentType);
  return codecs().legacyHookDecode(bytes, encoding.toLowerCase());
}

/** Trusts the byte order mark, then the header, then what the page declares, then a guess. */
export function detectEncoding(bytes: Uint8Array, contentType = ""): string {
  const certain = encodingName(encodingOfBom(bytes)) ?? encodingName(charsetOf(contentType));
  if (certain) return certain;
  if (isXhtml(contentType)) return xmlDeclaration(bytes) ?? prescan(bytes) ?? "UTF-8";
  return prescan(bytes) ?? lateMeta(bytes) ?? xmlDeclaration(bytes) ?? guessEncoding(bytes);
}

export function isXhtml(contentType: string): boolean {
  return /^\s*application\/xhtml\+xml/i.test(contentType);
}

/** The sniffer goes byte by byte, so it is spared the markup before the first mention of a charset. */
function prescan(bytes: Uint8Array): string | null {
  const top = latin1(bytes, PRESCAN_BYTES);
  const mention = top.search(/charset/i);
  if (mention < 0) return null;
  const skipped = PLAIN_MARKUP.exec(top.slice(0, mention))?.[0].length ?? 0;
  // It starts at a "<", or it could take other bytes for a byte order mark.
  const start = top.indexOf("<", skipped);
  if (start < 0) return null;
  if (DECLARES_UTF8.test(top.slice(start))) return "UTF-8";
  try {
    return prescanner()(bytes.subarray(start, PRESCAN_BYTES), { defaultEncoding: null });
  } catch {
    // The sniffer throws on a content attribute that stops at "charset=".
    return null;
  }
}

/** A browser that meets a `<meta charset>` after the prescan reads the page again in that encoding. */
function lateMeta(bytes: Uint8Array): string | null {
  let searched = PRESCAN_BYTES;
  for (const limit of LATE_META_BYTES) {
    if (bytes.length <= searched) break;
    for (const { 1: meta, index } of latin1(bytes, limit).matchAll(COMMENT_SCRIPT_OR_META)) {
      if (!meta || index + meta.length <= searched || !/charset/i.test(meta)) continue;
      const encoding = prescan(bytes.subarray(index, index + meta.length));
      if (encoding) return encoding;
    }
    searched = limit;
  }
  return null;
}

function xmlDeclaration(bytes: Uint8Array): string | null {
  const encoding = encodingName(XML_DECLARATION.exec(latin1(bytes, PRESCAN_BYTES))?.[1]);
  // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
  return encoding?.startsWith("UTF-16") ? "UTF-8" : encoding;
}
