import type { Command } from "commander";
import { sum } from "../../core/collections.ts";
import type { SiteStatus, Status } from "../../core/records.ts";
import { withFreshet } from "../session.ts";
import { describeTrouble, reasonLines } from "../summary.ts";
import { count, jsonLine, plain, print, table } from "../terminal.ts";

const SITES_SHOWN = 50;

export function statusCommand(program: Command): void {
  const command = program.command("status").description("show sites, queues, errors and workers");

  command.action(() =>
    withFreshet(command, { create: false }, async ({ freshet, json }) => {
      const status = await freshet.status();
      await print(json ? jsonLine(status) : statusLines(status).map(plain).join("\n"));
    }),
  );
}

function statusLines({ sites, hosts, workers, indexed, queued, skipped, failed, cursor }: Status): string[] {
  const largest = sites.toSorted((a, b) => b.indexed - a.indexed).slice(0, SITES_SHOWN);
  const sections = [
    [
      `${count(indexed, "page")} indexed on ${count(sites.length, "site")}; ${count(queued)} queued. The change log ends at ${cursor}.`,
    ],
    sites.length === 0
      ? []
      : table([["Site", "Indexed", "Queued", "Skipped", "Failed", "Pass"], ...largest.map(siteRow)]),
    sites.length > SITES_SHOWN ? [`These are the ${SITES_SHOWN} largest. --json lists them all.`] : [],
    reasonLines("Skipped", skipped),
    reasonLines("Failed", failed),
    hosts.length === 0 ? [] : ["Hosts in trouble:", ...hosts.map((host) => `  ${describeTrouble(host)}`)],
    workers.map(
      ({ machine, pid, startedAt, leases }) =>
        `Worker ${pid} on ${machine}, since ${startedAt}: ${count(leases, "lease")}`,
    ),
  ];
  return sections.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? ["", ...lines] : lines));
}

function siteRow({ url, indexed, queued, skipped, failed, pass }: SiteStatus): string[] {
  const counts = [indexed, queued, sum(Object.values(skipped)), sum(Object.values(failed))].map((amount) =>
    count(amount),
  );
  return [
    url,
    ...counts,
    pass ? (pass.finishedAt ? `finished ${pass.finishedAt}` : `open since ${pass.startedAt}`) : "none",
  ];
}
