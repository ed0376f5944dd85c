// The stored forms of what the policy has learnt. Bytes of any other length read as nothing learnt.
import { PERIODS_MS } from "./paces.ts";

const EVIDENCE_BYTES = 2 * PERIODS_MS.length;
const STEPS_PER_NAT = 2048;

/** How well each pace explains a page's visits. Only the ratios matter. */
export type Likelihoods = readonly number[];

/** Two bytes a pace: how far its logarithm is below the best. */
export function packEvidence(likelihoods: Likelihoods): Uint8Array {
  const best = Math.max(...likelihoods);
  const bytes = new Uint8Array(EVIDENCE_BYTES);
  likelihoods.forEach((likelihood, rung) => {
    const steps = Math.min(Math.round(Math.log(best / likelihood) * STEPS_PER_NAT), 0xffff);
    bytes[2 * rung] = steps >> 8;
    bytes[2 * rung + 1] = steps & 0xff;
  });
  return bytes;
}

export function unpackEvidence(bytes: Uint8Array | null): Likelihoods {
  const likelihoods = PERIODS_MS.slice();
  if (bytes?.length !== EVIDENCE_BYTES) return likelihoods.fill(1);
  for (let rung = 0; rung < likelihoods.length; rung++) {
    const steps = ((bytes[2 * rung] ?? 0) << 8) | (bytes[2 * rung + 1] ?? 0);
    likelihoods[rung] = Math.exp(-steps / STEPS_PER_NAT);
  }
  return likelihoods;
}

/** What a directory's pages have shown. Both times fade alike, so their ratio is a number of pages. */
export interface Experience {
  updatedAt: number;
  /** How long the directory has been watched. */
  watchedMs: number;
  /** For each pace, the time that its pages have spent at that pace, added up. */
  pageMs: readonly number[];
}

const HEADER_BYTES = 16;
const EXPERIENCE_BYTES = HEADER_BYTES + 4 * PERIODS_MS.length;

export function packExperience({ updatedAt, watchedMs, pageMs }: Experience): Uint8Array {
  const view = new DataView(new ArrayBuffer(EXPERIENCE_BYTES));
  view.setFloat64(0, updatedAt);
  view.setFloat64(8, watchedMs);
  for (const [rung, ms] of pageMs.entries()) view.setFloat32(HEADER_BYTES + 4 * rung, ms);
  return new Uint8Array(view.buffer);
}

export function unpackExperience(bytes: Uint8Array | null): Experience | null {
  if (bytes?.length !== EXPERIENCE_BYTES) return null;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const pageMs = PERIODS_MS.slice();
  for (let rung = 0; rung < pageMs.length; rung++) pageMs[rung] = view.getFloat32(HEADER_BYTES + 4 * rung);
  return { updatedAt: view.getFloat64(0), watchedMs: view.getFloat64(8), pageMs };
}
