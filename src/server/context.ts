import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { Caller } from "../engine/tokens.ts";

export interface Env {
  Bindings: HttpBindings;
  Variables: {
    /** The client's IP address, as far as trusted proxies tell. */
    client: string;
    /** Null without a valid token or session. */
    caller: Caller | null;
  };
}

export type RequestContext = Context<Env>;
