import { getOrAdd, groupBy } from "../../../core/collections.ts";
import type { Refusal } from "../../../core/reasons.ts";
import { hostOf } from "../../../core/url.ts";
import type { Tx } from "../../../db/sql.ts";
import { together } from "../../../db/together.ts";
import type { PageReading } from "../../../parse/readings.ts";
import type { StoredSites } from "../../../sites/index.ts";
import { confirmsRule, type GuardSettings, type Guards, type Result } from "../../policy/junk/guards.ts";
import type { Novelty } from "../../policy/junk/novelty.ts";
import { isRuleReason, REASON_BY_KIND, type Rule } from "../../policy/junk/rules.ts";
import type { Address, Yield } from "../../policy/junk/traps.ts";
import type { IndexBatch } from "../content/index-batch.ts";
import { subtractFromTallies } from "../urls/tallies.ts";
import type { UrlBatch } from "../urls/url-batch.ts";
import { truncateUrl, URL_COLUMNS, type UrlRow } from "../urls/url-rows.ts";
import { queueWithoutSessionIds } from "./earlier-session-ids.ts";
import { loadGuards, saveGuards } from "./guard-memory.ts";
import { reviewIdleQueues } from "./review-rules.ts";
import { enterRefusals, type Membership, markUndone, membershipsOf, refusalBy, rulesOfQueues } from "./rule-ledger.ts";

/** A list of lists of redirects is about as far as real pages hide behind others. */
const MAX_LEAD_STEPS = 4;

/** A link that has a session id: the URL to fetch in its place, and the refusal for the link itself. */
type Rewrite = (link: string) => { url: string; refusal: Refusal } | null;

/** What the results of one transaction teach the guards, and what they show of the rules that they test. */
export class GuardBatch {
  readonly #tx: Tx;
  readonly #urls: UrlBatch;
  readonly #index: IndexBatch;
  readonly #guards = new Map<number, Guards>();
  readonly #memberships = new Map<number, Membership>();
  readonly #visited = new Set<UrlRow>();
  readonly #judged = new Map<UrlRow, { address: Address; novelty: Novelty }>();
  readonly #results: { row: UrlRow; guards: Guards; result: Omit<Result, "links" | "isDeadEnd"> }[] = [];
  /** The links on each page that a rule has kept out of the queue. */
  readonly #refusedLinks = new Map<UrlRow, Map<string, Rule>>();

  constructor(tx: Tx, urls: UrlBatch, index: IndexBatch) {
    this.#index = index;
    this.#tx = tx;
    this.#urls = urls;
  }

