// Whole numbers in as few bytes as they need: seven bits a byte, low bits first, and the top bit set on all but the last.

/** A loop copies this many in the time that it takes to make a view of them. */
const MAX_LOOPED_BYTES = 64;

export class VarintWriter {
  length = 0;
  #bytes = new Uint8Array(1024);

  write(value: number): void {
    this.#reserve(8);
    const bytes = this.#bytes;
    let rest = value;
    // Division and not a shift, since a value may need more than 32 bits.
    for (; rest >= 128; rest = Math.floor(rest / 128)) bytes[this.length++] = (rest & 127) | 128;
    bytes[this.length++] = rest;
  }

  /** Adds the bytes from `start` up to `end`. */
  append(bytes: Uint8Array, start = 0, end = bytes.length): void {
    const stop = Math.min(end, bytes.length);
    this.#reserve(stop - start);
    const own = this.#bytes;
    if (stop - start > MAX_LOOPED_BYTES) {
      own.set(bytes.subarray(start, stop), this.length);
      this.length += stop - start;
    } else {
      for (let at = start; at < stop; at++) own[this.length++] = bytes[at] as number;
    }
  }

  /** Returns a copy of the first `length` bytes, and removes them. */
  take(length = this.length): Uint8Array {
    const taken = this.#bytes.slice(0, length);
    this.#bytes.copyWithin(0, length, this.length);
    this.length -= length;
    return taken;
  }

  #reserve(count: number): void {
    if (this.length + count <= this.#bytes.length) return;
    const larger = new Uint8Array(2 * (this.length + count));
    larger.set(this.#bytes);
    this.#bytes = larger;
  }
}

/** Past the end it reads zeros, so that damaged bytes cannot make it loop for ever. */
export class VarintReader {
  offset = 0;
  readonly bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  get isDone(): boolean {
    return this.offset >= this.bytes.length;
  }

  read(): number {
    const first = this.bytes[this.offset++] ?? 0;
    // The rest is apart, so that this much is compiled into its callers' loops, with no need for floating point.
    return first < 128 ? first : this.#readRest(first);
  }

  skip(count: number): void {
    const { bytes } = this;
    let { offset } = this;
    for (let left = count; left > 0 && offset < bytes.length; offset++) left -= 1 - ((bytes[offset] as number) >> 7);
    this.offset = offset;
  }

  #readRest(first: number): number {
    let value = first & 127;
    for (let byte = first, scale = 128; byte >= 128; scale *= 128) {
      byte = this.bytes[this.offset++] ?? 0;
      value += (byte & 127) * scale;
    }
    return value;
  }
}
