import { createWriteStream } from "node:fs";
import { mkdir, rename, rm, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Command, Option } from "commander";
import { FreshetError } from "../../core/errors.ts";
import { FORMATS } from "../formats.ts";
import { withFreshet } from "../session.ts";
import { count, tell } from "../terminal.ts";

export function exportCommand(program: Command): void {
  const command = program
    .command("export")
    .description("write out the pages now in the index")
    .addOption(new Option("--format <format>").choices(Object.keys(FORMATS)).default("jsonl"))
    .option("--out <file>", "instead of standard output");

  command.action(({ format, out }: { format: keyof typeof FORMATS; out?: string }) =>
    withFreshet(command, { create: false }, async ({ freshet }) => {
      let pages = 0;
      async function* chunks() {
        // Excel reads a file as UTF-8 only if it says so.
        yield (format === "csv" && out !== undefined ? "\uFEFF" : "") + FORMATS[format].header;
        for await (const page of freshet.pages()) {
          pages++;
          yield FORMATS[format].write(page);
        }
      }
      if (out === undefined) return pipeline(chunks, process.stdout, { end: false });
      await writeWhole(out, chunks());
      tell(`Wrote ${count(pages, "page")} to ${out}.`);
    }),
  );
}

/** An export that fails midway leaves the previous one as it was. */
async function writeWhole(path: string, chunks: AsyncIterable<string>): Promise<void> {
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
