import { type Command, Option } from "commander";
import { jsonLine } from "../../core/controls.ts";
import { addWorkerFlags } from "../flags.ts";
import { interruption, openOptionsOf } from "../session.ts";
import { print, tell } from "../terminal.ts";

const SHORTEST_SAFE_TOKEN = 16;

export function serveCommand(program: Command): void {
  const command = program
    .command("serve")
    .description("run a worker, with the HTTP API, the web pages and WebSub")
    .option("--host <address>", "where to listen (default: 127.0.0.1)")
    .option("--port <n>", "(default: 8420)")
    .option("--public-url <url>", "where the world reaches this server; for /bot and WebSub")
    .option("--open-hub", "let the WebSub hub take any public feed as a topic")
    .option("--add-url", "let the public submit sites at /add-url")
    .option(
      "--add-url-picture <n>",
      "ask for a picture's words after this many from one network; 0 always (default: 3)",
    )
    .option("--trust-proxy <cidr...>", "the proxies whose X-Forwarded-For counts")
    .option("--rate-limit <n>", "requests a second for each token, and half that without one (default: 100)")
    .addOption(
      new Option("--log-level <level>")
        .choices(["debug", "info", "warn", "error"])
        .default("info")
        .env("FRESHET_LOG_LEVEL"),
    );
  addWorkerFlags(command);

  command.action(async ({ logLevel: level }: { logLevel: string }) => {
    const token = process.env.FRESHET_TOKEN?.trim() || undefined;
    if (token && token.length < SHORTEST_SAFE_TOKEN) tell("FRESHET_TOKEN is short enough to be guessed.");
    const { serve } = await import("../../server/serve.ts");
    await serve({
      ...openOptionsOf(command),
      token,
      signal: interruption(),
      log: { level },
      // Not in the log, which is often shipped elsewhere.
      async onReady({ url, newToken }) {
        if (command.optsWithGlobals().json) return print(jsonLine({ url, token: newToken }));
        await print(`Freshet is at ${url}/`);
        if (newToken) await print(`The operator's token, shown only this once: ${newToken}`);
      },
    });
  });
}
