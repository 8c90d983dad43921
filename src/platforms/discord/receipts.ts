import { LRUCache } from "lru-cache";
import type { Host } from "../../chat/port.ts";
import type { Parcel, MessageId, Place } from "../../chat/types.ts";
import type { Logger } from "../../support/logger.ts";

const KEPT = 5000;

/** Which of Hilo's messages has which nonce. Discord tells that once, and never in history. */
export class Receipts {
  readonly #host: Host;
  readonly #logger: Logger;
  readonly #messageByKey = new LRUCache<string, MessageId>({ max: KEPT });

  constructor(host: Host, logger: Logger) {
    this.#host = host;
    this.#logger = logger;
  }

  /** For the gateway's copy of a post, which can come though the response is lost. */
  heard(key: string, message: MessageId): void {
    this.#messageByKey.set(key, message);
  }

  /** Not awaited, so that it shares a commit with the outbox's own note of the post, which follows it. */
  delivered(parcel: Parcel, message: MessageId): void {
    this.heard(parcel.key, message);
    this.#host.remember(memoryKey(parcel), `${message} ${parcel.key}`).catch((err: unknown) => {
      this.#logger.warn({ err }, "Could not note a Discord post");
    });
  }

  messageOf(parcel: Parcel): MessageId | undefined {
    const last = this.lastIn(parcel);
    return last?.key === parcel.key ? last.message : this.#messageByKey.get(parcel.key);
  }

  /** Posts go out in order within a place, so a doubtful one can only stand after this one. */
  lastIn(place: Place): { message: MessageId; key: string | undefined } | undefined {
    const [message, key] = this.#host.recall(memoryKey(place))?.split(" ") ?? [];
    return message === undefined ? undefined : { message, key };
  }
}

function memoryKey({ conversation, thread }: Place): string {
  return `discord:last-post:${conversation}:${thread}`;
}
