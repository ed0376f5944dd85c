import { FEEDS } from "./feeds.js";
import { FILES } from "./files.js";
import { HTTP } from "./http.js";
import { PAGES } from "./pages.js";
import { SITES } from "./sites.js";
import { SPAM } from "./spam.js";
import { WORDS } from "./words.js";

export const TARGETS = Object.fromEntries(
  Object.entries({ ...PAGES, ...SITES, ...FEEDS, ...FILES, ...HTTP, ...WORDS, ...SPAM }).map(([name, target]) => [
    name,
    { name, ...target },
  ]),
);
