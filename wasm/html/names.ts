// Gives tags, attributes and named characters their numbers. TypeScript has the lists, and its answers are kept here.
import { MAX_KNOWN_TAGS, UNKNOWN_NAME } from "../../src/parse/html/tree/protocol";
import { addTag, findAttribute, findCharacter, findTag, traitsOfTag } from "./host";

/** A longer name counts as unknown. */
const MAX_NAME_BYTES: usize = 16;
const CACHE_BITS = 11;
const HASH_MULTIPLIER = (u64(0x9e3779b9) << 32) | 0x7f4a7c15;

/** A name, padded with zeros, and its number. Each name has one place, and takes it from any other. */
@unmanaged
class CachedName {
  head: u64;
  tail: u64;
  id: i32;
}

const CACHED_NAME_BYTES = 24;
const TAGS = memory.data(CACHED_NAME_BYTES << CACHE_BITS, 8);
const ATTRIBUTES = memory.data(CACHED_NAME_BYTES << CACHE_BITS, 8);
const CHARACTERS = memory.data(CACHED_NAME_BYTES << CACHE_BITS, 8);
const TRAITS = memory.data(4 * MAX_KNOWN_TAGS, 4);
for (let tag = 0; tag < MAX_KNOWN_TAGS; tag++) store<i32>(TRAITS + 4 * tag, traitsOfTag(tag));

export function tagAt(start: usize, end: usize): i32 {
  const tag = inline.always(lookUp(TAGS, start, end));
  return tag === UNKNOWN_NAME ? addTag(start, end) : tag;
}

/** May be `UNKNOWN_NAME`. */
export function attributeAt(start: usize, end: usize): i32 {
  return inline.always(lookUp(ATTRIBUTES, start, end));
}

/** The code point of a name such as "nbsp", or `UNKNOWN_NAME`. */
export function characterAt(start: usize, end: usize): i32 {
  return lookUp(CHARACTERS, start, end);
}

/** Whether the tag has any of these traits. An unknown tag has none. */
export function is(tag: i32, traits: i32): bool {
  return tag < MAX_KNOWN_TAGS && (load<i32>(TRAITS + 4 * tag) & traits) !== 0;
}

export function tagNamed(name: string): i32 {
  const bytes = memory.data(i32(MAX_NAME_BYTES));
  for (let i = 0; i < name.length; i++) store<u8>(bytes + i, name.charCodeAt(i));
  const tag = findTag(bytes, bytes + name.length);
  if (tag === UNKNOWN_NAME) unreachable();
  return tag;
}

function lookUp(cache: usize, start: usize, end: usize): i32 {
  const length = end - start;
  if (length > MAX_NAME_BYTES) return UNKNOWN_NAME;
  const head = firstBytes(start, length);
  const tail = length > 8 ? firstBytes(start + 8, length - 8) : 0;
  const place = usize(((head + 31 * tail) * HASH_MULTIPLIER) >> (64 - CACHE_BITS));
  const cached = changetype<CachedName>(cache + place * CACHED_NAME_BYTES);
  if (cached.head !== head || cached.tail !== tail) {
    cached.id = askHost(cache, start, end);
    cached.head = head;
    cached.tail = tail;
  }
  return cached.id;
}

function askHost(cache: usize, start: usize, end: usize): i32 {
  if (cache === TAGS) return findTag(start, end);
  return cache === ATTRIBUTES ? findAttribute(start, end) : findCharacter(start, end);
}

/** From one to eight bytes, as a number. */
function firstBytes(at: usize, count: usize): u64 {
  return load<u64>(at) & (u64.MAX_VALUE >> (64 - 8 * u64(min<usize>(count, 8))));
}
