import type { Command } from "commander";
import { jsonLine } from "../../core/controls.ts";
import { withFreshet } from "../session.ts";
import { count, print, showProgress, tell } from "../terminal.ts";

export function copyCommand(program: Command): void {
  const command = program
    .command("copy")
    .description("copy the SQLite store into an empty PostgreSQL database, with its change cursors")
    .argument("<address>", "as in postgres://user:password@host/database");

  command.action((target: string) =>
    withFreshet(command, { create: false }, async ({ freshet, json }) => {
      const onProgress = (table: string, rows: number) =>
        process.stderr.isTTY && showProgress(`${table}: ${count(rows, "row")}`);
      const rows = await freshet.copyTo(target, { onProgress });
      if (json) await print(jsonLine(rows));
      const { urls = 0, contents = 0, changes = 0 } = rows;
      tell(
        `Copied ${count(urls, "URL")}, ${count(contents, "indexed page")} and ${count(changes, "change")}. Use the new store with --db.`,
      );
    }),
  );
}
