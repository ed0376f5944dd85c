import { endianness } from "node:os";

const IS_BIG_ENDIAN = endianness() === "BE";
const scratch = Buffer.allocUnsafeSlow(512 * 1024);

/**
 * Copies a text's UTF-16 code units into a shared array, so the result is valid only until the next call. A loop over
 * the copy is twice as fast as `charCodeAt`, which works out how the string is stored for each character.
 */
export function borrowCodeUnits(text: string): Uint16Array {
  const bytes = 2 * text.length <= scratch.length ? scratch : Buffer.allocUnsafeSlow(2 * text.length);
  const length = bytes.write(text, "utf16le");
  if (IS_BIG_ENDIAN) bytes.subarray(0, length).swap16();
  return new Uint16Array(bytes.buffer, 0, text.length);
}
