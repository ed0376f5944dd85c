import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Serves a folder with nginx on these loopback addresses, all on one free port. */
export async function serveWithNginx(root, addresses, { log = false } = {}) {
  const port = await freePort(addresses[0]);
  const folder = mkdtempSync(join(tmpdir(), "freshet-nginx-"));
  chmodSync(folder, 0o755);
  const temporaryPaths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`);
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; pid nginx.pid; error_log stderr crit; events { worker_connections 1024; }
    http {
      types { text/html html; text/css css; image/svg+xml svg; image/png png; }
      default_type application/octet-stream;
      log_format brief '$status $request_uri';
      access_log ${log ? "access.log brief" : "off"};
      ${temporaryPaths.join(" ")}
      server { ${addresses.map((address) => `listen ${address}:${port};`).join(" ")} root ${root}; }
    }`,
  );
  const PATH = `${process.env.PATH}:/usr/sbin`;
  const nginx = spawn("nginx", ["-p", folder, "-c", "nginx.conf"], { stdio: "inherit", env: { PATH } });
  await once(nginx, "spawn").catch(() => Promise.reject(new Error("This benchmark needs nginx.")));
  await waitForPort(addresses[0], port);
  return {
    origins: addresses.map((address) => `http://${address}:${port}`),
    /** Each request so far, as [status, path]. */
    requests: () =>
      readFileSync(join(folder, "access.log"), "utf8")
        .split("\n")
        .filter(Boolean)
        .map((line) => line.split(" ")),
    async close() {
      nginx.kill();
      await once(nginx, "exit");
      rmSync(folder, { recursive: true });
    },
  };
}

async function freePort(address) {
  const server = createServer().listen(0, address);
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

async function waitForPort(address, port) {
  for (let tries = 0; tries < 100; tries++) {
    const socket = connect(port, address);
    const isUp = await once(socket, "connect").catch(() => false);
    socket.destroy();
    if (isUp) return;
    await sleep(50);
  }
  throw new Error("nginx did not start.");
}
