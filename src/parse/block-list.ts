import { isIP } from "node:net";
import { decodeSavedText } from "./saved-text.ts";

export interface ParsedBlockList {
  /** Distinct, in lower case and in ASCII. */
  domains: string[];
  problems: { line: number; text: string }[];
}

const COMMENT = /^[!;[]|^\/\/|(?:^|\s)#.*/;
/** Adblock's exceptions, its rules for parts of a page, and those for some paths or some requests of a domain. */
const BLOCKS_NO_DOMAIN = /^@@|#[@?$%]?#|^\|\|[^/^]*\/.|\$(?!(?:all|document|important)\b)/;
const SINKHOLE = /^(?:0\.0\.0\.0|0|127\.0\.0\.1|255\.255\.255\.255|[\da-f]*::[\da-f%\w]*)\s+/i;
const OF_EVERY_HOSTS_FILE = /^(?:local|localhost(?:\.localdomain)?|broadcasthost|ip6-\w+|0\.0\.0\.0)$/i;
const DOMAIN = /^(?:[a-z\d_-]{1,63}\.)+[a-z][a-z\d-]{1,62}$/;

/** Reads domains or URLs, one a line or in a table's column; a hosts file; or a list for Adblock or dnsmasq. */
export function parseBlockList(bytes: Uint8Array): ParsedBlockList {
  const domains = new Set<string>();
  const problems: ParsedBlockList["problems"] = [];
  for (const [index, raw] of decodeSavedText(bytes).split("\n").entries()) {
    const whole = raw.replace(/\p{Cf}|(?!\t)\p{Cc}/gu, "").trim();
    if (COMMENT.exec(whole)?.index === 0 || BLOCKS_NO_DOMAIN.test(whole.replace(/\s#.*/, "")) || whole === "") continue;
    const text = whole.replace(/\s#.*/, "");
    const isHostsLine = SINKHOLE.test(text);
    const cells = text
      .replace(SINKHOLE, "")
      .split(/[\s,;]+|(?<!^|\|)\|(?!\|)/)
      .filter((cell) => !OF_EVERY_HOSTS_FILE.test(cell) && cell !== "");
    const named = cells.flatMap((cell) => domainIn(cell) ?? []);
    // A table's other columns may name the reporter, or the source.
    for (const domain of isHostsLine ? named : named.slice(0, 1)) domains.add(domain);
    const isHeading = domains.size === 0 && problems.length === 0 && /\b(?:domain|host|url|site)|^sep=/i.test(text);
    if (named.length === 0 && cells.length > 0 && !isHeading)
      problems.push({ line: index + 1, text: text.slice(0, 100) });
  }
  return { domains: [...domains], problems };
}

function domainIn(cell: string): string | null {
  const bare = cell
    .replace(/^["'“”‘’<]+|["'“”‘’>]+$/g, "")
    .replace(/^(?:address|server|local)=\/|^\|\||^domain:|^[a-z*]+:\/\//i, "")
    .replace(/^\*?\./, "")
    .replace(/[/^$?].*/, "");
  const host = URL.parse(`http://${bare}`)?.hostname.replace(/\.$/, "") ?? "";
  // The URL parser would read a bare number as an address.
  return !bare.includes("@") && (DOMAIN.test(host) || isIP(bare) === 4) ? host : null;
}
