import { createHash } from "node:crypto";

// Inputs are edited as Latin-1 strings, a character for each byte.
const utf8 = (text) => Buffer.from(text).toString("latin1");
const AWKWARD = [
  ..." \t\n\r\0\x1b\x7f\x80\xc2\xff\"'`\\/<>&;,:.#*_-=+%?@|$!~^()[]{}0a",
  ...["\r\n", "é", "語", "ی", "😀", "\u0301", "\u00a0", "\u200c", "\u202e", "\u2028", "\ufeff", "\u0085"].map(utf8),
  ...["-1", "1e999", "99999999999999999999", "null", "constructor", "__proto__", "%00", "%zz", "../", "//"],
  ...["&#0;", "&#x1b;", "&#xD800;", "\\u0000", "\\ud800", "\\u001b", "<!--", "-->", "<![CDATA[", "]]>", "javascript:"],
];
const PIECE = /<\/?[\w:]+>?|[\w\x80-\xff]+|[\s\S]/g;
const GROWN_SHARE = 0.2;

/**
 * Input number `index` of a target. The same arguments give the same bytes. Some inputs have a part repeated until it
 * fills `grownBytes`, which changes nothing else about them, so one shape can be tried at two sizes.
 */
export function inputFor({ name, samples }, { seed, index, grownBytes }) {
  const random = randomFrom(`${name} ${seed} ${index}`);
  const sample = () => Buffer.from(random.pick(samples)).toString("latin1").match(PIECE);
  const pieces = sample();
  const isGrown = random.below(100) < 100 * GROWN_SHARE;
  for (let edits = random.below(isGrown ? 3 : 8); edits > 0; edits--) random.pick(EDITS)(pieces, random, sample);
  if (isGrown) for (let places = random.pick([1, 1, 2]); places > 0; places--) grow(pieces, random, grownBytes);
  return Buffer.from(pieces.join(""), "latin1");
}

const EDITS = [
  (pieces, { below, pick }) => pieces.splice(below(pieces.length + 1), below(2), pick(AWKWARD)),
  (pieces, { below }) => pieces.splice(below(pieces.length), 1, String.fromCharCode(below(256))),
  (pieces, { below }) => pieces.splice(below(pieces.length), 1 + below(2) * below(12)),
  (pieces, random, sample) => pieces.splice(random.below(pieces.length + 1), 0, ...runOf(sample(), random).run),
  (pieces, { below, pick }, sample) => pieces.splice(below(pieces.length), 1, pick(sample())),
  (pieces, { below }) => below(3) === 0 && pieces.splice(below(pieces.length)),
];

function runOf(pieces, { below, pick }) {
  const start = below(pieces.length);
  return { start, run: pieces.slice(start, start + 1 + below(pick([1, 3, 8, 40]))) };
}

function grow(pieces, random, bytes) {
  const { start, run } = runOf(pieces, random);
  const unit = (random.below(4) === 0 ? random.pick(AWKWARD) : run.join("").slice(0, 400)) || " ";
  // Copies that differ defeat caches, and fill tables.
  const mark = random.pick([null, null, (copy) => copy, (copy) => utf8(String.fromCharCode(0x4e00 + (copy % 20_000)))]);
  const markAt = random.below(unit.length + 1);
  let grown = mark ? "" : unit.repeat(bytes / unit.length);
  for (let copy = 0; mark && grown.length < bytes; copy++)
    grown += unit.slice(0, markAt) + mark(copy) + unit.slice(markAt);
  pieces.splice(start, 0, grown);
}

function randomFrom(key) {
  const bytes = createHash("shake256", { outputLength: 1024 }).update(key).digest();
  let drawn = 0;
  const below = (limit) => bytes.readUInt32LE(4 * drawn++) % Math.max(limit, 1);
  return { below, pick: (items) => items[below(items.length)] };
}
