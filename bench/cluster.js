import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { startPostgres } from "../test/support/postgres.js";
import { FRESHET, measure } from "./measure.js";

const HOSTS = 200;
const RESPONSE_MS = 500;
const CONCURRENCY = "10";
const WARM_UP_MS = 15_000;
const COUNTED_MS = 30_000;

/** Slow sites and workers capped in concurrency, so that the processor is not the limit. */
export async function cluster() {
  const postgres = await startPostgres({ durable: true });
  let answered = 0;
  const server = createServer(async (request, response) => {
    await sleep(RESPONSE_MS);
    const number = /^\/(\d{0,6})$/.exec(request.url)?.[1];
    if (number === undefined) return response.writeHead(404).end();
    answered++;
    response.writeHead(200, { "content-type": "text/html" }).end(pageOf(request.headers.host, Number(number)));
  });
  await once(server.listen(0, "0.0.0.0"), "listening");
  const seeds = Array.from({ length: HOSTS }, (_, n) => `http://127.0.2.${n + 1}:${server.address().port}/`);

  const rateOf = async (count) => {
    const db = `${postgres.url}?schema=with_${count}`;
    await measure(FRESHET, ["add", ...seeds, "--db", db]);
    const start = () =>
      spawn(process.execPath, [FRESHET, "worker", "--concurrency", CONCURRENCY, "--db", db], { stdio: "ignore" });
    const workers = Array.from({ length: count }, start);
    // Until robots.txt, the sitemap and the probe of every host are out of the way.
    await sleep(WARM_UP_MS + (4 * HOSTS * RESPONSE_MS) / CONCURRENCY / count);
    answered = 0;
    await sleep(COUNTED_MS);
    const rate = (1000 * answered) / COUNTED_MS;
    await Promise.all(workers.map((worker) => worker.kill() && once(worker, "exit")));
    return rate;
  };
  try {
    const [one, four] = [await rateOf(1), await rateOf(4)];
    return [
      { name: "Cluster: one worker", value: one, unit: "pages/s" },
      { name: "  four workers", value: four, unit: "pages/s" },
      { name: "  four against one", value: four / one, unit: "times", atLeast: 3.5 },
    ];
  } finally {
    server.close().closeAllConnections();
    await postgres.close();
  }
}

function pageOf(host, number) {
  const letters = createHash("shake256", { outputLength: 600 })
    .update(host + number)
    .digest("base64");
  const links = Array.from({ length: 10 }, (_, n) => `<a href="/${10 * number + n + 1}">more</a>`);
  return `<title>Page ${number}</title><p>${letters.replace(/[\d+/]/g, " ")}</p><nav>${links.join(" ")}</nav>`;
}
