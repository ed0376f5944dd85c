import { pipeline } from "node:stream/promises";
import { type Command, Option } from "commander";
import { FORMATS } from "../formats.ts";
import { withFreshet } from "../session.ts";
import { count, tell } from "../terminal.ts";
import { writeWhole } from "../write-whole.ts";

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
