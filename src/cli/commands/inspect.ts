import type { Command } from "commander";
import type { FoundVia, Inspection } from "../../core/records.ts";
import { withFreshet } from "../session.ts";
import { jsonLine, print, table } from "../terminal.ts";

export function inspectCommand(program: Command): void {
  const command = program
    .command("inspect")
    .description("explain how a URL was found, what decided its fate, and when it is fetched")
    .argument("<url>");

  command.action((url: string) =>
    withFreshet(command, { create: false }, async ({ freshet, json }) => {
      const inspection = await freshet.inspect(url);
      await print(json ? jsonLine(inspection) : inspectionLines(inspection).join("\n"));
    }),
  );
}

const WAYS: Record<FoundVia, string> = {
  seed: "as a seed",
  link: "by a link on",
  redirect: "by a redirect from",
  canonical: "as the canonical address of",
  sitemap: "in the sitemap",
  robots: "in robots.txt, or at the usual place for a sitemap",
};

export function inspectionLines(it: Inspection): string[] {
  const { found } = it;
  const rows: [string, string | null][] = [
    ["URL", it.url],
    ["State", it.state === "new" && it.queued ? "queued" : it.state],
    ["Reason", it.reason && `${it.reason}: ${it.explanation}`],
    ["Rule", it.detail],
    ["Title", it.title],
    ["Site", it.site],
    [
      "Found",
      found && `${[WAYS[found.via], found.on].filter(Boolean).join(" ")}, at depth ${found.depth}, ${found.at}`,
    ],
    ["Last fetch", it.fetchedAt ? `${it.fetchedAt}, HTTP ${it.status}` : "no answer so far"],
    ["Last change", it.changedAt],
    ["Next fetch", it.nextFetchAt ? `${it.nextFetchAt}: ${it.nextFetchWhy}` : it.nextFetchWhy],
  ];
  return table(rows.filter((row): row is [string, string] => row[1] !== null));
}
