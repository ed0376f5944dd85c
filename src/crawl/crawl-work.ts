import type { Batch, Visit } from "../core/work.ts";
import type { TurnParts, Work } from "../fetch/turn.ts";
import { readerId } from "../parse/reader-id.ts";
import { Prober } from "./prober.ts";
import { RobotsKeeper } from "./robots-keeper.ts";
import { type Party, visit } from "./visit.ts";
import { Visitor } from "./visitor.ts";

/** The crawler's turn on a host: it visits the queue's URLs, under robots.txt. */
export function crawlWork({ context, claimed, profile, gate, namedOrigins, report }: TurnParts): Work {
  const visitor = new Visitor({ context, profile, gate, root: claimed.root, report });
  const reader = readerId({ agent: context.agent.token });
  let party: Party | undefined;

  const gather = ({ robots: files, probes }: Batch): Party => {
    const robots = new RobotsKeeper(visitor, files);
    return { visitor, robots, prober: new Prober(visitor, robots, probes) };
  };
  const record = (visit: Visit | null) => {
    if (!visit) return;
    context.stats.answered ||= wasAnswered(visit);
    report({ visits: [visit] });
  };

  return {
    async doBatch(order) {
      const batch = await context.store.take({ ...order, lease: claimed.lease, reader });
      if (!batch) return false;
      for (const origin of batch.namedOrigins) namedOrigins.add(origin);
      const ready = party ?? gather(batch);
      party = ready;
      await Promise.all(batch.tasks.map(async (task) => record(await visit(ready, task))));
      return true;
    },
  };
}

function wasAnswered({ outcome, response }: Visit): boolean {
  const isDisallowed = outcome.type === "skipped" && outcome.reason === "robots-disallowed";
  return isDisallowed || (response !== null && response.status < 500 && response.status !== 429);
}
