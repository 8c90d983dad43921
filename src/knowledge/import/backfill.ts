import { ChatError } from "../../chat/errors.ts";
import type { HistoryReader } from "../../chat/port.ts";
import type { ChatMessage, ConversationId } from "../../chat/types.ts";
import type { Log } from "../../store/log.ts";
import { setSetting, settingsUnder } from "../../store/settings.ts";
import type { Store, Transaction } from "../../store/store.ts";
import type { Background } from "../../support/background.ts";
import { Drain } from "../../support/drain.ts";
import { retry } from "../../support/retry.ts";

interface Needs {
  readonly store: Store;
  readonly log: Log;
  readonly history: HistoryReader;
  readonly background: Background;
}

const PENDING = "backfill:";
const RECENT_MESSAGES = 1000;
const MESSAGES_PER_COMMIT = 50;
const MAX_ATTEMPTS = 8;

/** Stores the recent history of conversations. Nothing goes to the mailbox, so no turn starts. */
export class Backfill {
  readonly #needs: Needs;
  /** It has a single key, so that one conversation is read at a time, which spares the rate limit. */
  readonly #drain: Drain<typeof PENDING, ConversationId>;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#drain = new Drain(needs.background, {
      what: "reading a channel's history",
      next: () => settingsUnder(needs.store, PENDING).keys().next().value,
      handle: (conversation) => this.#handle(conversation),
    });
  }

  request(tx: Transaction, conversation: ConversationId): void {
    setSetting(tx, PENDING + conversation, "pending");
    tx.afterCommit(() => this.#drain.wake(PENDING));
  }

  start(): void {
    this.#drain.start([PENDING]);
  }

  /** Gives up on a conversation that the platform will not serve, so that it does not hold up the others. */
  async #handle(conversation: ConversationId): Promise<void> {
    const { clock, signal, logger } = this.#needs.background;
    const shouldRetry = (error: unknown, failures: number): boolean =>
      error instanceof ChatError && error.kind !== "rejected" && failures < MAX_ATTEMPTS;
    await retry(() => this.#readRecent(conversation), { clock, signal, shouldRetry }).catch((error) => {
      if (!(error instanceof ChatError)) throw error;
      logger.warn({ err: error, conversation }, "a channel's history could not be read");
    });
    await this.#needs.store.commit((tx) => setSetting(tx, PENDING + conversation, undefined));
  }

  async #readRecent(conversation: ConversationId): Promise<void> {
    const { history, store, log, background } = this.#needs;
    const batch: ChatMessage[] = [];
    const storeBatch = (): Promise<void> =>
      store.commit((tx) => {
        for (const message of batch.splice(0)) log.recordFromHistory(tx, message);
      });

    for await (const message of history.recent(conversation, RECENT_MESSAGES)) {
      background.signal.throwIfAborted();
      if (batch.push(message) === MESSAGES_PER_COMMIT) await storeBatch();
    }
    await storeBatch();
  }
}
