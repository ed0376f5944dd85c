import type { OperationGroups, StoreOf } from "../../db/operations.ts";
import type { PageStore } from "../../pages/index.ts";
import { draftSearch } from "./index/draft.ts";
import { indexWaiting, searchBacklog, searchLag, updateSearch } from "./index/indexing.ts";
import { keepUpIndex } from "./index/upkeep.ts";
import { search } from "./query/search.ts";
import { suggest } from "./query/suggestions.ts";

export const SEARCH_OPERATIONS = {
  read: { search, suggest, searchLag, searchBacklog, draftSearch },
  snapshot: { updateSearch, indexWaiting, keepUpIndex },
} satisfies OperationGroups;

export type SearchStore = StoreOf<typeof SEARCH_OPERATIONS> & PageStore;
