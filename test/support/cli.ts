import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { ON_POSTGRES, scratchFolder, scratchStore } from "./stores.ts";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** The built command, in a folder of its own, where every host name means loopback. */
export function cli(db = ON_POSTGRES ? scratchStore() : undefined) {
  const folder = scratchFolder();
  const start = (args, env = {}) => {
    const child = spawn(process.execPath, [MAIN, ...args], {
      cwd: folder,
      env: { FRESHET_RESOLVE: "*=127.0.0.1", FRESHET_DB: db, ...env },
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const done = Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { child, done: done.then(([stdout, stderr, [code]]) => ({ stdout, stderr, code })) };
  };
  const run = (args, env?) => start(args, env).done;
  const json = async (args, env?) =>
    (await run([...args, "--json"], env)).stdout
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return { folder, start, run, json };
}
