import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withManual } from "./manual.js";
import { FRESHET, inScratchFolder, measure, sample } from "./measure.js";

const SETTLING_MS = 15_000;
const MEASURED_MS = 60_000;

/** A worker with the manual in its store, and nothing due. */
export function idle() {
  return withManual((crawl) =>
    inScratchFolder(async (folder) => {
      const db = join(folder, "bench.db");
      await crawl(db);
      let worker;
      const onStart = (child) => {
        worker = child;
      };
      const done = measure(FRESHET, ["worker", "--db", db], { onStart });
      await sleep(SETTLING_MS);
      const before = sample(worker.pid);
      await sleep(MEASURED_MS);
      const after = sample(worker.pid);
      worker.kill();
      await done;
      const value = (100_000 * (after.cpuSeconds - before.cpuSeconds)) / MEASURED_MS;
      return [
        { name: "Idle worker", value, unit: "% of a core", atMost: 1 },
        { name: "  memory", value: after.megabytes, unit: "MB" },
      ];
    }),
  );
}