  /** Call it with the visited URLs, and those that gave a page, before their results are settled. */
  async load(rows: UrlRow[], readings: { row: UrlRow }[]): Promise<void> {
    const unindexedIds = rows.flatMap(({ id, state }) => (state === "indexed" ? [] : id));
    const oneOfEachQueue = new Map(readings.map(({ row }) => [row.queueId, row]));
    const [memberships] = await together([
      membershipsOf(this.#tx, unindexedIds),
      together([...oneOfEachQueue.values()].map((row) => this.#guardsOf(row))),
    ]);
    for (const [id, membership] of memberships) this.#memberships.set(id, membership);
  }

  /** Judges a page that may be indexed. Returns a refusal if it is a sample that only confirms its rule. */
  async judgePage(row: UrlRow, { signature, links, hash }: PageReading): Promise<Refusal | null> {
    const guards = await this.#guardsOf(row);
    if (!guards) return null;
    const address = guards.addressOf(row.url);
    const novelty = guards.judge(address, { url: row.url, signature, links });
    this.#judged.set(row, { address, novelty });
    const tested = this.#ruleTestedBy(row);
    if (!tested) return null;
    // An exact copy is left to be found as a duplicate, which adds to the evidence for a session id.
    if (tested.kind === "session-id" && this.#index.otherIndexedPages(row, (other) => other.hash === hash).length > 0)
      return null;
    await this.#urls.lookUpLinks(links);
    // A sample that is fetched again was no dead end the first time, or it would have been indexed.
    const isDeadEnd = !this.#index.get(row.id)?.reader && links.every((link) => this.#urls.idOf(link) !== undefined);
    return confirmsRule(tested, { novelty, isDeadEnd }) ? refusalBy(tested) : null;
  }

  /** Null if the page is not indexed. */
  noveltyOf(row: UrlRow): Novelty | null {
    return row.state === "indexed" ? (this.#judged.get(row)?.novelty ?? "new") : null;
  }

  /** Returns the function that takes session ids out of this page's links. */
  async rewriterFor(row: UrlRow, settings: GuardSettings): Promise<Rewrite> {
    const guards = await this.#guardsOf(row);
    const host = hostOf(row.url);
    return (link) => {
      const rewritten = guards?.withoutSessionId(link, settings);
      if (!rewritten || hostOf(link) !== host) return null;
      return { url: rewritten.url, refusal: this.refuseLink(row, link, rewritten.rule, rewritten.url) };
    };
  }

  /** Lists a page's link under the rule, and returns the refusal to discover it with. */
  refuseLink(row: UrlRow, link: string, rule: Rule, instead?: string): Refusal {
    getOrAdd(this.#refusedLinks, row, () => new Map()).set(truncateUrl(link), rule);
    return refusalBy(rule, instead);
  }

  /** Call it when a visit has been settled, with the state that its URL had before, and the duplicates found so far. */
  async noteVisit(
    row: UrlRow,
    was: UrlRow["state"],
    { gavePage, duplicates }: { gavePage: boolean; duplicates: Iterable<UrlRow> },
  ): Promise<void> {
    this.#visited.add(row);
    const isIndexed = row.state === "indexed";
    const isFirstVisit = was === "new" && row.state !== "new";
    if (!isFirstVisit && (was === "indexed" || !isIndexed)) return;
    const guards = await this.#guardsOf(row);
    if (!guards) return;
    const { address = guards.addressOf(row.url), novelty = null } = this.#judged.get(row) ?? {};
    // A copy may take the place of its original in the index.
    const twin =
      row.reason === "duplicate"
        ? this.#urls.withId(row.targetId ?? 0)
        : [...duplicates].find(({ targetId }) => targetId === row.id);
    const original = twin?.url ?? null;
    const answer = { reason: isIndexed ? null : row.reason, novelty, gavePage, original };
    const result = { id: row.id, url: row.url, ...address, isFirstVisit, ...answer, tests: this.#ruleTestedBy(row) };
    this.#results.push({ row, guards, result });
  }

  /** Call it after discovery, with the links of each page and the URLs that were new. */
  async learn(linksByPage: Map<number, string[]>, discovered: ReadonlySet<string>, sites: StoredSites): Promise<void> {
    const unclaimed = new Set(discovered);
    await this.#urls.load([...new Set(this.#results.flatMap(({ row }) => row.foundOn ?? []))]);
    const credited = new Set<number>();
    for (const { row, guards, result } of this.#results) {
      const links = linksByPage.get(row.id) ?? [];
      // A new URL counts for the first page that linked to it.
      const isDeadEnd = links.filter((url) => unclaimed.delete(url)).length === 0;
      const yielded = guards.record({ ...result, links, isDeadEnd }, this.#tx.now);
      if (yielded !== "nothing") await this.#creditLeads(row, yielded, credited);
      if (guards.takeNewSessionId()) await queueWithoutSessionIds(this.#tx, this.#urls, sites, guards, row);
    }
  }

  /** Call it after the URLs have been saved. Returns whether it queued any more. */
  async save(busyQueueIds?: ReadonlySet<number>): Promise<boolean> {
    const tx = this.#tx;
    const undone = new Map([...this.#guards].map(([queueId, guards]) => [queueId, guards.takeUndone()]));
    const queueIds = new Set([...undone.keys(), ...[...this.#visited].flatMap(({ queueId }) => queueId ?? [])]);
    if (queueIds.size === 0) return false;
    await saveGuards(tx, this.#guards);
    await this.#saveTests();
    await this.#saveRefusedLinks();
    const rules = await rulesOfQueues(tx, [...queueIds]);
    await markUndone(tx, rules, (queueId) => undone.get(queueId));
    return reviewIdleQueues(tx, rules, busyQueueIds);
  }

  /** Null for a URL that is in no queue, as a page is that the spam gate fetched. */
  async #guardsOf({ kind, queueId }: UrlRow): Promise<Guards | null> {
    if (kind !== "page" || queueId === null) return null;
    const guards = this.#guards.get(queueId) ?? (await loadGuards(this.#tx, queueId));
    this.#guards.set(queueId, guards);
    return guards;
  }

  #ruleTestedBy({ id }: UrlRow): Membership | null {
    const membership = this.#memberships.get(id);
    return membership?.isSample ? membership : null;
  }

  /** Credits the pages through which a fruitful one was found, as far back as they had nothing of their own. */
  async #creditLeads(row: UrlRow, yielded: Yield, credited: Set<number>): Promise<void> {
    let { foundOn } = row;
    for (let step = 0; step < MAX_LEAD_STEPS && foundOn !== null && !credited.has(foundOn); step++) {
      credited.add(foundOn);
      const [lead] = await this.#urls.load([foundOn]);
      const isIndexed = lead?.state === "indexed";
      // Links between hosts are many, and it takes a query to load another host's guards.
      if (!lead || (isIndexed && lead.queueId !== row.queueId)) return;
      if (!(await this.#guardsOf(lead))?.creditLead({ id: lead.id, url: lead.url, isIndexed }, yielded)) return;
      ({ foundOn } = lead);
    }
  }

  /** A fetched URL leaves its rule, unless it is a sample that the rule has kept out of the index. */
  async #saveTests(): Promise<void> {
    const fetched = [...this.#visited].filter(({ id, readyAt }) => this.#memberships.has(id) && readyAt === null);
    if (fetched.length === 0) return;
    const idsOf = (isKept: boolean) => fetched.flatMap(({ id, reason }) => (isRuleReason(reason) === isKept ? id : []));
    await this.#tx.run`DELETE FROM rule_urls WHERE url_id IN ${idsOf(false)}`;
    await this.#tx.run`UPDATE rule_urls SET is_sample = 0 WHERE url_id IN ${idsOf(true)}`;
    const tested = fetched.flatMap((row) => this.#ruleTestedBy(row) ?? []);
    for (const [ruleId, { length }] of groupBy(tested, ({ id }) => id))
      await this.#tx.run`UPDATE learnt_rules SET tested = tested + ${length} WHERE id = ${ruleId}`;
  }

  async #saveRefusedLinks(): Promise<void> {
    if (this.#refusedLinks.size === 0) return;
    const tx = this.#tx;
    const shownIds: number[] = [];
    for (const [queueId, pages] of groupBy(this.#refusedLinks, ([{ queueId }]) => queueId)) {
      const refused = [...new Map(pages.flatMap(([, links]) => [...links]))].flatMap(([url, rule]) => {
        const row = this.#urls.withUrl(url);
        return row?.reason === REASON_BY_KIND[rule.kind] ? { urlId: row.id, rule, isKnown: false } : [];
      });
      for (const { urlId } of refused) shownIds.push(urlId);
      if (queueId !== null) await enterRefusals(tx, queueId, refused);
    }
    // A page shows other session ids at each visit. Only its latest are kept, or they would fill the store.
    const outdated = await tx.all<UrlRow>`
      DELETE FROM urls WHERE reason = 'session-id' AND found_on IN ${[...this.#refusedLinks.keys()].map(({ id }) => id)}
        AND NOT (id IN ${shownIds}) AND NOT EXISTS (SELECT 1 FROM pages WHERE url_id = urls.id)
      RETURNING ${URL_COLUMNS}`;
    await tx.run`DELETE FROM rule_urls WHERE url_id IN ${outdated.map(({ id }) => id)}`;
    await subtractFromTallies(tx, outdated);
  }
}
