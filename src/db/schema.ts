import { FreshetError } from "../core/errors.ts";
import { FORMAT_1 } from "./migrations/format-1.ts";
import { FORMAT_1_SEARCH } from "./migrations/format-1-search.ts";
import { ARCHIVES } from "./migrations/format-2/archives.ts";
import { BODIES } from "./migrations/format-2/bodies.ts";
import { CARRIED_ENTRIES } from "./migrations/format-2/carried-entries.ts";
import { CHANGES_BY_SITE } from "./migrations/format-2/changes-by-site.ts";
import { CLOCKS } from "./migrations/format-2/clocks.ts";
import { CURSORS } from "./migrations/format-2/cursors.ts";
import { DOWNLOADS } from "./migrations/format-2/downloads.ts";
import { ENTRIES } from "./migrations/format-2/entries.ts";
import { EXCESS_LINKS } from "./migrations/format-2/excess-links.ts";
import { KNOWN_ENTRIES } from "./migrations/format-2/known-entries.ts";
import { LEARNT_RULES } from "./migrations/format-2/learnt-rules.ts";
import { MANY_SITES } from "./migrations/format-2/many-sites.ts";
import { NEIGHBOURHOODS } from "./migrations/format-2/neighbourhoods.ts";
import { OPEN_WEB } from "./migrations/format-2/open-web.ts";
import { OUTSIDE_URLS } from "./migrations/format-2/outside-urls.ts";
import { PAGE_FIELDS } from "./migrations/format-2/page-fields.ts";
import { PRIVATE_FEEDS } from "./migrations/format-2/private-feeds.ts";
import { QUEUE_KINDS } from "./migrations/format-2/queue-kinds.ts";
import { RECENT_POLLS } from "./migrations/format-2/recent-polls.ts";
import { REDIRECTS } from "./migrations/format-2/redirects.ts";
import { REMOVALS } from "./migrations/format-2/removals.ts";
import { REVIEW } from "./migrations/format-2/review.ts";
import { SEARCH_INDEX, SEARCH_INDEX_TUNING } from "./migrations/format-2/search-index.ts";
import { SEEDS } from "./migrations/format-2/seeds.ts";
import { SESSIONS } from "./migrations/format-2/sessions.ts";
import { SETTING_SOURCES } from "./migrations/format-2/settings.ts";
import { SIGNALS } from "./migrations/format-2/signals.ts";
import { SIGNING_KEYS } from "./migrations/format-2/signing-keys.ts";
import { SINK_SLICES } from "./migrations/format-2/sink-slices.ts";
import { SINK_VERIFICATIONS } from "./migrations/format-2/sink-verifications.ts";
import { SINKS } from "./migrations/format-2/sinks.ts";
import { SITE_KEYS } from "./migrations/format-2/site-keys.ts";
import { SITE_TROUBLES } from "./migrations/format-2/site-troubles.ts";
import { SOFT_404S } from "./migrations/format-2/soft-404s.ts";
import { SUBMISSIONS } from "./migrations/format-2/submissions.ts";
import { SUBSCRIPTIONS } from "./migrations/format-2/subscriptions.ts";
import type { Migration } from "./migrations/migration.ts";

const FORMAT_2 = [
  CURSORS,
  SINKS,
  SINK_SLICES,
  SINK_VERIFICATIONS,
  ENTRIES,
  PRIVATE_FEEDS,
  SUBSCRIPTIONS,
  ARCHIVES,
  KNOWN_ENTRIES,
  RECENT_POLLS,
  CARRIED_ENTRIES,
  PAGE_FIELDS,
  REMOVALS,
  REDIRECTS,
  SETTING_SOURCES,
  SESSIONS,
  SEEDS,
  CLOCKS,
  SIGNALS,
  LEARNT_RULES,
  NEIGHBOURHOODS,
  QUEUE_KINDS,
  OPEN_WEB,
  SOFT_404S,
  EXCESS_LINKS,
  SITE_KEYS,
  MANY_SITES,
  SITE_TROUBLES,
  CHANGES_BY_SITE,
  SUBMISSIONS,
  REVIEW,
  SIGNING_KEYS,
  BODIES,
  SEARCH_INDEX,
  DOWNLOADS,
  OUTSIDE_URLS,
];

/** Forward-only. A store's version is the number of migrations applied to it. Never edit one that has been released. */
export const MIGRATIONS: readonly Migration[] = [
  { sql: FORMAT_1, native: FORMAT_1_SEARCH },
  { sql: FORMAT_2.join("\n"), native: SEARCH_INDEX_TUNING },
];

/**
 * Refuses a newer store. Every transaction checks this, since another process may migrate the store
 * while this one runs.
 */
export function checkVersion(version: number, store: string): number {
  if (version <= MIGRATIONS.length) return version;
  throw new FreshetError("store", `${store} was written by a newer Freshet. Upgrade to open it.`);
}
