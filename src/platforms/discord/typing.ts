import { SECOND_MS } from "../../support/clock.ts";
import type { Session } from "./session.ts";

/** Discord shows that someone is typing for ten seconds, and has no call to end it. */
const RENEW_MS = 8 * SECOND_MS;

/** One indicator for each channel, however many turns are at work there. */
export class Typing {
  readonly #session: Session;
  readonly #channels = new Map<string, { holders: Set<symbol>; cancel: () => void }>();

  constructor(session: Session) {
    this.#session = session;
  }

  start(channel: string): () => void {
    const holder = Symbol();
    const entry = this.#channels.get(channel) ?? { holders: new Set(), cancel: () => {} };
    const renew = (): void => {
      const { api, clock, logger } = this.#session;
      entry.cancel = clock.after(RENEW_MS, renew);
      api.send("post", `/channels/${channel}/typing`).catch((err: unknown) => {
        logger.debug({ err }, "Could not show typing on Discord");
      });
    };
    if (entry.holders.size === 0) renew();
    entry.holders.add(holder);
    this.#channels.set(channel, entry);

    return () => {
      if (!entry.holders.delete(holder) || entry.holders.size > 0) return;
      entry.cancel();
      this.#channels.delete(channel);
    };
  }

  stopAll(): void {
    for (const { cancel } of this.#channels.values()) cancel();
  }
}
