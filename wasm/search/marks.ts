// The marks of identifiers, by the rules of src/search/policy/identifiers.ts. A test holds the two to the same answers.

import { isAlphanumeric, isLetter } from "./ascii";

/** The length of the mark that follows a word which ends at `end`, or 0. */
export function suffixLength(end: usize): usize {
  const next = load<u8>(end);
  if (next === code("#")) return isAlphanumeric(load<u8>(end + 1)) ? 0 : 1;
  return next === code("+") && load<u8>(end + 1) === next && !isLetter(load<u8>(end + 2)) ? 2 : 0;
}

/** The length of the mark before a word that starts at `start`, or 0. */
export function prefixLength(start: usize): usize {
  return load<u8>(start - 1) === code(" ") ? 0 : lengthOfMarkBefore(start);
}

function lengthOfMarkBefore(start: usize): usize {
  const last = load<u8>(start - 1);
  const length: usize = load<u8>(start - 2) === last ? 2 : 1;
  if (last === code("-")) return isJoining(load<u8>(start - length - 1)) ? 0 : length;
  if (last === code(".")) return length === 1 ? 1 : 0;
  if (last === code("_")) return length;
  if (last === code(":")) return length === 2 ? 2 : 0;
  return last === code("$") || last === code("@") || last === code("\\") ? 1 : 0;
}

function isJoining(byte: u8): bool {
  return isAlphanumeric(byte) || byte === code("_") || byte === code("-");
}

function code(character: string): u8 {
  return load<u8>(changetype<usize>(character));
}
