import type { LocalChat } from "../chat/local.ts";
import type { Tour } from "./tour/tour.ts";

/** As the first screen's form has it. What was left empty is an empty string. */
export interface ModelChoice {
  readonly provider: string;
  readonly name: string;
  readonly key: string;
  readonly url: string;
}

export interface TrialParts {
  readonly chat: LocalChat;
  readonly model: {
    readonly isConnected: boolean;
    /** Proves it, saves it and puts it to use. What its chooser can mend is a `RequestError`. */
    connect(choice: ModelChoice): Promise<void>;
  };
  readonly startTour: () => Promise<Tour>;
}

/** What the console offers while no platform is configured, to whoever holds the link that `hilo start` printed. */
export class Trial {
  readonly chat: LocalChat;
  readonly model: TrialParts["model"];
  readonly #startTour: () => Promise<Tour>;
  #tour: Tour | undefined;
  #changes: Promise<unknown> = Promise.resolve();

  constructor({ chat, model, startTour }: TrialParts) {
    this.chat = chat;
    this.model = model;
    this.#startTour = startTour;
  }

  /** While there is one, every page shows its workspace in the place of the local one. */
  get tour(): Tour | undefined {
    return this.#tour;
  }

  startTour(): Promise<Tour> {
    return this.#afterEndingTour(async () => {
      this.#tour = await this.#startTour();
      return this.#tour;
    });
  }

  endTour(): Promise<void> {
    return this.#afterEndingTour(async () => {});
  }

  /** One change at a time, so that a double click leaves no tour running unseen. */
  #afterEndingTour<T>(then: () => Promise<T>): Promise<T> {
    const change = this.#changes.then(async () => {
      const ending = this.#tour;
      this.#tour = undefined;
      await ending?.stop();
      return then();
    });
    this.#changes = change.catch(() => {});
    return change;
  }
}
