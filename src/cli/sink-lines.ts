import { plain } from "../core/controls.ts";
import { isDrained, type SinkStatus } from "../core/sink-records.ts";
import { count, table } from "./terminal.ts";

export function sinkTable(sinks: SinkStatus[]): string[] {
  if (sinks.length === 0) return [];
  const rows = sinks.map(({ name, state, backfilling, lag, delivered, refused, type, target }) => [
    name,
    state === "failing" && backfilling ? "failing in its backfill" : state,
    ...[lag, delivered, refused].map((amount) => count(amount)),
    `${type} at ${target}`,
  ]);
  const errors = sinks.flatMap(({ name, error, failingSince }) =>
    error ? plain(`${name} has been failing since ${failingSince}: ${error}`) : [],
  );
  return [...table([["Sink", "State", "Lag", "Delivered", "Refused", "Destination"], ...rows]), ...errors];
}

/** How the sinks stand at the end of a run. */
export function drainLines(sinks: SinkStatus[]): string[] {
  const lines = sinks.map((sink) => {
    const { name, refused } = sink;
    const refusals = refused > 0 ? ` It has refused ${count(refused, "update")}: freshet sinks refused ${name}` : "";
    return `The sink ${name} ${isDrained(sink) ? "is up to date" : describeBacklog(sink)}.${refusals}`;
  });
  return sinks.every(isDrained)
    ? lines
    : [...lines, 'Nothing is lost. The next run, or "freshet sinks drain", goes on from here.'];
}

function describeBacklog({ lag, retrying, backfilling, error }: SinkStatus): string {
  const left = [backfilling && "the rest of its backfill", lag + retrying > 0 && count(lag + retrying, "change")];
  return `has yet to get ${left.filter(Boolean).join(" and ")}${error ? ` (${error})` : ""}`;
}
