const MAX_BYTES_PER_UNIT = 3;
const scratch = Buffer.allocUnsafeSlow(1024 * 1024);

/**
 * Encodes the parts as UTF-8 into a shared buffer, so the result is valid only until the next call. This is faster than
 * `Buffer.from`, which spends longer measuring a string than encoding it.
 */
export function borrowUtf8(...parts: string[]): Uint8Array {
  const maxBytes = parts.reduce((sum, part) => sum + part.length * MAX_BYTES_PER_UNIT, 0);
  const bytes = maxBytes <= scratch.length ? scratch : Buffer.allocUnsafeSlow(maxBytes);
  let length = 0;
  for (const part of parts) length += bytes.write(part, length);
  return bytes.subarray(0, length);
}
