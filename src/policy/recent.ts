/** Hashes lately seen. Those seen longest ago are forgotten when it is saved. */
export class Recent {
  readonly #hashes: Set<number>;
  readonly #kept: number;

  constructor(saved: number[] | undefined, kept: number) {
    this.#hashes = new Set(saved);
    this.#kept = kept;
  }

  save(): number[] {
    return [...this.#hashes].slice(-this.#kept);
  }

  /** True if it was new. Either way it becomes the last to be forgotten. */
  add(hash: number): boolean {
    const known = this.#hashes.delete(hash);
    this.#hashes.add(hash);
    return !known;
  }

  /** Adds them all, and counts those that were new. */
  addAll(hashes: number[]): number {
    return hashes.filter((hash) => this.add(hash)).length;
  }

  /** To be asked for keeps a hash, as being added does. */
  has(hash: number): boolean {
    return this.#hashes.has(hash) && !this.add(hash);
  }
}
