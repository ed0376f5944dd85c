import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";

test("the demo crawls, searches and reports changes, and leaves nothing behind", async () => {
  const { run, folder } = cli();
  const { code, stdout } = await run(["demo"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/13 added[\s\S]*What is a freshet\?[\s\S]*Disallow: \/members\/[\s\S]*1 changed, 1 removed/);
  expect(readdirSync(folder)).toEqual([]);
});
