/**
 * FNV-1a with a final mix. It is fast and well spread, but not safe against chosen input. Stores hold its values, so it
 * must not change.
 */
export function hash32(text: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return mix32(hash);
}

/** Like `hash32`, with a second lane, for millions of texts. It is never negative. Stores hold its values too. */
export function hash52(text: string): number {
  let low = 0x811c9dc5 | 0;
  let high = 0x9e3779b9 | 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    low = Math.imul(low ^ code, 0x01000193);
    high = Math.imul(((high << 13) | (high >>> 19)) ^ code, 0x5bd1e995);
  }
  return (mix32(high) >>> 12) * 2 ** 32 + (mix32(low ^ high) >>> 0);
}

/** Spreads every input bit over all 32 output bits. */
export function mix32(value: number): number {
  let mixed = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return mixed ^ (mixed >>> 16);
}
