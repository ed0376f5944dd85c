// Nothing is ever freed. Lists are emptied and used again, and the whole instance is given up once it has grown large.

/** Bytes are read eight at a time, and so up to this far past their end. */
export const MARGIN: usize = 16;
const CHUNK_BYTES: usize = 1 << 16;

let free: usize = 0;
let chunkEnd: usize = 0;
export let allocatedBytes: usize = 0;

/** Zeros. `heap.alloc` would add 16 bytes to each of these small objects, and does not promise zeros. */
export function allocate(bytes: usize): usize {
  const size = (bytes + 3) & ~3;
  allocatedBytes += size;
  if (size > CHUNK_BYTES / 8) return zeros(size);
  if (free + size > chunkEnd) {
    free = zeros(CHUNK_BYTES);
    chunkEnd = free + CHUNK_BYTES;
  }
  free += size;
  return free - size;
}

function zeros(bytes: usize): usize {
  const start = heap.alloc(bytes + MARGIN);
  memory.fill(start, 0, bytes + MARGIN);
  return start;
}

/** A list of bytes that grows. */
@unmanaged
export class Bytes {
  start: usize;
  length: usize;
  capacity: usize;

  static create(): Bytes {
    return changetype<Bytes>(allocate(offsetof<Bytes>()));
  }

  /** Adds this many bytes, and returns where they are. */
  @inline
  extend(count: usize): usize {
    if (this.length + count > this.capacity) this.grow(count);
    this.length += count;
    return this.start + this.length - count;
  }

  @inline
  push<T>(value: T): void {
    store<T>(this.extend(sizeof<T>()), value);
  }

  append(start: usize, count: usize): void {
    memory.copy(this.extend(count), start, count);
  }

  /** As src/core/varints.ts writes it. */
  @inline
  pushVarint(value: u64): void {
    let rest = value;
    for (; rest >= 128; rest >>= 7) this.push<u8>(u8(rest | 128));
    this.push<u8>(u8(rest));
  }

  private grow(count: usize): void {
    this.capacity = (max<usize>(2 * this.capacity, this.length + count) + 7) & ~7;
    const larger = allocate(this.capacity);
    memory.copy(larger, this.start, this.length);
    this.start = larger;
  }
}
