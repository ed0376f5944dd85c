import { expect, onTestFinished, test, vi } from "vitest";
import { BodyBuffer } from "../../src/net/http/body-buffer.ts";

const KB = 1024;

/** The sizes that are allocated while these chunks arrive, in kB. */
function allocationsFor(claimedKb, chunkKbs) {
  const allocate = vi.spyOn(Buffer, "allocUnsafeSlow");
  onTestFinished(() => allocate.mockRestore());
  const chunks = chunkKbs.map((size, index) => Buffer.alloc(size * KB, index));
  const body = new BodyBuffer(10_000 * KB, claimedKb * KB);
  for (const chunk of chunks) body.append(chunk);
  expect(body.take().equals(Buffer.concat(chunks))).toBe(true);
  return allocate.mock.calls.map(([size]) => size / KB);
}

test("a large body of a known length is allocated once", () => {
  expect(allocationsFor(300, [64, 64, 64, 64, 44])).toEqual([300]);
});

test("a claimed length reserves memory only in proportion to what has arrived", () => {
  expect(allocationsFor(9000, [1, 1, 70])).toEqual([64, 16 * 72, 72]);
});

test("a body may overrun its claimed length", () => {
  expect(allocationsFor(2, [2, 1, 5])).toEqual([2, 4, 8]);
});
