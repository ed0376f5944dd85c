import { mkdir, rename, rm, rmdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { batchesOf } from "../core/collections.ts";
import { markdownDocument } from "../core/front-matter.ts";
import type { Page } from "../core/records.ts";
import type { Update } from "../core/sink-records.ts";
import { decodeEscapes } from "../core/url.ts";
import type { Destination, Settle } from "./destination.ts";
import { writesOf } from "./documents.ts";

const WRITES_AT_ONCE = 16;
/** With these, a name stays within 255 bytes in any script, and a path within the 1,024 of macOS. */
const MOST = { folders: 4, nameLength: 36 };
const RESERVED_ON_WINDOWS = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/;

/** A Markdown file for each page. */
export class Folder implements Destination {
  readonly #root: string;

  constructor({ path }: { path: string }) {
    this.#root = path;
  }

  async deliver(updates: Update[], settle: Settle): Promise<void> {
    const writes = writesOf(updates, settle);
    for (const some of batchesOf(writes, WRITES_AT_ONCE)) {
      const results = await Promise.allSettled(some.map(({ id, page }) => page && this.#write(id, page)));
      for (const result of results) if (result.status === "rejected") throw result.reason;
      // Apart from the writes, since a removal may take their folder with it.
      for (const { id, url, page } of some) if (!page) await this.#remove(id, url);
      for (const write of some) write.settle();
    }
  }

  /** A reader sees the old file or the new, never a part. */
  async #write(id: string, { fetchedAt, importance, ...page }: Page): Promise<void> {
    const file = join(this.#root, ...fileNamesOf(id, page.url));
    await mkdir(dirname(file), { recursive: true });
    await writeFile(draftOf(file, id), markdownDocument({ id, ...page }), { flush: true });
    await rename(draftOf(file, id), file);
  }

  async #remove(id: string, url: string): Promise<void> {
    const names = fileNamesOf(id, url);
    const file = join(this.#root, ...names);
    await Promise.all([file, draftOf(file, id)].map((path) => rm(path, { force: true })));
    // Only an empty folder can be removed this way.
    for (names.pop(); names.length > 0; names.pop()) await rmdir(join(this.#root, ...names)).catch(() => {});
  }
}

/**
 * The folders and the file of a page. The names are only for people to find their way by: the id is what keeps pages
 * apart. Below the host's folder only a file has a dot in its name, so none can collide with a folder or lead upwards.
 */
export function fileNamesOf(id: string, url: string): string[] {
  const { host, pathname, search } = new URL(url);
  const segments = pathname.split("/").slice(1).map(decodeEscapes);
  const name = `${segments.pop()?.replace(/\.(x?html?|php|aspx?|md)$/i, "") || "index"}${decodeEscapes(search)}`;
  const site = host
    .replace(/[^a-z\d.-]/g, "_")
    .slice(-100)
    .replace(/^\.|\.$/g, "_");
  return [unreserved(site), ...segments.slice(0, MOST.folders).map(slugOf), `${slugOf(name)}.${id}.md`];
}

function slugOf(text: string): string {
  const words = text
    .toLowerCase()
    .normalize("NFC")
    .replace(/[^\p{L}\p{M}\p{N}_]+/gu, "-");
  return unreserved([...words].slice(0, MOST.nameLength).join("").replace(/^-|-$/g, "") || "_");
}

function unreserved(name: string): string {
  return RESERVED_ON_WINDOWS.test(name) || name.startsWith("-") ? `_${name}` : name;
}

/** Always the same, so that the next try clears up after a crash. */
function draftOf(file: string, id: string): string {
  return join(dirname(file), `.${id}.part`);
}
