import { setMaxListeners } from "node:events";
import { type Clock, sleep } from "./clock.ts";
import type { Logger } from "./logger.ts";
import { retry } from "./retry.ts";

/** Work that nobody awaits. Its failures are logged, and stopping aborts it and waits for it. */
export class Background {
  readonly clock: Clock;
  readonly logger: Logger;
  readonly #stopping = new AbortController();
  readonly #running = new Set<Promise<unknown>>();

  constructor(clock: Clock, logger: Logger) {
    this.clock = clock;
    this.logger = logger;
    setMaxListeners(0, this.#stopping.signal);
  }

  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  /** `what` names the work in the log. */
  run(what: string, work: () => Promise<unknown>): void {
    if (this.signal.aborted) return;
    const running = work()
      .catch((error) => this.#log(what, error))
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
  }

  /** Repeats `work` until it succeeds. This is for work that must outlast a fault such as a full disk. */
  insist(what: string, work: () => Promise<unknown>): void {
    const shouldRetry = (error: unknown): boolean => {
      this.#log(what, error);
      return true;
    };
    this.run(what, () => retry(work, { clock: this.clock, signal: this.signal, shouldRetry }));
  }

  /** Rejects on stopping. */
  sleep(delayMs: number): Promise<void> {
    return sleep(this.clock, delayMs, this.signal);
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await Promise.all(this.#running);
  }

  #log(what: string, error: unknown): void {
    if (!this.signal.aborted) this.logger.error({ err: error }, `${what} failed`);
  }
}
