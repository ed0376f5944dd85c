// Finds the ends of ASCII words, eight bytes at a time. A loop over each byte would mispredict the end of every word.

const ONES: u64 = 0x0101010101010101;
const TOP_BITS: u64 = 0x80 * ONES;

/** Where the letters and digits from `start` end. */
export function endOfAlphanumerics(start: usize): usize {
  let at = start;
  let others = ~alphanumericsIn(load<u64>(at)) & TOP_BITS;
  while (others === 0) {
    at += 8;
    others = ~alphanumericsIn(load<u64>(at)) & TOP_BITS;
  }
  return at + usize(ctz(others) >> 3);
}

export function isLetter(byte: u32): bool {
  return (byte | 0x20) - 0x61 < 26;
}

export function isAlphanumeric(byte: u32): bool {
  return isLetter(byte) || byte - 0x30 < 10;
}

/** Sets the top bit of each byte that is a letter or a digit. */
function alphanumericsIn(bytes: u64): u64 {
  const low = bytes & ~TOP_BITS;
  return (within(low, 0x30, 0x39) | within(low | (0x20 * ONES), 0x61, 0x7a)) & ~bytes;
}

function within(bytes: u64, first: u64, last: u64): u64 {
  return (bytes + (0x80 - first) * ONES) & ~(bytes + (0x7f - last) * ONES);
}
