const ASCII = 128;
/** The state after a prefix that starts no name. Every character leads back to it. */
export const DEAD_END: number = 0;

export const EMPTY_PREFIX: number = 1;

/**
 * A trie that recognises a name, in any ASCII letter case, while it is being scanned. Cutting each name out,
 * lower-casing it and hashing it for a `Map` would cost as much as the rest of the scan.
 */
export class NameTrie<Value> {
  /** The transitions. Each numbered prefix has a row that gives, for each character, the prefix that it leads to. */
  private readonly steps: Uint16Array;
  private readonly values: (Value | null)[] = [null, null];

  /** Names are in lower-case ASCII. */
  constructor(entries: [name: string, value: Value][]) {
    const maxPrefixes = entries.reduce((count, [name]) => count + name.length, this.values.length);
    this.steps = new Uint16Array(maxPrefixes * ASCII);
    for (const [name, value] of entries) this.add(name, value);
  }

  extend(prefix: number, code: number): number {
    return code < ASCII ? (this.steps[prefix * ASCII + code] as number) : DEAD_END;
  }

  /** Null unless the prefix is a whole name. */
  valueAt(prefix: number): Value | null {
    return this.values[prefix] as Value | null;
  }

  private add(name: string, value: Value): void {
    let prefix = EMPTY_PREFIX;
    for (const character of name) {
      let next = this.extend(prefix, character.charCodeAt(0));
      if (next === DEAD_END) next = this.values.push(null) - 1;
      this.steps[prefix * ASCII + character.charCodeAt(0)] = next;
      this.steps[prefix * ASCII + character.toUpperCase().charCodeAt(0)] = next;
      prefix = next;
    }
    this.values[prefix] = value;
  }
}
