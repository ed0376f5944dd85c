import { unescape as percentDecode } from "node:querystring";
import { FreshetError } from "../core/errors.ts";
import { bareHost, inRange, parseRange, portOf } from "./address.ts";

type BypassRule = (host: string, port: number | null) => boolean;

/** The operator's outbound proxy, and the hosts that go round it. */
export class OutboundProxy {
  readonly host: string;
  readonly port: number;
  readonly secure: boolean;
  /** A whole `Proxy-Authorization` line, or empty when the URL has no credentials. */
  readonly authorizationLine: string;
  readonly #bypassRules: BypassRule[];

  constructor(text: string, noProxy = "") {
    const url = URL.parse(text.includes("://") ? text : `http://${text}`);
    // An "@" after the host means that a "/", "?" or "#" in the password was taken for the host's end.
    if (!url || !/^https?:$/.test(url.protocol) || `${url.pathname}${url.search}${url.hash}`.includes("@")) {
      const shown = text.replace(/^(\w+:\/\/)?.*@/s, "$1***@");
      throw new FreshetError(
        "usage",
        `the proxy "${shown}" is not an http or https URL such as http://proxy:3128 (percent-encode any password)`,
      );
    }
    this.host = bareHost(url.hostname);
    this.port = portOf(url);
    this.secure = url.protocol === "https:";
    const credentials = Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString("base64");
    this.authorizationLine = url.username || url.password ? `Proxy-Authorization: Basic ${credentials}\r\n` : "";
    this.#bypassRules = (noProxy.toLowerCase().match(/[^\s,]+/g) ?? []).map(parseBypassRule);
  }

  /** With a null port: whether it serves the host on some port. */
  serves(host: string, port: number | null): boolean {
    return !this.#bypassRules.some((bypasses) => bypasses(host, port));
  }
}

/** One entry of NO_PROXY: `*`, a domain with its subdomains, an address or a range; each with an optional port. */
function parseBypassRule(entry: string): BypassRule {
  if (entry === "*") return () => true;
  const [, name = entry, onlyPort] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  const range = parseRange(bareHost(name));
  const domain = bareHost(name).replace(/^\*?\./, "");
  return (host, port) => {
    if (onlyPort !== undefined && Number(onlyPort) !== port) return false;
    return range ? inRange(host, range) : host === domain || host.endsWith(`.${domain}`);
  };
}
