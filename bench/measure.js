import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const FRESHET = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

// Loaded into the measured process. It writes to a pipe of its own, so that the output stays as it is.
const REPORT_USAGE = `data:text/javascript,import { writeSync } from "node:fs";
  process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

/** Runs a Node script to its end, and measures the whole process. */
export async function measure(script, args) {
  const startedAt = performance.now();
  const child = spawn(process.execPath, ["--import", REPORT_USAGE, script, ...args], {
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const [stdout, stderr, usage, [code]] = await Promise.all([...child.stdio.slice(1).map(text), once(child, "exit")]);
  if (code !== 0) throw new Error(`${script} ${args[0]} failed:\n${stderr}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(usage);
  return {
    stdout,
    seconds: (performance.now() - startedAt) / 1000,
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
    megabytes: maxRSS / 1024,
  };
}

export async function inScratchFolder(use) {
  const folder = mkdtempSync(join(tmpdir(), "freshet-bench-"));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The run with the median time. */
export async function medianOfThree(run) {
  const runs = [await run(), await run(), await run()];
  return runs.sort((a, b) => a.seconds - b.seconds)[1];
}
