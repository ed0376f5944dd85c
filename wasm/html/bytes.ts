// Searches bytes. Each search skips 16 at a time where the processor has SIMD, and may read that far past its end.

export const SPACE: u8 = 0x20;
export const EXCLAMATION_MARK: u8 = 0x21;
export const DOUBLE_QUOTE: u8 = 0x22;
export const NUMBER_SIGN: u8 = 0x23;
export const AMPERSAND: u8 = 0x26;
export const SINGLE_QUOTE: u8 = 0x27;
export const SLASH: u8 = 0x2f;
export const SEMICOLON: u8 = 0x3b;
export const LESS_THAN: u8 = 0x3c;
export const EQUALS: u8 = 0x3d;
export const GREATER_THAN: u8 = 0x3e;
export const QUESTION_MARK: u8 = 0x3f;
export const RIGHT_BRACKET: u8 = 0x5d;
export const DELETE: u8 = 0x7f;
/** The bit that makes a letter lower case. */
export const LOWER_CASE: u8 = 0x20;

export function byteAt(at: usize): u8 {
  return load<u8>(at);
}

/** Within a tag, a control character counts as white space too. */
export function isSpace(byte: u8): bool {
  return byte <= SPACE;
}

export function isLetter(byte: u8): bool {
  return u32(byte | LOWER_CASE) - 0x61 < 26;
}

/** Printable ASCII other than "&", which is text as it stands. */
export function isPlain(byte: u8): bool {
  return byte >= SPACE && byte < DELETE && byte !== AMPERSAND;
}

export function skipSpace(start: usize): usize {
  let at = start;
  while (isSpace(byteAt(at))) at++;
  return at;
}

export function has(ascii: string, at: usize): bool {
  for (let i = 0; i < ascii.length; i++) if (byteAt(at + i) !== ascii.charCodeAt(i)) return false;
  return true;
}

/** The next place of this byte, or else `end`. */
export function find(byte: u8, start: usize, end: usize): usize {
  for (let at = start; at < end; at += ASC_FEATURE_SIMD ? 16 : 1) {
    if (ASC_FEATURE_SIMD) {
      const found = i8x16.bitmask(equalTo(byte, at));
      if (found) return min(at + ctz(found), end);
    } else if (byteAt(at) === byte) return at;
  }
  return end;
}

/** The next "</", or else `end`. */
export function findEndTag(start: usize, end: usize): usize {
  for (let at = start; at < end; at += ASC_FEATURE_SIMD ? 16 : 1) {
    if (ASC_FEATURE_SIMD) {
      const found = i8x16.bitmask(v128.and(equalTo(LESS_THAN, at), equalTo(SLASH, at + 1)));
      if (found) return min(at + ctz(found), end);
    } else if (byteAt(at) === LESS_THAN && byteAt(at + 1) === SLASH) return at;
  }
  return end;
}

/** The next white space, ">", "/" or `other`. The page is followed by ">", so there always is one. */
export function findNameEnd(start: usize, other: u8): usize {
  let at = start;
  if (ASC_FEATURE_SIMD) {
    let found = markNameEnds(at, other);
    for (; !found; found = markNameEnds(at, other)) at += 16;
    return at + ctz(found);
  }
  while (!isSpace(byteAt(at)) && byteAt(at) !== GREATER_THAN && byteAt(at) !== SLASH && byteAt(at) !== other) at++;
  return at;
}

function markNameEnds(at: usize, other: u8): i32 {
  const spaces = i8x16.le_u(v128.load(at), i8x16.splat(SPACE));
  const signs = v128.or(v128.or(equalTo(GREATER_THAN, at), equalTo(SLASH, at)), equalTo(other, at));
  return i8x16.bitmask(v128.or(spaces, signs));
}

/** The next byte that is not plain or is the first of two spaces, or else `end`. */
export function findPlainEnd(start: usize, end: usize): usize {
  for (let at = start; at < end; at += ASC_FEATURE_SIMD ? 16 : 1) {
    if (ASC_FEATURE_SIMD) {
      // As signed numbers, the bytes that are not ASCII are below a space too.
      const unprintable = v128.or(i8x16.lt_s(v128.load(at), i8x16.splat(SPACE)), equalTo(DELETE, at));
      const twoSpaces = v128.and(equalTo(SPACE, at), equalTo(SPACE, at + 1));
      const found = i8x16.bitmask(v128.or(v128.or(unprintable, twoSpaces), equalTo(AMPERSAND, at)));
      if (found) return min(at + ctz(found), end);
    } else if (!isPlain(byteAt(at)) || (byteAt(at) === SPACE && byteAt(at + 1) === SPACE)) return at;
  }
  return end;
}

/** The next byte that is not a space, a tab or a line feed, or else `end`. */
export function findIndentEnd(start: usize, end: usize): usize {
  for (let at = start; at < end; at += ASC_FEATURE_SIMD ? 16 : 1) {
    if (ASC_FEATURE_SIMD) {
      const found = i8x16.bitmask(v128.or(equalTo(SPACE, at), v128.or(equalTo(0x09, at), equalTo(0x0a, at)))) ^ 0xffff;
      if (found) return min(at + ctz(found), end);
    } else if (byteAt(at) !== SPACE && byteAt(at) !== 0x09 && byteAt(at) !== 0x0a) return at;
  }
  return end;
}

function equalTo(byte: u8, at: usize): v128 {
  return i8x16.eq(v128.load(at), i8x16.splat(byte));
}
