import { connect } from "node:net";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { until } from "../support/crawler.ts";
import { item, rss } from "../support/feeds.ts";
import { startService, TOKEN } from "../support/service.ts";
import { serve } from "../support/web.ts";

test("a body is read as it was saved, or refused with its cause; one that is cut off is no error of ours", async () => {
  const { url, api, logs } = await startService();
  const post = async (path, body, headers = {}) => {
    const response = await fetch(`${url}/api/v1${path}`, {
      method: "POST",
      body,
      headers: { authorization: `Bearer ${TOKEN}`, ...headers },
    });
    return [response.status, (await response.json()).detail];
  };
  const token = (name) => JSON.stringify({ name, access: "read" });
  const subscription = (subscriber) => JSON.stringify({ url: "http://a.test/", subscriber });
  expect([
    await post("/tokens", `\uFEFF${token("a")}`),
    await post("/tokens", Buffer.from(`\uFEFF${token("b")}`, "utf16le")),
    await post("/tokens", gzipSync(token("c")), { "content-encoding": "gzip" }),
    await post("/subscriptions", Buffer.from(subscription("Jürgen"), "latin1")),
    await post("/subscriptions", subscription("J\ud800rgen")),
  ]).toEqual([
    [201, undefined],
    [201, undefined],
    [415, "Send the body uncompressed."],
    [400, "The body is not UTF-8."],
    [400, "subscriber: it holds half of a surrogate pair"],
  ]);
  expect((await api("/sites/9/urls")).status).toBe(404);

  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  socket.write("POST /indexnow HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n");
  socket.once("data", () => socket.destroy());
  expect(await until(() => logs.find(({ route }) => route === "/indexnow"))).toMatchObject({ status: 400 });
});

test("a stream's id moves past others' changes, and it gives nothing once its token is revoked", async () => {
  const items = [item(1)];
  const web = await serve(() => rss(items));
  const { url, api } = await startService();
  const { token } = (await api("/tokens", { body: { name: "app", access: "subscriptions" } })).body;
  await api("/subscriptions", { token, body: { url: web.url("/own") } });
  await api("/subscriptions", { body: { url: web.url("/other") } });
  const { body } = await fetch(`${url}/api/v1/changes/stream?since=1`, {
    headers: { authorization: `Bearer ${token}` },
  });
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  expect((await reader.read()).value).toBe("id: 2\n\n");

  await api("/tokens/app", { method: "DELETE" });
  items.unshift(item(2));
  await api("/feeds/refresh", { body: { force: true } });
  expect(await reader.read()).toEqual({ done: true, value: undefined });
});
