import type { Plan } from "../../../core/plan.ts";
import type { Exclusion, Refusal } from "../../../core/reasons.ts";
import { loadPlan } from "../../../db/plan.ts";
import type { Tx } from "../../../db/sql.ts";
import { together } from "../../../db/together.ts";
import type { ResponseFacts } from "../../../net/response.ts";
import { StoredSites } from "../../../sites/index.ts";
import { type ValidatorChange, validatorChangeOf } from "../../policy/conditional-requests.ts";
import { boostOf } from "../../policy/importance/weights.ts";
import { isRemovedWithoutReview } from "../../policy/removals/pending-removals.ts";
import type { DoubtKind } from "../../records.ts";
import type { KeptBody } from "../../task-records.ts";
import { IndexBatch } from "../content/index-batch.ts";
import { type PageRow, TESTING_VALIDATORS } from "../content/page-rows.ts";
import { GuardBatch } from "../junk/guard-batch.ts";
import { PendingRemovalBatch } from "../removals/pending-removal-batch.ts";
import { HostTrustBatch } from "../signals/host-trust-batch.ts";
import { SignalBatch } from "../signals/signal-batch.ts";
import type { Discovery } from "../urls/discovery.ts";
import { UrlBatch } from "../urls/url-batch.ts";
import type { UrlRow } from "../urls/url-rows.ts";

/**
 * The working state of one transaction that records results. It reads in bulk, decides in memory, then writes in bulk
 * in `saveSettlement`. Each result must end as it would in a transaction of its own, so any code that queries the
 * database must also consider the unsaved state here.
 */
export class Settlement {
  readonly tx: Tx;
  readonly sites: StoredSites;
  readonly urls: UrlBatch;
  readonly index: IndexBatch;
  readonly pendingRemovals: PendingRemovalBatch;
  readonly trust: HostTrustBatch;
  readonly signals: SignalBatch;
  readonly guards: GuardBatch;
  readonly plan: Plan;
  /** What each visit showed. These URLs get their next visit scheduled. */
  readonly observations = new Map<UrlRow, VisitObservation>();
  /** The feeds that public pages advertise, by the page's URL id. */
  readonly advertisedFeeds = new Map<number, string[]>();
  /** Filled in on saving: the keys of the feeds that no page had advertised before. */
  readonly newlyAdvertised: string[] = [];
  /** The URLs found to be duplicates, each with the hash that its original had at the time. */
  readonly comparedWith = new Map<UrlRow, string | null>();
  readonly notices: string[] = [];
  /** The number of scheduled revisits that were made, by lane. */
  readonly revisits = { deep: 0, fresh: 0 };
  readonly discoveredUrls: Discovery[] = [];
  readonly links = new Map<number, string[]>();
  /** The hashes of the links past a page's limit, by its URL id. */
  readonly excessLinks = new Map<number, number[]>();
  /** The bodies of the pages that were fetched in full, on sites that keep them. */
  readonly bodies = new Map<UrlRow, KeptBody | undefined>();
  /** The pages come from stored bodies, and not from visits. */
  readonly isReread: boolean;
  readonly followUps: ((discovered: Set<string>) => void | Promise<void>)[] = [];

  private constructor(tx: Tx, plan: Plan, isReread: boolean) {
    this.isReread = isReread;
    this.tx = tx;
    this.sites = new StoredSites(tx);
    this.plan = plan;
    this.urls = new UrlBatch(tx);
    this.index = new IndexBatch(tx);
    this.pendingRemovals = new PendingRemovalBatch(tx);
    this.trust = new HostTrustBatch(tx);
    this.signals = new SignalBatch(tx, plan);
    this.guards = new GuardBatch(tx, this.urls, this.index);
  }

  static async begin(tx: Tx, { isReread = false } = {}): Promise<Settlement> {
    return new Settlement(tx, await loadPlan(tx), isReread);
  }

