import { normalizeUrl } from "../build/core/url.js";
import { readCases, scoreGroup } from "./cases.js";

export function score(corpusDir) {
  const cases = readCases(corpusDir, "urls");
  const isWeb = ({ input }) => /^https?:/i.test(input);
  const ofKind = (kind) => cases.filter((testCase) => testCase.kind === kind);
  // normalizeUrl answers null for what cannot be crawled, where the corpus expects the URL back.
  const otherSchemes = ofKind("whatwg").filter((testCase) => !isWeb(testCase));
  return [
    scoreGroup("urls: WHATWG, http and https", 1, ofKind("whatwg").filter(isWeb), compare),
    scoreGroup("urls: WHATWG, other schemes (refused)", null, otherSchemes, compare),
    scoreGroup("urls: RFC 3986", 1, ofKind("rfc3986"), compare),
    scoreGroup("urls: another crawler's policy", null, ofKind("crawler-policy"), compare),
  ];
}

function compare({ input, normalized }) {
  return [normalizeUrl(input), normalized];
}
