import { readFile, stat } from "node:fs/promises";
import { FreshetError } from "../core/errors.ts";

const LARGEST_FILE_BYTES = 64 * 1024 * 1024;

/** For a file that the operator named. */
export async function readNamedFile(path: string): Promise<Uint8Array> {
  try {
    if ((await stat(path)).size > LARGEST_FILE_BYTES) throw new Error("it is larger than 64 MB");
    return await readFile(path);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const why = code === "ENOENT" ? "there is no such file" : code === "EISDIR" ? "it is a folder" : message;
    throw new FreshetError("usage", `Cannot read ${path}: ${why}.`);
  }
}
