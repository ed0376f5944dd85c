import type { Hono } from "hono";
import type { Env } from "./context.ts";

export function addDashboard(_app: Hono<Env>): void {}