  /** Loads URLs with their sites, pages and pending removals. Required before changing a URL's state. */
  async load(urlIds: number[]): Promise<UrlRow[]> {
    const [rows] = await together([this.urls.load(urlIds), this.index.load(urlIds)]);
    await together([
      this.sites.load(rows.map(({ siteId }) => siteId)),
      this.pendingRemovals.load(rows.filter(({ state }) => state === "indexed").map(({ id }) => id)),
    ]);
    return rows;
  }

  /**
   * Records a visit or a failed attempt. The validators are not updated here, since they must match the stored content.
   */
  noteVisit(row: UrlRow, response: ResponseFacts | null): PageRow {
    const page = this.index.ensure(row, boostOf(row.url, this.sites.get(row.siteId)?.settings));
    const { siteId, state, reason, targetId } = row;
    const before = { siteId, state, reason, targetId, triedAt: page.triedAt, dueWhy: page.dueWhy };
    if (response) this.index.edit(row.id, { fetchedAt: this.tx.now, status: response.status });
    // Validators that were left outdated as a test say nothing about this visit.
    const kept = page.notModifiedRun === TESTING_VALIDATORS ? { etag: null, lastModified: null } : page;
    const validatorChange = response && validatorChangeOf(kept, response);
    this.observations.set(row, {
      before,
      gotPage: false,
      changed: null,
      validatorChange,
      maxAgeMs: response?.maxAgeMs ?? null,
    });
    return page;
  }

  /**
   * Records that the visit got the page or a 304. `changed` is null if the visit says nothing about the change rate.
   */
  noteChange(row: UrlRow, changed: boolean | null): void {
    const observation = this.observations.get(row);
    if (observation) Object.assign(observation, { gotPage: true, changed: observation.changed || changed });
  }

  addDiscovered(found: Discovery): void {
    this.discoveredUrls.push(found);
  }

  /** Replaces a URL's edges in the link graph. Each target must also be passed to `addDiscovered`. */
  setLinks(from: UrlRow, targets: string[]): void {
    this.links.set(from.id, targets);
  }

  /** Defers work until the discovered URLs have rows. `followUp` receives the URLs that were new and are now queued. */
  afterDiscovery(followUp: (discovered: Set<string>) => void | Promise<void>): void {
    this.followUps.push(followUp);
  }

  /** Takes a URL off the queue, and gives it this state. */
  conclude(row: UrlRow, state: UrlRow["state"], refusal: Refusal | null = null): void {
    const { reason = null, detail = null } = refusal ?? {};
    this.urls.edit(row, { state, reason, detail, targetId: null, readyAt: null, attempts: 0 });
  }

  /** Records that a URL must not be indexed. If it is indexed now, this normally only starts a pending removal. */
  exclude(row: UrlRow, state: "skipped" | "failed", exclusion: Exclusion, kind: DoubtKind = exclusion.reason): void {
    const refusal = { reason: exclusion.reason, detail: exclusion.detail };
    if (row.state === "indexed") {
      if (isRemovedWithoutReview(exclusion, this.sites.get(row.siteId)?.source)) this.remove(row, state, refusal);
      else this.pendingRemovals.raise(row, kind, { state, refusal });
      this.forgetValidators(row.id);
    }
    this.conclude(row, row.state === "indexed" ? "indexed" : state, refusal);
  }

  /** Removes a page from the index at once. Its `targetId` is kept. */
  remove(row: UrlRow, state: "skipped" | "failed", refusal: Refusal): void {
    this.index.remove(row, refusal.reason);
    this.pendingRemovals.clear(row.id);
    this.urls.edit(row, { state, ...refusal });
  }

  /** Makes the next request unconditional. A 304 is useless when the stored content is missing or out of date. */
  forgetValidators(urlId: number): void {
    this.index.edit(urlId, { etag: null, lastModified: null });
  }
}

export interface VisitObservation {
  /** What was known of the URL until this visit. */
  before: Pick<UrlRow, "siteId" | "state" | "reason" | "targetId"> & Pick<PageRow, "triedAt" | "dueWhy">;
  /** Whether the visit got the page or a 304. */
  gotPage: boolean;
  changed: boolean | null;
  validatorChange: ValidatorChange | null;
  maxAgeMs: number | null;
}
