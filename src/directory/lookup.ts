import { ChatError } from "../chat/errors.ts";
import type { Background } from "../support/background.ts";
import { SECOND_MS } from "../support/clock.ts";
import { retry } from "../support/retry.ts";

const MAX_ATTEMPTS = 4;
/** After a lookup has failed for good, others are spared the same wait for this long. */
const REST_MS = 10 * SECOND_MS;

/**
 * One thing that is read from the platform and trusted until it may have changed. An answer that was already
 * on its way when the change came is not trusted either.
 */
export class Lookup<T> {
  readonly #background: Background;
  readonly #read: () => Promise<T>;
  readonly #accept: (value: T) => void;
  #changes = 0;
  #readAtChange = -1;
  #reading: Promise<void> | undefined;
  #restUntilMs = 0;
  #readAtMs = 0;

  constructor(background: Background, read: () => Promise<T>, accept: (value: T) => void) {
    this.#background = background;
    this.#read = read;
    this.#accept = accept;
  }

  get isCurrent(): boolean {
    return this.#readAtChange === this.#changes;
  }

  get ageMs(): number {
    return this.#background.clock.now() - this.#readAtMs;
  }

  invalidate(): void {
    this.#changes++;
  }

  /** Never fails: after a bounded wait it gives up, and `isCurrent` stays false. */
  async ensure(): Promise<void> {
    if (this.isCurrent || this.#background.clock.now() < this.#restUntilMs) return;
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
    const { clock, logger, signal } = this.#background;
    const shouldRetry = (error: unknown, failures: number): boolean => {
      logger.warn({ err: error }, "a roster could not be read");
      return failures < MAX_ATTEMPTS && !(error instanceof ChatError && error.kind === "rejected");
    };
    try {
      for (let attempt = 1; attempt <= MAX_ATTEMPTS && !this.isCurrent && !signal.aborted; attempt++)
        await retry(() => this.#readOnce(), { clock, signal, shouldRetry });
    } catch {
      this.#restUntilMs = clock.now() + REST_MS;
    }
  }

  async #readOnce(): Promise<void> {
    const changes = this.#changes;
    const value = await this.#read();
    if (changes !== this.#changes || this.#background.signal.aborted) return;
    this.#readAtChange = changes;
    this.#readAtMs = this.#background.clock.now();
    this.#accept(value);
  }
}
