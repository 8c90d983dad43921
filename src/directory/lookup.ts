import { ChatError } from "../chat/errors.ts";
import { backoffMs, type Clock, SECOND_MS, sleep } from "../support/clock.ts";
import type { Logger } from "../support/logger.ts";

const MAX_ATTEMPTS = 4;
/** After a lookup has failed for good, others are spared the same wait for this long. */
const REST_MS = 10 * SECOND_MS;

export interface LookupContext {
  readonly clock: Clock;
  readonly logger: Logger;
  readonly signal: AbortSignal;
}

/**
 * One thing that is read from the platform and trusted until it may have changed. An answer that was already
 * on its way when the change came is not trusted either.
 */
export class Lookup<T> {
  readonly #context: LookupContext;
  readonly #read: () => Promise<T>;
  readonly #accept: (value: T) => void;
  #changes = 0;
  #readAtChange = -1;
  #reading: Promise<void> | undefined;
  #restUntilMs = 0;
  #readAtMs = 0;

  constructor(context: LookupContext, read: () => Promise<T>, accept: (value: T) => void) {
    this.#context = context;
    this.#read = read;
    this.#accept = accept;
  }

  get isCurrent(): boolean {
    return this.#readAtChange === this.#changes;
  }

  get ageMs(): number {
    return this.#context.clock.now() - this.#readAtMs;
  }

  invalidate(): void {
    this.#changes++;
  }

  /** Never fails: after a bounded wait it gives up, and `isCurrent` stays false. */
  async ensure(): Promise<void> {
    if (this.isCurrent || this.#context.clock.now() < this.#restUntilMs) return;
    this.#reading ??= this.#readUntilCurrent().finally(() => {
      this.#reading = undefined;
    });
    await this.#reading;
  }

  /** Reads it anew. Meanwhile, others go on trusting the value that they have. */
  async refresh(): Promise<void> {
    if (this.isCurrent) {
      const changes = this.#changes;
      try {
        const value = await this.#read();
        if (changes === this.#changes) this.#accept(value);
      } catch {
        this.invalidate();
      }
    }
    await this.ensure();
  }

  async #readUntilCurrent(): Promise<void> {
    const { clock, logger, signal } = this.#context;
    for (let attempt = 1; attempt <= MAX_ATTEMPTS && !signal.aborted; attempt++) {
      const changes = this.#changes;
      try {
        const value = await this.#read();
        if (changes !== this.#changes || signal.aborted) continue;
        this.#readAtChange = changes;
        this.#readAtMs = clock.now();
        return this.#accept(value);
      } catch (error) {
        logger.warn({ err: error }, "a roster could not be read");
        if (attempt === MAX_ATTEMPTS || (error instanceof ChatError && error.kind === "rejected")) {
          this.#restUntilMs = clock.now() + REST_MS;
          return;
        }
        const retryAfterMs = error instanceof ChatError ? error.retryAfterMs : 0;
        await sleep(clock, retryAfterMs || backoffMs(attempt), signal).catch(() => {});
      }
    }
  }
}
