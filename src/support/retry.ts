import { type Clock, MINUTE_MS, SECOND_MS, sleep } from "./clock.ts";

export interface RetryOptions {
  readonly clock: Clock;
  /** Once it aborts there is no further try, and `retry` rejects with its reason. */
  readonly signal?: AbortSignal | undefined;
  /** Asked after each failure, which makes it the place to log one. `failures` counts from 1. */
  readonly shouldRetry: (error: unknown, failures: number) => boolean;
  /** How long to wait before the next try, if not `retryDelayMs`. */
  readonly delayMs?: (error: unknown, failures: number) => number;
}

/** Calls `work` until it succeeds. Rejects with its latest error when `shouldRetry` says no. */
export async function retry<T>(work: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { clock, signal, shouldRetry, delayMs = retryDelayMs } = options;
  for (let failures = 1; ; failures++) {
    try {
      return await work();
    } catch (error) {
      signal?.throwIfAborted();
      if (!shouldRetry(error, failures)) throw error;
      await sleep(clock, delayMs(error, failures), signal);
    }
  }
}

/** One second, doubling with each failure up to a minute, or the error's `retryAfterMs` if that is longer. */
export function retryDelayMs(error: unknown, failures: number): number {
  const askedMs = error instanceof Object && "retryAfterMs" in error ? Number(error.retryAfterMs) : 0;
  return Math.max(askedMs || 0, Math.min(SECOND_MS * 2 ** (failures - 1), MINUTE_MS));
}
