import PQueue from "p-queue";
import { type Clock, SECOND_MS } from "../../support/clock.ts";

const FEWEST_IN_FLIGHT = 2;
/** Refusals this close together come from one burst of calls, and halve the limit only once. */
const BURST_MS = 500;
const CALM_MS = 15 * SECOND_MS;

/**
 * Sets no limit on calls in flight until the provider says that it is busy. Then each refusal halves the
 * limit, each answer adds one, and a calm spell lifts it.
 */
export class Throttle {
  readonly #queue = new PQueue();
  readonly #clock: Clock;
  #slowedAtMs = -Infinity;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  async run<T>(call: () => PromiseLike<T>, signal: AbortSignal): Promise<T> {
    const queue = this.#queue;
    if (this.#clock.now() - this.#slowedAtMs > CALM_MS) queue.concurrency = Infinity;
    const result = await queue.add(call, { signal });
    queue.concurrency += 1;
    return result;
  }

  slowDown(): void {
    const nowMs = this.#clock.now();
    if (nowMs - this.#slowedAtMs < BURST_MS) return;
    this.#slowedAtMs = nowMs;
    const inFlight = Math.min(this.#queue.concurrency, this.#queue.pending + 1);
    this.#queue.concurrency = Math.max(FEWEST_IN_FLIGHT, Math.floor(inFlight / 2));
  }
}
