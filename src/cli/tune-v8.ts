// V8's defaults suit a browser tab. These settings hold for all of the command's threads. The library sets none, since
// the process is not its own.
import { setFlagsFromString } from "node:v8";
import { SECOND } from "../core/duration.ts";

const LARGE_PROCESS_BYTES = 512 * 2 ** 20;

/** After a flag is set, Node compiles its own modules afresh. So call this once the program has loaded. */
export function tuneV8(): void {
  // Node 20 optimises any function that is barely warm, which costs a crawl more than it gains. This makes it wait six
  // times as long. Later versions have no such flag.
  if (process.versions.v8.startsWith("11.")) setFlagsFromString("--interrupt-budget=400000");

  // Where memory is plentiful, V8 lets a heap grow to four times what is in use before it collects again. A small process
  // is left so: response bodies count as growth, and a tighter limit would have it collect every few pages.
  const watch = setInterval(() => {
    if (process.resourceUsage().maxRSS * 1024 < LARGE_PROCESS_BYTES) return;
    setFlagsFromString("--heap-growing-percent=70");
    clearInterval(watch);
  }, SECOND).unref();
}
