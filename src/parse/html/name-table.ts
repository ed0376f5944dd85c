const BUCKETS = 1024;

/**
 * Looks up a name where it stands in the page, in any ASCII letter case. Cutting each tag and attribute
 * name out, lower-casing it and hashing it for a `Map` costs as much as the rest of tokenizing.
 */
export class NameTable<Value> {
  private readonly buckets = Array.from({ length: BUCKETS }, (): { name: string; value: Value }[] => []);

  /** Names are in lower case. */
  constructor(entries: [name: string, value: Value][]) {
    for (const [name, value] of entries) this.buckets[bucketOf(name, 0, name.length)]?.push({ name, value });
  }

  find(source: string, start: number, end: number): Value | null {
    for (const { name, value } of this.buckets[bucketOf(source, start, end)] ?? []) {
      if (name.length === end - start && standsAt(name, source, start)) return value;
    }
    return null;
  }
}

function lowerCodeAt(source: string, index: number): number {
  const code = source.charCodeAt(index);
  return code >= 0x41 && code <= 0x5a ? code + 0x20 : code;
}

function bucketOf(source: string, start: number, end: number): number {
  return (lowerCodeAt(source, start) * 31 + lowerCodeAt(source, end - 1) + (end - start) * 97) % BUCKETS;
}

function standsAt(name: string, source: string, start: number): boolean {
  for (let i = 0; i < name.length; i++) if (name.charCodeAt(i) !== lowerCodeAt(source, start + i)) return false;
  return true;
}
