import { NetError } from "../failure.ts";

/** A server may claim any length. It is believed up to `bytes`, or `factor` times what has arrived. */
const MAX_RESERVED = { bytes: 64 * 1024, factor: 16 };
const EMPTY = Buffer.alloc(0);

/**
 * Collects bytes up to a limit. It copies them, since a list of one-byte chunks would take a hundred times the memory.
 */
export class BodyBuffer {
  /** Whether bytes past the limit were dropped. */
  overflowed = false;
  readonly #maxBytes: number;
  readonly #expectedBytes: number;
  #bytes = EMPTY;
  #length = 0;

  constructor(maxBytes: number, expectedBytes: number | null = null) {
    this.#maxBytes = maxBytes;
    this.#expectedBytes = expectedBytes ?? 0;
  }

  get room(): number {
    return this.#maxBytes - this.#length;
  }

  append(chunk: Buffer): void {
    if (chunk.length > this.room) this.overflowed = true;
    const needed = Math.min(this.#length + chunk.length, this.#maxBytes);
    if (needed > this.#bytes.length) this.#resize(Math.min(this.#capacityFor(needed), this.#maxBytes));
    this.#length += chunk.copy(this.#bytes, this.#length);
  }

  /** The content, in an ArrayBuffer that holds nothing else. */
  take(): Buffer {
    if (this.#bytes === EMPTY || this.#length < this.#bytes.length) this.#resize(this.#length);
    return this.#bytes;
  }

  /** The expected length is best, since `take` then needs no copy. */
  #capacityFor(needed: number): number {
    if (needed > this.#expectedBytes) return Math.max(needed, this.#bytes.length * 2);
    return Math.min(this.#expectedBytes, Math.max(MAX_RESERVED.bytes, needed * MAX_RESERVED.factor));
  }

  #resize(capacity: number): void {
    const resized = Buffer.allocUnsafeSlow(capacity);
    this.#bytes.copy(resized, 0, 0, this.#length);
    this.#bytes = resized;
  }
}

export function tooLarge(maxBytes: number): NetError {
  return new NetError("too-large", `the body is larger than ${maxBytes} bytes`);
}
