import { createWriteStream } from "node:fs";
import { mkdir, rename, rm, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { FreshetError } from "../core/errors.ts";

/** An export that fails midway leaves the previous one as it was. */
export async function writeWhole(path: string, chunks: AsyncIterable<string> | Iterable<string>): Promise<void> {
  const existing = await stat(path).catch(() => null);
  if (existing?.isDirectory()) throw new FreshetError("usage", `${path} is a folder. Name a file with --out.`);
  if (existing && (await stat(`${path}-wal`).catch(() => null))) {
    throw new FreshetError("usage", `${path} is a store. Name another file with --out.`);
  }
  // A device or a pipe cannot be replaced.
  const draft = existing && !existing.isFile() ? path : `${path}.${process.pid}.part`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await pipeline(chunks, createWriteStream(draft));
    if (draft !== path) await rename(draft, path);
  } catch (error) {
    if (draft !== path) await rm(draft, { force: true }).catch(() => {});
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new FreshetError("file", `Cannot write ${path}: ${error.message}`, { cause: error });
  }
}
