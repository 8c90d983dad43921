import { type Clock, MINUTE_MS } from "../support/clock.ts";

/** A platform's time, as the `Date` headers of its responses give it. */
export class PlatformTime {
  readonly #clock: Clock;
  #statedMs = Number.NaN;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  learn(response: Pick<Response, "ok" | "headers">): void {
    if (response.ok) this.#statedMs = Date.parse(response.headers.get("date") ?? "");
  }

  /** The header has only whole seconds, so the machine's clock is preferred unless the header contradicts it. */
  ofLatestResponse(): number {
    const ownMs = this.#clock.now();
    return Math.abs(this.#statedMs - ownMs) > MINUTE_MS ? this.#statedMs : ownMs;
  }
}
