import { setTimeout } from "node:timers/promises";

/** Runs `speed` times faster than the real one, and can jump. Servers log by it too, so pauses can be judged. */
export function fastClock(speed = 10) {
  const origin = performance.now();
  let start = Date.now();
  return {
    now: () => Math.floor(start + (performance.now() - origin) * speed),
    sleep: (ms, signal?) => setTimeout(Math.min(ms / speed, 2 ** 30), undefined, { signal }).catch(() => {}),
    skip(ms) {
      start += ms;
    },
  };
}
