import { pathOf } from "../../core/url.ts";
import { isErrand, type Refusal } from "../../core/work.ts";
import { retryDelayMs } from "../../policy/retry.ts";
import type { UrlRow } from "../url-rows.ts";
import type { Settlement } from "./settlement.ts";

export function settleSkip(settlement: Settlement, row: UrlRow, { reason, detail }: Refusal): void {
  // That is a fact about where we stand, not about the page.
  if (reason === "private-address" && row.state === "indexed") {
    settlement.conclude(row, "indexed", { reason, detail });
    return;
  }
  settlement.exclude(row, "skipped", { reason, detail });
  settlement.forgetValidators(row.id);
}

/** Schedules a retry if there is to be one. A failure never costs a page its place in the index. */
export function settleFailure(settlement: Settlement, row: UrlRow, { reason, detail }: Refusal): void {
  const isGuess = row.kind === "sitemap" && pathOf(row.url) === "/sitemap.xml";
  const attempts = row.attempts + 1;
  const delayMs = isGuess && reason === "server-error" ? null : retryDelayMs(reason, attempts);
  const isVerdict = reason === "gone" || reason === "not-found" || reason === "forbidden";
  const isKept = row.state === "indexed" && !isVerdict;
  if (!isKept) settlement.forgetValidators(row.id);

  if (delayMs !== null) {
    const state = isKept ? "indexed" : "new";
    // An errand's detail says what it is for.
    const cause = isErrand(row) ? {} : { reason, detail };
    settlement.urls.edit(row, { state, ...cause, attempts, readyAt: settlement.tx.now + delayMs });
  } else if (isKept) {
    settlement.conclude(row, "indexed", { reason, detail });
  } else {
    settlement.exclude(row, "failed", { reason, detail });
    if (row.kind === "sitemap" && !isGuess && row.via !== "link")
      settlement.notices.push(`The sitemap ${row.url} could not be read: ${detail}`);
  }
}
