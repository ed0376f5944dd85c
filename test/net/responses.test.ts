import { setImmediate } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { client, rawServer } from "./harness.ts";

const OK = "HTTP/1.1 200 OK\r\n";
const HELLO = "Content-Length: 5\r\n\r\nhello";
const CHUNKED = `${OK}Transfer-Encoding: chunked\r\n\r\n`;

async function fetchRaw(response: string, pieceBytes = response.length) {
  const server = await rawServer(async (socket) => {
    for (let at = 0; at < response.length; at += pieceBytes) {
      socket.write(response.slice(at, at + pieceBytes), "latin1");
      await setImmediate();
    }
    socket.end();
  });
  const result = await client().get(server.url);
  expect(server.requests).toHaveLength(1);
  return result;
}

describe.each([
  ["at once", undefined],
  ["a byte at a time", 1],
])("a response that arrives %s", (_, pieceBytes) => {
  it.each(
    Object.entries({
      "HTTP/1.0 and no length": "HTTP/1.0 200 OK\r\n\r\nhello",
      "interim responses": `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nContent-Length: 1\r\n\r\n${OK}${HELLO}`,
      "bare line feeds": "HTTP/1.1 200 OK\nContent-Length: 5\n\nhello",
      "no reason phrase": `HTTP/1.1 200\r\n${HELLO}`,
      "junk before the status line": `\r\n\xef\xbb\xbf${OK}${HELLO}`,
      "a space before a colon": `${OK}Content-Length : 5\r\n\r\nhello!`,
      "invalid header lines": `${OK} stray\r\nPHP Warning\r\n: x\r\nbad name: 1\r\n${HELLO}`,
      "a repeated length": `${OK}Content-Length: 5, 5\r\n${HELLO}`,
      "an unreadable length": `${OK}Content-Length: -1\r\n\r\nhello`,
      "bytes after the length": `${OK}${HELLO}<!-- cached -->`,
      "a length as well as chunks": `${OK}Content-Length: 2\r\nTransfer-Encoding: Chunked\r\n\r\n5\r\nhello\r\n0\r\n\r\n`,
      "chunk extensions and trailers": `${CHUNKED}2;a=b\r\nhe\r\n003 \r\nllo\r\n0\r\nX: y\r\n\r\n`,
      "bare line feeds in chunks": `${CHUNKED}5\nhello\n0\n\n`,
      "no blank line after the last chunk": `${CHUNKED}5\r\nhello\r\n0\r\n`,
    }),
  )("is read despite %s", async (_, response) => {
    expect(await fetchRaw(response, pieceBytes)).toMatchObject({ status: 200, text: "hello" });
  });

  it.each([
    ["connection", "nothing", ""],
    ["truncated", "half a head", `${OK}Content-`],
    ["truncated", "half a body", `${OK}Content-Length: 9\r\n\r\nhello`],
    ["truncated", "half a chunk", `${CHUNKED}9\r\nhello`],
    ["truncated", "no last chunk", `${CHUNKED}5\r\nhello\r\n`],
    ["bad-response", "another protocol", "SSH-2.0-OpenSSH\r\n"],
    ["bad-response", "no head", "<p>hello".repeat(200)],
    ["bad-response", "an upgrade", "HTTP/1.1 101 Switching\r\n\r\n"],
    ["bad-response", "two lengths", `${OK}Content-Length: 4\r\n${HELLO}`],
    ["bad-response", "a bad chunk size", `${CHUNKED}hello\r\n`],
    ["bad-response", "an overlong chunk", `${CHUNKED}2\r\nhello\r\n0\r\n\r\n`],
  ])("fails as %s when it is %s", async (reason, _, response) => {
    expect(await fetchRaw(response, pieceBytes)).toMatchObject({ reason });
  });
});

it("keeps header bytes, unfolds lines and lists repeats", async () => {
  const fields = 'ETag: W/"\xe9"\r\nX-Name: \xc3\xa0\r\nX-Long: a\r\n\t b\r\nSet-Cookie: a=1\r\nset-cookie:b=2\r\n';
  const { headers } = await fetchRaw(OK + fields + HELLO);
  expect(["etag", "x-name", "x-long", "x-none"].map((name) => headers?.get(name))).toEqual([
    'W/"\xe9"',
    "\xc3\xa0",
    "a b",
    null,
  ]);
  expect(headers?.all("set-cookie")).toEqual(["a=1", "b=2"]);
});

it("reads up to 256 KB of headers, interim responses included", async () => {
  expect(await fetchRaw(`${OK}X: ${"x".repeat(250_000)}\r\n${HELLO}`)).toMatchObject({ text: "hello" });
  expect(await fetchRaw(`${OK}X: ${"x".repeat(270_000)}\r\n${HELLO}`)).toMatchObject({ reason: "bad-response" });
  expect(await fetchRaw("HTTP/1.1 100 \r\n\r\n".repeat(20_000) + OK + HELLO)).toMatchObject({ reason: "bad-response" });
});

it.each([204, 304])("does not wait for the body that a %i declares", async (status) => {
  const server = await rawServer((socket) => socket.write(`HTTP/1.1 ${status} X\r\nContent-Length: 99999999\r\n\r\n`));
  expect(await client().get(server.url)).toMatchObject({ status, text: "" });
});

it.each([
  ["declared", `${OK}${HELLO}`],
  ["chunked", `${CHUNKED}5\r\nhello\r\n`],
  ["open-ended", `${OK}\r\nhello`],
])("refuses a %s body past the limit, or keeps its start", async (_, response) => {
  const { url } = await rawServer((socket) => socket.write(response));
  expect(await client().get(url, { maxBodyBytes: 4 })).toMatchObject({ reason: "too-large" });
  expect(await client().get(url, { maxBodyBytes: 4, keepStart: true })).toMatchObject({ text: "hell" });
});

it("does not read trailers without end", async () => {
  const { url } = await rawServer((socket) => socket.write(`${CHUNKED}0\r\n${"X: y\r\n".repeat(100_000)}`));
  expect(await client().get(url, { maxBodyBytes: 5 })).toMatchObject({ reason: "too-large" });
});

it("returns a body of exactly the limit, alone in its ArrayBuffer", async () => {
  const { url } = await rawServer((socket) => socket.write(OK + HELLO));
  expect((await client().get(url, { maxBodyBytes: 5 })).body?.buffer.byteLength).toBe(5);
});
