import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Command } from "commander";
import { Freshet } from "../../engine/freshet.ts";
import { type DemoWeb, serveDemoWeb } from "../demo-web.ts";
import { interruption } from "../session.ts";
import { progressDisplay, summaryLines } from "../summary.ts";
import { print, showProgress, styled } from "../terminal.ts";
import { changeLine } from "./changes.ts";
import { inspectionLines } from "./inspect.ts";
import { hitLines } from "./search.ts";

export function demoCommand(program: Command): void {
  const command = program.command("demo").description("crawl a small built-in web on loopback; --db keeps the result");

  command.action(async () => {
    const folder = await mkdtemp(join(tmpdir(), "freshet-demo-"));
    const web = await serveDemoWeb();
    const db = command.optsWithGlobals().db ?? join(folder, "demo.db");
    let freshet: Freshet | undefined;
    try {
      freshet = await Freshet.open({ db, resolve: ["*.test=127.0.0.1"], delay: "50ms" });
      await tour(freshet, web, interruption());
    } finally {
      await freshet?.close();
      web.close();
      await rm(folder, { recursive: true });
    }
  });
}

async function tour(freshet: Freshet, web: DemoWeb, signal: AbortSignal): Promise<void> {
  const seeds = [web.riverUrl, web.libraryUrl];
  const step = async (command: string, run: () => Promise<string[]>) => {
    if (signal.aborted) return;
    await print(styled("cyan", `$ freshet ${command}`));
    const lines = await run();
    showProgress("");
    await print(`${lines.join("\n").trimEnd()}\n`);
  };
  const crawl = () =>
    step(`crawl ${seeds.join(" ")}`, async () =>
      summaryLines(await freshet.crawl(seeds, { signal, onProgress: progressDisplay() })),
    );

  await print("Two small sites are now running on this machine. Nothing leaves it.\n");
  await crawl();
  for (const query of ["spring flood", "春汛"]) {
    await step(`search ${query}`, async () => (await freshet.search(query)).flatMap(hitLines));
  }
  const refused = `${web.riverUrl}members/list`;
  await step(`inspect ${refused}`, async () => inspectionLines(await freshet.inspect(refused)));
  if (signal.aborted) return;

  const { cursor: since } = await freshet.status();
  web.moveOn();
  await print("Now the river rises, and the duck race is called off.\n");
  await crawl();
  await step(`changes --since ${since}`, async () => {
    const lines = [];
    for await (const change of freshet.changes({ since })) lines.push(changeLine(change));
    return lines;
  });
  await print("To crawl a site of your own: freshet crawl https://example.com/docs/");
}
