import type { Inbox } from "../../chat/port.ts";
import type { ChatEvent } from "../../chat/types.ts";
import { retry } from "../../support/retry.ts";
import type { GuildSession } from "./session.ts";

const MAX_WAITING = 20_000;
const MAX_FAILURES = 8;

/** Makes Hilo read the rosters again and fetch the messages that it lacks. */
const START_OVER: readonly ChatEvent[] = [{ kind: "disconnected" }, { kind: "connected", resumed: false }];

/**
 * Hands one guild's events to its inbox, in order. Discord never sends an event again, so one that could
 * not be stored is tried again from here, with all that came after it.
 */
export class Feed {
  readonly #inbox: Inbox;
  readonly #session: GuildSession;
  #waiting: ChatEvent[] = [];
  #isHeld = false;
  #draining: Promise<void> | undefined;

  constructor(inbox: Inbox, session: GuildSession) {
    this.#inbox = inbox;
    this.#session = session;
  }

  push(event: ChatEvent): void {
    if (this.#waiting.length >= MAX_WAITING) this.#giveUp();
    this.#waiting.push(event);
    this.#wake();
  }

  /** For when an event is lost. */
  startOver(): void {
    for (const event of START_OVER) this.push(event);
  }

  /** Keeps events back until `release`. */
  hold(): void {
    this.#isHeld = true;
  }

  /** Ends `hold`. `first` is delivered before the held events, but after the last `disconnected` among them. */
  release(first: ChatEvent): void {
    this.#isHeld = false;
    const start = this.#waiting.findLastIndex(({ kind }) => kind === "disconnected") + 1;
    this.#waiting.splice(start, 0, first);
    this.#wake();
  }

  /** Resolves once the events pushed so far are stored or dropped. It does not wait for held ones. */
  async flushed(): Promise<void> {
    await this.#draining;
  }

  #wake(): void {
    if (this.#isHeld || this.#session.closed.aborted) return;
    this.#draining ??= this.#drain();
  }

  async #drain(): Promise<void> {
    const { clock, logger, closed: signal } = this.#session;
    const shouldRetry = (err: unknown, failures: number): boolean => {
      logger.warn({ err, failures }, "A Discord event could not be stored");
      if (failures % MAX_FAILURES === 0) this.#giveUp();
      return true;
    };
    do {
      // This rejects only when the feed is closed.
      await retry(() => this.#storeWaiting(), { clock, signal, shouldRetry }).catch(() =>
        this.#waiting.splice(0),
      );
    } while (this.#waiting.length > 0 && !this.#isHeld);
    this.#draining = undefined;
  }

  /** If an event fails, it goes back to the front of the queue with all that came after it. */
  async #storeWaiting(): Promise<void> {
    if (this.#isHeld) return;
    const batch = this.#waiting.splice(0);
    const results = await Promise.allSettled(batch.map(async (event) => this.#inbox.receive(event)));
    const failed = results.find((result) => result.status === "rejected");
    if (failed === undefined) return;
    this.#waiting = [...batch.slice(results.indexOf(failed)), ...this.#waiting];
    throw failed.reason;
  }

  #giveUp(): void {
    const events = this.#waiting.length;
    this.#session.logger.error({ events }, "Dropped Discord events; their messages will be fetched again");
    // Deletions are kept, because history cannot show them later.
    const deletions = this.#waiting.filter(({ kind }) => kind === "deleted").slice(-MAX_WAITING / 2);
    this.#waiting = [...START_OVER, ...deletions];
  }
}
