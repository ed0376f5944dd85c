// Ends the PDF process if it outgrows its memory or outlives its parent. It has a thread of its own, because inflating
// a stream never yields. V8's limits would not do: they leave out the ArrayBuffers that a stream inflates into.
import { writeSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";

const CHECK_EVERY_MS = 10;
const { maxBytes, parent } = workerData as { maxBytes: number; parent: number };

setInterval(() => {
  if (process.ppid !== parent) process.kill(process.pid, "SIGKILL");
  if (process.memoryUsage.rss() <= maxBytes) return;
  try {
    writeSync(2, "out of memory\n");
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}, CHECK_EVERY_MS);
parentPort?.postMessage("watching");
