// Encodes the values of a statement. A string is sent in PostgreSQL's text format, and a buffer in its binary format.
import { Fragment, Numbers, Pairs, type Parameter } from "../sql.ts";

export type EncodedValue = string | Buffer | null;

/** The ids of the types whose arrays are sent in binary. As text, they would be escaped here and unescaped there. */
const BINARY_TYPE_IDS: Record<string, number> = { bytea: 17, text: 25 };
const NULL_LENGTH = -1;

export function encodeParameters(values: readonly Parameter[]): EncodedValue[] {
  const encoded: EncodedValue[] = [];
  for (const value of values) {
    if (value instanceof Fragment) continue;
    if (value instanceof Numbers) encoded.push(textArray(value.values));
    else if (value instanceof Pairs)
      encoded.push(...[0, 1].map((side) => textArray(value.values.map((pair) => pair[side]))));
    else encoded.push(Array.isArray(value) ? textArray(value) : encodeScalar(value));
  }
  return encoded;
}

/** An array of the values of one column. */
export function encodeColumn(type: string, values: unknown[]): EncodedValue {
  const typeId = BINARY_TYPE_IDS[type];
  return typeId === undefined ? textArray(values) : binaryArray(typeId, values);
}

function encodeScalar(value: unknown): EncodedValue {
  if (value === null || value === undefined) return null;
  // A copy, since the caller may change its bytes before they are sent.
  return value instanceof Uint8Array ? Buffer.from(value) : toText(value);
}

/** PostgreSQL's text cannot hold U+0000. */
function toText(value: unknown): string {
  const text = String(value);
  return text.includes("\0") ? text.replaceAll("\0", "\uFFFD") : text;
}

function textArray(values: readonly unknown[]): string {
  const items = values.map((value) =>
    typeof value === "string" ? `"${toText(value).replace(/["\\]/g, "\\$&")}"` : (value ?? "NULL"),
  );
  return `{${items.join()}}`;
}

/** The layout is that of `array_send`, in PostgreSQL's arrayfuncs.c. */
function binaryArray(typeId: number, values: unknown[]): Buffer {
  const items = values.map((value) =>
    value instanceof Uint8Array ? value : value === null || value === undefined ? null : toText(value),
  );
  const [dimensions, firstIndex] = [1, 1];
  const header = [dimensions, Number(items.includes(null)), typeId, items.length, firstIndex];
  let size = 4 * (header.length + items.length);
  for (const item of items) if (item !== null) size += Buffer.byteLength(item);

  const bytes = Buffer.allocUnsafe(size);
  let end = 0;
  for (const field of header) end = bytes.writeInt32BE(field, end);
  for (const item of items) {
    if (item instanceof Uint8Array) bytes.set(item, end + 4);
    const length = typeof item === "string" ? bytes.write(item, end + 4) : item?.length;
    end = bytes.writeInt32BE(length ?? NULL_LENGTH, end) + (length ?? 0);
  }
  return bytes;
}
