const MOST_BYTES_A_UNIT = 3;
const scratch = Buffer.allocUnsafeSlow(1024 * 1024);

/**
 * The parts, one after another, in UTF-8. The bytes are good only until the next call. `Buffer.from` measures a
 * string before it encodes it, which takes longer than the encoding.
 */
export function borrowUtf8(...parts: string[]): Uint8Array {
  const mostBytes = parts.reduce((sum, part) => sum + part.length * MOST_BYTES_A_UNIT, 0);
  const bytes = mostBytes <= scratch.length ? scratch : Buffer.allocUnsafeSlow(mostBytes);
  let length = 0;
  for (const part of parts) length += bytes.write(part, length);
  return bytes.subarray(0, length);
}
