// Decides whether a page that sends its visitor on, by a refresh, a script or a frame, is a redirect or a page to read.

import { isSameDomain } from "../../core/domain.ts";
import { withoutRoute } from "../../core/url.ts";
import { type Forward, MAX_NOTICE_LENGTH, type PageBehaviour, type PageReading } from "../../parse/readings.ts";
import type { Task } from "../task-records.ts";

/** Time to read a notice, and no more. */
export const MAX_PROMPT_SECONDS = 10;
/** After a longer wait, the target is not where the content went. It is more likely the end of a session. */
const MAX_SLOW_SECONDS = 60;

type Visited = Pick<Task, "url" | "depth" | "isSample">;
type Page = Pick<PageReading, "textLength" | "links"> & { behaviour: Pick<PageBehaviour, "forwards"> };
type Departure = Forward & { target: string };

/** The redirect that the page amounts to, if any. */
export function redirectOf(task: Visited, page: Page): { target: string; permanent: boolean } | null {
  const found = departuresOf(task.url, page).find((forward) => isRedirect(task, page, forward));
  // A script or a frame often depends on who is visiting, so it counts as temporary.
  return found ? { target: found.target, permanent: found.by === "refresh" || found.by === "header" } : null;
}

/** Where a page that is worth reading goes on to. These addresses count as its links. */
export function onwardLinksOf(url: string, page: Page): string[] {
  return departuresOf(url, page)
    .map(({ target }) => target)
    .filter((target) => !page.links.includes(target));
}

/** Whether the page is a notice that promptly loads itself again. */
export function reloadsItself(url: string, { textLength, behaviour }: Page): boolean {
  const isReload = ({ target, seconds }: Forward) =>
    target !== null && withoutRoute(target) === withoutRoute(url) && seconds <= MAX_PROMPT_SECONDS;
  return textLength <= MAX_NOTICE_LENGTH && behaviour.forwards.some(isReload);
}

/** The ways in which the page leaves for another document, soonest first. */
function departuresOf(url: string, { behaviour }: Page): Departure[] {
  return behaviour.forwards
    .filter((forward): forward is Departure => forward.target !== null && forward.seconds <= MAX_SLOW_SECONDS)
    .filter(({ target }) => withoutRoute(target) !== withoutRoute(url))
    .sort((a, b) => a.seconds - b.seconds);
}

function isRedirect({ url, depth, isSample }: Visited, { textLength, links }: Page, forward: Departure): boolean {
  const { by, seconds, target } = forward;
  const isNotice = textLength <= MAX_NOTICE_LENGTH;
  // The spam gate has rules for pages that send their visitors away, and must see those pages.
  if (isSample) return by === "refresh" && isNotice && seconds <= MAX_PROMPT_SECONDS;
  const linksOnlyToTarget = links.every((link) => link === withoutRoute(target));
  // A frame from another domain is usually a player or a map, but a seed with nothing else is a domain's forwarding.
  if (by === "frame") return linksOnlyToTarget && (depth === 0 || isSameDomain(url, target));
  if (seconds === 0) return true;
  if (seconds <= MAX_PROMPT_SECONDS) return isNotice;
  return isNotice && linksOnlyToTarget && (textLength === 0 || links.length > 0);
}
