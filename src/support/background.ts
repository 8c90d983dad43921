import { setMaxListeners } from "node:events";
import { backoffMs, type Clock, sleep } from "./clock.ts";
import type { Logger } from "./logger.ts";

/** Work that nobody awaits. Its failures are logged, and stopping aborts it and waits for it. */
export class Background {
  readonly #clock: Clock;
  readonly #logger: Logger;
  readonly #stopping = new AbortController();
  readonly #running = new Set<Promise<void>>();

  constructor(clock: Clock, logger: Logger) {
    this.#clock = clock;
    this.#logger = logger;
    setMaxListeners(0, this.#stopping.signal);
  }

  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  get isIdle(): boolean {
    return this.#running.size === 0;
  }

  /** `what` names it in the log. */
  run(what: string, work: () => Promise<unknown>): void {
    if (this.signal.aborted) return;
    const running = this.#attempt(what, work).then(() => void this.#running.delete(running));
    this.#running.add(running);
  }

  /** For work that is pending in rows and must outlast a fault such as a full disk: repeats until it is done. */
  insist(what: string, work: () => Promise<unknown>): void {
    this.run(what, async () => {
      for (let failures = 1; !(await this.#attempt(what, work)); failures++) {
        await this.sleep(backoffMs(failures));
      }
    });
  }

  /** Rejects on stopping. */
  sleep(delayMs: number): Promise<void> {
    return sleep(this.#clock, delayMs, this.signal);
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await Promise.all(this.#running);
  }

  async #attempt(what: string, work: () => Promise<unknown>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      if (!this.signal.aborted) this.#logger.error({ err: error }, `${what} failed`);
      return false;
    }
  }
}
