import {
  type ChatMessage,
  type ConversationId,
  type MessageId,
  type Place,
  UNTHREADED,
} from "../../chat/types.ts";
import { type Clock, MINUTE_MS, sleep } from "../../support/clock.ts";
import type { Logger } from "../../support/logger.ts";
import { Done, type SlackApi } from "./api.ts";
import { setReaction } from "./reactions.ts";

/** Slack drops a status after two minutes. */
const RENEW_MS = 1.5 * MINUTE_MS;

/** Shows a thread's status line or, where Slack offers none, an hourglass on the message. */
export class WorkingSigns {
  readonly #api: SlackApi;
  readonly #clock: Clock;
  readonly #logger: Logger;
  readonly #stopped: AbortSignal;
  readonly #latestUnthreaded = new Map<ConversationId, MessageId>();

  constructor(api: SlackApi, clock: Clock, logger: Logger, stopped: AbortSignal) {
    this.#api = api;
    this.#clock = clock;
    this.#logger = logger;
    this.#stopped = stopped;
  }

  /** A DM has no thread to carry a status, so its latest message is kept for the hourglass. */
  notice(message: ChatMessage): void {
    if (message.thread === UNTHREADED) this.#latestUnthreaded.set(message.conversation, message.id);
  }

  show(place: Place): () => void {
    const finished = new AbortController();
    this.#showUntil(place, AbortSignal.any([finished.signal, this.#stopped])).catch((error: unknown) => {
      this.#logger.debug({ err: error }, "Slack did not show that Hilo is working");
    });
    return () => finished.abort();
  }

  /** One call at a time, so the sign is never cleared before it is set. */
  async #showUntil(place: Place, finished: AbortSignal): Promise<void> {
    const pause = (): Promise<void> => sleep(this.#clock, RENEW_MS, finished).catch(() => {});
    if (place.thread !== UNTHREADED && (await this.#setStatus(place, "is working…"))) {
      for (await pause(); !finished.aborted; await pause()) await this.#setStatus(place, "is working…");
      await this.#setStatus(place, "");
      return;
    }

    const message = place.thread || this.#latestUnthreaded.get(place.conversation);
    if (message === undefined || finished.aborted) return;
    const target = { conversation: place.conversation, message };
    await setReaction(this.#api, "reactions.add", target, "⏳");
    while (!finished.aborted) await pause();
    await setReaction(this.#api, "reactions.remove", target, "⏳");
  }

  /** Resolves to whether Slack took it. */
  #setStatus(place: Place, status: string): Promise<boolean> {
    const args = { channel_id: place.conversation, thread_ts: place.thread, status };
    return this.#api.call("assistant.threads.setStatus", args, Done).then(
      () => true,
      () => false,
    );
  }
}
