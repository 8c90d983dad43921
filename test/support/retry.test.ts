import { expect, test } from "vitest";
import type { Clock } from "../../src/support/clock.ts";
import { retry } from "../../src/support/retry.ts";

/** A clock whose waits end at once, and are noted. */
function notingClock(waits: number[]): Clock {
  return {
    now: () => 0,
    after(delayMs, action) {
      waits.push(delayMs);
      const timer = setImmediate(action);
      return () => clearImmediate(timer);
    },
  };
}

test("the wait doubles up to a minute, and the last error comes out", async () => {
  const waits: number[] = [];
  let calls = 0;
  const work = (): Promise<never> => Promise.reject(new Error(`call ${++calls}`));
  const result = retry(work, { clock: notingClock(waits), shouldRetry: (_, failures) => failures < 9 });
  await expect(result).rejects.toThrow("call 9");
  expect(waits).toEqual([1000, 2000, 4000, 8000, 16_000, 32_000, 60_000, 60_000]);
});

test("an error that asks for a longer wait gets it", async () => {
  const waits: number[] = [];
  const busy = Object.assign(new Error("busy"), { retryAfterMs: 90_000 });
  const work = async (): Promise<string> => (waits.length === 0 ? Promise.reject(busy) : "done");
  expect(await retry(work, { clock: notingClock(waits), shouldRetry: () => true })).toBe("done");
  expect(waits).toEqual([90_000]);
});

test("an abort ends the wait, with the signal's reason", async () => {
  const stop = new AbortController();
  const clock: Clock = { now: () => 0, after: () => () => {} };
  const work = (): Promise<never> => Promise.reject(new Error("down"));
  const result = retry(work, { clock, signal: stop.signal, shouldRetry: () => true });
  setImmediate(() => stop.abort(new Error("stopped")));
  await expect(result).rejects.toThrow("stopped");
});
