import type { Command } from "commander";
export function demoCommand(_: Command): void {}
