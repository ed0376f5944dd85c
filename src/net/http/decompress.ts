import type { Transform } from "node:stream";
import zlib from "node:zlib";
import { codeOf, NetError } from "../failure.ts";
import type { FetchRequest, ResponseHeaders } from "../types.ts";
import { BodyBuffer, tooLarge } from "./body-buffer.ts";
import {
  contentCodingsOf,
  isChunkedTwice,
  isDeclaredText,
  isPlainDespite,
  outerCodingOf,
  transferCodingsOf,
  unknownCoding,
} from "./codings.ts";

export const ACCEPT_ENCODING = "gzip, deflate, br";

const MAX_LAYERS = 4;
const MAX_GZIP_MEMBERS = 1024;
/** Up to this much output, decoding synchronously is cheaper than using the thread pool. */
const INLINE_BYTES = 256 * 1024;

type Decoder = (input: Buffer, output: BodyBuffer) => Promise<unknown>;

const DECODERS = new Map<string, Decoder>([
  ["gzip", gunzip],
  ["x-gzip", gunzip],
  ["deflate", (input, output) => run(DEFLATE, hasZlibHeader(input) ? input.subarray(2) : input, output)],
  ["br", (input, output) => run(BROTLI, input, output)],
]);

/** Whether the body is in a coding that marks its own end, so that a decoder can tell if any is missing. */
export function isCompressed(headers: ResponseHeaders): boolean {
  return DECODERS.has(outerCodingOf(headers) ?? "");
}

/**
 * Undoes the transfer codings and then the content codings, or throws. `isPartial` says that `body` is only the start.
 */
export async function decompress(
  body: Buffer,
  isPartial: boolean,
  headers: ResponseHeaders,
  { maxBodyBytes, keepStart }: Pick<FetchRequest, "maxBodyBytes" | "keepStart">,
): Promise<Buffer> {
  const ofTransfer = transferCodingsOf(headers);
  const codings = [...contentCodingsOf(headers), ...ofTransfer];
  if (isChunkedTwice(headers, body)) throw new NetError("bad-response", "the body is chunked twice over");
  let bytes = body;
  let partial = isPartial;
  for (let layers = 0; bytes.length > 0; layers++) {
    // A cache may compress a page again, or drop its Content-Encoding. No text starts with gzip's magic bytes.
    const coding = codings.pop() ?? (hasGzipHeader(bytes) && isDeclaredText(headers) ? "gzip" : null);
    if (coding === null) break;
    if (layers === MAX_LAYERS) throw new NetError("bad-response", "the body is compressed too many times over");
    const decode = DECODERS.get(coding);
    if (!decode) {
      if (ofTransfer.includes(coding) || !isPlainDespite(coding, bytes)) throw unknownCoding(coding);
      continue;
    }
    const output = new BodyBuffer(maxBodyBytes);
    try {
      await decode(bytes, output);
    } catch (error) {
      const problem = asNetError(error);
      if (!partial || problem.reason !== "truncated") throw problem;
    }
    if (output.overflowed && !keepStart) throw tooLarge(maxBodyBytes);
    partial ||= output.overflowed;
    bytes = output.take();
  }
  return bytes;
}

/**
 * Parses the gzip wrapper (RFC 1952) by hand, because zlib refuses a missing trailer or bytes after it, and
 * browsers do not.
 */
async function gunzip(input: Buffer, output: BodyBuffer): Promise<void> {
  if (!hasGzipHeader(input)) throw new NetError("bad-response", "the body is labelled gzip but is not");
  // The last four bytes normally give the plain length. Most large pages are small when compressed, and would otherwise
  // be decoded twice.
  const isLarge = input.length > 4 && input.readUInt32LE(input.length - 4) > INLINE_BYTES;
  let rest = input;
  for (let members = 0; hasGzipHeader(rest) && !output.overflowed; members++) {
    if (members === MAX_GZIP_MEMBERS) throw new NetError("bad-response", "the gzip body has too many parts");
    const stream = rest.subarray(gzipHeaderLength(rest));
    if (stream.length === 0) throw truncatedError();
    const trailerBytes = 8;
    rest = stream.subarray((await (isLarge ? runStream : run)(DEFLATE, stream, output)) + trailerBytes);
  }
}

function hasGzipHeader(bytes: Buffer): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

function gzipHeaderLength(bytes: Buffer): number {
  const flags = bytes[3] ?? 0;
  const afterText = (start: number) => bytes.indexOf(0, start) + 1 || bytes.length;
  let length = 10;
  if (flags & 4) length += 2 + (bytes[10] ?? 0) + 256 * (bytes[11] ?? 0); // extra field
  if (flags & 8) length = afterText(length); // file name
  if (flags & 16) length = afterText(length); // comment
  return flags & 2 ? length + 2 : length; // header checksum
}

/** RFC 1950 section 2.2. Many servers send "deflate" without this wrapper. */
function hasZlibHeader(bytes: Buffer): boolean {
  return bytes.length > 2 && (bytes.readUInt8(0) & 0x8f) === 8 && bytes.readUInt16BE(0) % 31 === 0;
}

interface Codec {
  inline(input: Buffer, options: { maxOutputLength: number; info: true }): unknown;
  stream(options: { chunkSize: number }): Transform & zlib.Zlib;
}

const DEFLATE: Codec = { inline: zlib.inflateRawSync, stream: zlib.createInflateRaw };
const BROTLI: Codec = { inline: zlib.brotliDecompressSync, stream: zlib.createBrotliDecompress };

/** Decodes one stream, stopping as soon as `output` overflows. Returns how many bytes of input it took. */
async function run(codec: Codec, input: Buffer, output: BodyBuffer): Promise<number> {
  if (input.length <= INLINE_BYTES / 4) {
    try {
      const result = codec.inline(input, { maxOutputLength: INLINE_BYTES, info: true });
      const { buffer, engine } = result as { buffer: Buffer; engine: zlib.Zlib };
      output.append(buffer);
      return engine.bytesWritten;
    } catch {
      // Too large or damaged. The streaming decoder tells which, and still yields the start of a truncated body.
    }
  }
  return runStream(codec, input, output);
}

function runStream(codec: Codec, input: Buffer, output: BodyBuffer): Promise<number> {
  return new Promise((resolve, reject) => {
    const stream = codec.stream({ chunkSize: 64 * 1024 });
    const finish = () => {
      resolve(stream.bytesWritten);
      stream.destroy();
    };
    stream.on("data", (chunk: Buffer) => {
      output.append(chunk);
      if (output.overflowed) finish();
    });
    stream.on("end", finish).on("error", reject).end(input);
  });
}

function asNetError(error: unknown): NetError {
  if (error instanceof NetError) return error;
  return codeOf(error) === "Z_BUF_ERROR"
    ? truncatedError()
    : new NetError("bad-response", "the compressed body is corrupt");
}

function truncatedError(): NetError {
  return new NetError("truncated", "the compressed body ends midway");
}
