import { hash } from "node:crypto";

/** Streams with different names are independent, so what one part draws does not shift another's. */
export function seeded(...name) {
  let drawn = 0;
  const fraction = () => hash("sha1", `${name}/${drawn++}`, "buffer").readUInt32BE() / 2 ** 32;
  const between = (least, most) => least + (most - least) * fraction();
  const pick = (items) => items[Math.floor(fraction() * items.length)];
  return { fraction, between, pick };
}
