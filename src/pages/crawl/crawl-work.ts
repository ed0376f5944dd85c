import { steadyNow } from "../../core/clock.ts";
import { getOrAdd } from "../../core/collections.ts";
import { SECOND } from "../../core/duration.ts";
import type { TurnContext, TurnWork } from "../../frontier/index.ts";
import type { PageStore } from "../store/operations.ts";
import type { CrawlResults, Task } from "../task-records.ts";
import { HostCrawler } from "./host-crawler.ts";
import type { Session, Sessions } from "./login/sessions.ts";
import { SignedInCrawler } from "./login/signed-in-crawler.ts";
import type { RenderService } from "./rendering/render-service.ts";

/** Workers queue the pages that are due about this often. */
const QUICK_BATCH_MS = SECOND;

/** The work of a turn on a page queue: takes batches of URLs from the store and visits them. */
export function crawlWork(
  turn: TurnContext<CrawlResults>,
  store: PageStore,
  renderService: RenderService,
  sessions: Sessions,
): TurnWork {
  const crawler = new HostCrawler(turn, renderService, { mayRunScripts: true });
  const signedInCrawlers = new Map<Session, SignedInCrawler>();
  const { lease, root } = turn.claimed;
  const signInOf = (task: Task | undefined) => {
    const signIn = task ? turn.profile.signInFor(task.url) : null;
    // A sitemap may lie in another site, whose session must not be able to stop this one.
    return signIn && (task?.kind === "page" ? signIn : turn.profile.signInFor(root));
  };
  return {
    async doBatch(order) {
      const startedAt = steadyNow(turn.context.clock);
      const taken = await store.takeTasks({ ...order, lease, reader: crawler.reader });
      if (!taken) return false;
      // A site may have credentials for some of its directories. Tasks that need others wait for a later batch.
      const signIn = signInOf(taken.tasks[0]);
      const batch = { ...taken, tasks: taken.tasks.filter((task) => signInOf(task) === signIn) };
      if (signIn) {
        const session = sessions.of(signIn);
        const create = () => new SignedInCrawler({ turn, store, renderService, notify: sessions.notify }, session);
        await getOrAdd(signedInCrawlers, session, create).runBatch(batch, order.limit);
      } else await crawler.runBatch(batch, order.limit, (visitContext, task) => crawler.visit(visitContext, task));
      // A few quick revisits seldom leave more to do. Ending now lets their results and the lease's last report share
      // one transaction. If they do find new links, the queue is simply claimed again.
      const isLast = batch.tasks.length < order.limit && batch.tasks.every(({ isIndexed }) => isIndexed);
      return signIn !== null || !isLast || steadyNow(turn.context.clock) - startedAt > QUICK_BATCH_MS;
    },
  };
}
