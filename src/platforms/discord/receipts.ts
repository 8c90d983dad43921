import { LRUCache } from "lru-cache";
import type { Host } from "../../chat/port.ts";
import type { Parcel, MessageId, Place } from "../../chat/types.ts";
import type { Logger } from "../../support/logger.ts";

const KEPT = 5000;

/**
 * Maps each parcel's key to its message. Discord gives the key (its nonce) when the message is made, never in
 * history.
 */
export class Receipts {
  readonly #host: Host;
  readonly #logger: Logger;
  readonly #messageByKey = new LRUCache<string, MessageId>({ max: KEPT });

  constructor(host: Host, logger: Logger) {
    this.#host = host;
    this.#logger = logger;
  }

  /** Records the gateway's copy of a post, which can arrive even when the HTTP response is lost. */
  heard(key: string, message: MessageId): void {
    this.#messageByKey.set(key, message);
  }

  /** The write is not awaited, so that it shares one commit with the outbox's record of the post. */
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

  /** The last post known to have arrived in a place. Posts go out in order, so a doubtful one can only be later. */
  lastIn(place: Place): { message: MessageId; key: string | undefined } | undefined {
    const [message, key] = this.#host.recall(memoryKey(place))?.split(" ") ?? [];
    return message === undefined ? undefined : { message, key };
  }
}

function memoryKey({ conversation, thread }: Place): string {
  return `discord:last-post:${conversation}:${thread}`;
}
