import { spawnSync } from "node:child_process";
import { networkInterfaces } from "node:os";

/**
 * Real manuals link to the outside. Those links are out of scope, but a benchmark should not rest on that, so this
 * runs the script again in a network namespace that has only loopback.
 */
export function isolateFromNetwork() {
  const isIsolated = Object.values(networkInterfaces()).every((addresses) =>
    addresses.every(({ internal }) => internal),
  );
  if (isIsolated) return;
  const asRoot = process.getuid?.() === 0 ? [] : ["--map-current-user", "--keep-caps"];
  const inNamespace = (command, stdio) =>
    spawnSync("unshare", [...asRoot, "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...command], {
      stdio,
    });
  if (inNamespace(["true"], "ignore").status !== 0) {
    console.error("Benchmarks need Linux, with unshare and ip, to make a network that has only loopback.");
    process.exit(1);
  }
  process.exit(inNamespace(process.argv, "inherit").status ?? 1);
}
