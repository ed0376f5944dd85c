/** The start of a text, up to this many UTF-16 units, without cutting a character in two. */
export function cutTo(text: string, length: number): string {
  const splitsPair = (text.codePointAt(length - 1) ?? 0) > 0xffff;
  return text.slice(0, splitsPair ? length - 1 : length);
}
