import { once } from "node:events";
import { createServer } from "node:net";
import { FreshetError } from "../core/errors.ts";

/** With an address that the machine lacks, every request would fail, and every host be blamed for it. */
export async function checkSourceAddress(address: string | undefined): Promise<void> {
  if (address === undefined) return;
  const server = createServer().listen(0, address);
  try {
    await once(server, "listening");
  } catch {
    throw new FreshetError("usage", `The source address ${address} is not one of this machine's.`);
  }
  server.close();
}
