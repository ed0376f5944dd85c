// Makes the control codes in text from the web harmless.

// With the marks that reverse the direction of all the text after them.
const CONTROLS = /[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu;

/** As one line. */
export function plain(text: string): string {
  return text.replace(CONTROLS, " ");
}

/** Keeps tabs and line ends. */
export function plainLines(text: string): string {
  return text.replace(CONTROLS, (control) => (control === "\n" || control === "\t" ? control : ""));
}

/** JSON leaves some controls as they are; escaped, they mean the same to a parser. */
export function jsonLine(record: unknown): string {
  return JSON.stringify(record).replace(
    CONTROLS,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
