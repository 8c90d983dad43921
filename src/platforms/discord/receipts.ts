import type { MessageId } from "../../chat/types.ts";

const KEPT = 5000;

/** Which of Hilo's latest messages has which nonce. Discord tells that once, and never in history. */
export class Receipts {
  readonly #messageByKey = new Map<string, MessageId>();
  readonly #messages = new Set<MessageId>();

  add(key: string, message: MessageId): void {
    this.#messageByKey.set(key, message);
    this.#messages.add(message);
    for (const [oldKey, oldMessage] of this.#messageByKey) {
      if (this.#messageByKey.size <= KEPT) break;
      this.#messageByKey.delete(oldKey);
      this.#messages.delete(oldMessage);
    }
  }

  messageOf(key: string): MessageId | undefined {
    return this.#messageByKey.get(key);
  }

  has(message: MessageId): boolean {
    return this.#messages.has(message);
  }
}
