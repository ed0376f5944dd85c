import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const SECRET = `whsec_${Buffer.from("a secret of more than 24 bytes").toString("base64")}`;

/** A server that logs each request. `answer` gives a status, `{ status, headers, body }`, or nothing for a 200. */
export async function receive(answer = (_request) => undefined) {
  const log = [];
  const server = createServer(async (request, response) => {
    const { method, url: path, headers } = request;
    const entry = { method, path, headers, body: await text(request).catch(() => ""), status: null };
    if (headers["content-type"] === "application/json") Object.assign(entry, { json: JSON.parse(entry.body) });
    log.push(entry);
    const reply = (await answer(entry)) ?? 200;
    const {
      status = 200,
      headers: replyHeaders = {},
      body = "",
    } = typeof reply === "number" ? { status: reply } : reply;
    entry.status = status;
    response.writeHead(status, replyHeaders).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const url = `http://127.0.0.1:${server.address().port}`;
  let told = 0;
  return {
    url,
    log,
    webhook: { type: "webhook", url: `${url}/hook`, secret: SECRET },
    /** The messages accepted since the last call, in order, as "page.added /path". */
    accepted() {
      const fresh = log.slice(told).filter(({ status }) => status === 200);
      told = log.length;
      return fresh.map(({ json }) => `${json.type} ${new URL(json.data.url).pathname}`);
    },
  };
}
