import type { Copy, Dossier, Finding } from "../core/screening.ts";
import { domainOf } from "../policy/domain.ts";
import { readMarkup } from "./view/markup.ts";
import { addressesIn, sourcesOfPage, sourcesOfSheet } from "./view/sheets.ts";
import { TooComplexError } from "./view/work.ts";

/** What the content rules find in a dossier. So far that is a redirect that only browsers are given. */
export function examine({ pages: [page], asBrowser }: Dossier): Finding[] {
  const target = asBrowser?.location && URL.parse(asBrowser.location, asBrowser.url);
  if (!page || !target || domainOf(target.host) === domainOf(new URL(page.url).host)) return [];
  const evidence = `A browser is sent to ${target.href}, while the crawler is served ${page.url}.`;
  return [{ rule: "sneaky-redirect", verdict: "reject", url: page.url, evidence }];
}

/** The screen style sheets that a page links or imports, or that a sheet imports, in order. */
export function styleSheetsOf(copy: Copy): string[] {
  try {
    const isSheet = /^\s*text\/css/i.test(copy.contentType ?? "");
    return addressesIn(isSheet ? sourcesOfSheet(copy) : sourcesOfPage(readMarkup(copy)));
  } catch (error) {
    // `examine` meets the same limit, and reports it.
    if (error instanceof TooComplexError) return [];
    throw error;
  }
}
