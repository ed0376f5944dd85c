import { directoryOf } from "../core/site.ts";
import type { Simhash } from "../core/work.ts";

// Manku et al. use 3 for eight billion pages. Within one site there is room for 6, which also catches short pages.
const NEAR_BITS = 6;

export function simhashDistance(a: Simhash, b: Simhash): number {
  return countBits(a[0] ^ b[0]) + countBits(a[1] ^ b[1]);
}

export function isNearDuplicate(a: Simhash, b: Simhash): boolean {
  return simhashDistance(a, b) <= NEAR_BITS;
}

/** Close enough for a canonical link to be believed. */
export function isNearlyIdentical(a: Simhash, b: Simhash): boolean {
  return simhashDistance(a, b) <= NEAR_BITS / 2;
}

export interface Copy {
  url: string;
  depth: number;
  canonical: string | null;
}

/** Of two pages with the same content, whether the newcomer has a clear enough claim to unseat the indexed one. */
export function displaces(newcomer: Copy, indexed: Copy): boolean {
  if (newcomer.canonical === indexed.url) return false;
  if (indexed.canonical === newcomer.url) return true;
  if (indexed.canonical === indexed.url || indexed.depth === 0) return false;
  return newcomer.depth === 0 || (indexed.url.includes("?") && !newcomer.url.includes("?"));
}

/** Whether `link` only digs deeper into a directory that answers every path with the same page. */
export function deepensCopy(link: string, copy: string, original: string): boolean {
  const directory = directoryOf(copy);
  const parent = directoryOf(original);
  return directory.length > parent.length && directory.startsWith(parent) && link.startsWith(directory);
}

function countBits(bits: number): number {
  let count = 0;
  for (let rest = bits; rest !== 0; rest &= rest - 1) count++;
  return count;
}
