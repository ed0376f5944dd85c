// Nothing here allocates. Each job lays out all the memory that it may need, over that of the job before.

/** Searches and copies go in steps of 16 bytes, and so may pass the end of their range by about this much. */
export const MARGIN: usize = 64;

let free: usize = 0;

export function startLayout(): void {
  free = __heap_base;
}

/** Room for this many bytes and a margin. It costs nothing until it is written to. */
export function reserve(bytes: usize): usize {
  const start = (free + 15) & ~15;
  free = start + bytes + MARGIN;
  const missingPages = i32(free >> 16) + 1 - memory.size();
  if (missingPages > 0 && memory.grow(missingPages) < 0) unreachable();
  return start;
}
