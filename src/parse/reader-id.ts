/** Raise this whenever the same bytes would give a different title, text, Markdown or stable text. */
const EXTRACTOR_VERSION = 3;

/** Names the code and the settings that read a page, so that a page read by others can be read again. */
export function readerId({ agent }: { agent: string }): string {
  return `${EXTRACTOR_VERSION} ${agent.toLowerCase()}`;
}
