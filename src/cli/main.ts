#!/usr/bin/env node
import { tuneV8 } from "./tune-v8.ts";

const command = process.argv[2];
// A thread takes as long to load as the program does. These commands need theirs at once, so all load together.
if (command === "crawl") (await import("../db/store.ts")).preloadSqlite();
if (command === "get" || command === "crawl") (await import("../parse/reader-thread.ts")).preloadReader();
const { runProgram } = await import("./program.ts");

// `get` is over too soon to gain from it.
if (command !== "get") tuneV8();

await runProgram();
