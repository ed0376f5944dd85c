// The hosts that may not be crawled: those on a block list, and those that the spam gate or the operator rejected.

import { batchesOf } from "../../core/collections.ts";
import { domainOf, hostAndParentDomains, siteNameOf, withoutPort } from "../../core/domain.ts";
import type { Tx } from "../../db/sql.ts";
import type { SiteSource } from "../records.ts";

interface HostBlock {
  name: string;
  /** The block list's name. Null if the host was rejected instead. */
  list: string | null;
  /** 1 if a link to this host counts against the site that has it. */
  taints: number;
  /** False if it is only the spam gate's own verdict. */
  isByOperator: boolean;
}

/** A row of `screenings`. */
interface VerdictRow {
  name: string;
  taints: number;
  source: SiteSource;
  isBarred: number;
  isFinal: number;
}

const NAME_BATCH_SIZE = 5000;

/**
 * The block on each of these hosts that has one. A list's entry also covers its subdomains. A verdict covers its host,
 * or the whole domain if the site was found by a link. A rejection that names no port covers them all.
 * The operator's acceptance overrides any list.
 */
export async function blocksOn(tx: Tx, hosts: string[]): Promise<Map<string, HostBlock>> {
  const namesOf = new Map([...new Set(hosts)].map((host) => [host, hostAndParentDomains(host)]));
  const listed = new Map<string, HostBlock>();
  const verdicts = new Map<string, VerdictRow>();
  for (const names of batchesOf([...new Set([...namesOf.values()].flat())], NAME_BATCH_SIZE)) {
    const rows = await tx.all<VerdictRow & { list: string | null }>`
      SELECT name, NULL AS list, taints, source, is_barred, is_final FROM screenings
      WHERE name IN ${names} AND (is_barred = 1 OR is_final = 1)
      UNION ALL SELECT name, list, NULL, NULL, NULL, NULL FROM blocked WHERE name IN ${names}`;
    for (const row of rows) {
      if (row.list === null) verdicts.set(row.name, row);
      else listed.set(row.name, { name: row.name, list: row.list, taints: 1, isByOperator: true });
    }
  }
  const blocks = new Map<string, HostBlock>();
  for (const [host, names] of namesOf) {
    const linked = verdicts.get(domainOf(host));
    const name = siteNameOf(host);
    const onAnyPort = verdicts.get(withoutPort(name));
    const verdict =
      verdicts.get(name) ??
      (onAnyPort?.isBarred ? onAnyPort : undefined) ??
      (linked?.source === "link" ? linked : undefined);
    if (verdict && !verdict.isBarred) continue;
    const [listing] = names.flatMap((name) => listed.get(name) ?? []);
    const block =
      listing ??
      (verdict && { name: verdict.name, list: null, taints: verdict.taints, isByOperator: verdict.isFinal === 1 });
    if (block) blocks.set(host, block);
  }
  return blocks;
}
