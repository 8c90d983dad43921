import PQueue from "p-queue";
import type { LocalChat } from "../chat/local.ts";
import type { Tour } from "./tour/tour.ts";

/** As the first screen's form has it. What was left empty is an empty string. */
export interface ModelChoice {
  readonly provider: string;
  readonly name: string;
  readonly key: string;
  readonly url: string;
}

interface ModelSetting {
  readonly isConnected: boolean;
  /** Proves it, saves it and puts it to use. What its chooser can mend is a `RequestError`. */
  connect(choice: ModelChoice): Promise<void>;
}

/** What the console offers while no platform is configured, to whoever holds the link that `hilo start` printed. */
export class Trial {
  readonly chat: LocalChat;
  readonly model: ModelSetting;
  /** While there is one, every page shows its workspace in the place of the local one. */
  tour: Tour | undefined;
  readonly #openTour: () => Promise<Tour>;
  /** One change at a time, so that a double click leaves no tour running unseen. */
  readonly #changes = new PQueue({ concurrency: 1 });

  constructor(chat: LocalChat, model: ModelSetting, openTour: () => Promise<Tour>) {
    this.chat = chat;
    this.model = model;
    this.#openTour = openTour;
  }

  startTour(): Promise<Tour | undefined> {
    return this.#replaceTour(this.#openTour);
  }

  async endTour(): Promise<void> {
    await this.#replaceTour();
  }

  #replaceTour(open?: () => Promise<Tour>): Promise<Tour | undefined> {
    return this.#changes.add(async () => {
      const ending = this.tour;
      this.tour = undefined;
      await ending?.stop();
      this.tour = await open?.();
      return this.tour;
    });
  }
}
