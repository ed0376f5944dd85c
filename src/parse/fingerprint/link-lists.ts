// A page of search results, or of a catalogue, mostly describes other pages. This separates what it says for itself.

const MAX_LINKS = 60;
const MIN_SHARE_OF_LINES = 0.25;
const MAX_LABEL_LENGTH = 30;
const MAX_SCANNED_LENGTH = 20_000;
/** A link that comes first on its line, after any marks of a list, a heading or a table. */
const STARTS_WITH_LINK = /^[\W\d]{0,12}\[/;
const LINK = /\[[^[\]\n]*\]\(<?([^\s()>]{0,2048})(?:[ >][^()\n]{0,200})?\)/g;
/** As in "Related searches:". A figure beside a link may be the page's own. */
const ONLY_LABEL = new RegExp(`^[\\s,|·]*(?:[^\\d\\s,|·][\\s,|·]*){0,${MAX_LABEL_LENGTH}}$`);

/** The links of the lines that start with a link or have little else, and the other lines. Null if few lines do. */
export function splitList(markdown: string): { links: string[]; ownText: string } | null {
  const scanned = markdown.slice(0, MAX_SCANNED_LENGTH);
  // Most pages have too few links to need a closer look.
  if (!hasManyLinks(scanned)) return null;
  const lines = scanned.split("\n").filter(Boolean);
  const entries: string[] = [];
  const own: string[] = [];
  for (const line of lines) {
    const rest = line.includes("](") ? line.replace(LINK, "") : line;
    if (rest !== line && (STARTS_WITH_LINK.test(line) || ONLY_LABEL.test(rest))) entries.push(line);
    else own.push(rest.startsWith("#") ? rest.replace(/^#+ /, "") : rest);
  }
  if (entries.length < MIN_SHARE_OF_LINES * lines.length) return null;
  return { links: firstTargetsIn(entries.join("\n")), ownText: own.join("\n") };
}

/** Whether enough of the lines that are not empty have a link. */
function hasManyLinks(markdown: string): boolean {
  let lines = 0;
  let linkedLines = 0;
  let link = markdown.indexOf("](");
  if (link < 0) return false;
  for (let start = 0, end = 0; start < markdown.length; start = end + 1) {
    end = markdown.indexOf("\n", start);
    if (end < 0) end = markdown.length;
    if (end > start) lines++;
    if (link < 0 || link > end) continue;
    linkedLines++;
    link = markdown.indexOf("](", end);
  }
  return linkedLines >= MIN_SHARE_OF_LINES * lines;
}

function firstTargetsIn(markdown: string): string[] {
  const targets = new Set<string>();
  for (const match of markdown.matchAll(LINK)) {
    const target = match[1] as string;
    if (target.startsWith("http") && targets.add(target).size === MAX_LINKS) break;
  }
  return [...targets];
}
