import type { Store } from "../store/store.ts";

/** Makes every committed change visible in the log. */
export async function catchUpLog(store: Store): Promise<void> {
  for (let more = await store.hasUnnumberedChanges(); more; ) more = await store.numberChanges();
}

/** Brings search up to the change log as it stands now, in transactions short enough to let a crawl go on. */
export async function catchUpSearch(store: Store): Promise<void> {
  let lag = await store.searchLag();
  if (lag > 0) await catchUpLog(store);
  while (lag > 0) {
    const applied = await store.updateSearch();
    lag = applied > 0 ? lag - applied : 0;
  }
}
