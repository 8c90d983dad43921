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

interface Backfill {
  request(tx: Transaction, conversation: ConversationId): void;
  start(): void;
}

/** Stores the recent history of conversations. Nothing goes to the mailbox, so no turn starts. */
export function createBackfill({ store, log, history, background }: Needs): Backfill {
  const { clock, signal, logger } = background;

  async function readRecent(conversation: ConversationId): Promise<void> {
    const batch: ChatMessage[] = [];
    const storeBatch = (tx: Transaction): void => {
      for (const message of batch.splice(0)) log.recordFromHistory(tx, message);
    };
    for await (const message of history.recent(conversation, RECENT_MESSAGES)) {
      signal.throwIfAborted();
      if (batch.push(message) === MESSAGES_PER_COMMIT) await store.commit(storeBatch);
    }
    await store.commit(storeBatch);
  }

  // It has a single key, so that one conversation is read at a time, which spares the rate limit.
  const drain = new Drain<typeof PENDING, ConversationId>(background, {
    what: "reading a channel's history",
    next: () => settingsUnder(store, PENDING).keys().next().value,
    async handle(conversation) {
      // A conversation that the platform will not serve is given up, so that it does not hold up the others.
      const shouldRetry = (error: unknown, failures: number): boolean =>
        error instanceof ChatError && error.kind !== "rejected" && failures < MAX_ATTEMPTS;
      await retry(() => readRecent(conversation), { clock, signal, shouldRetry }).catch((error) => {
        if (!(error instanceof ChatError)) throw error;
        logger.warn({ err: error, conversation }, "a channel's history could not be read");
      });
      await store.commit((tx) => setSetting(tx, PENDING + conversation, undefined));
    },
  });

  return {
    request(tx, conversation) {
      setSetting(tx, PENDING + conversation, "pending");
      tx.afterCommit(() => drain.wake(PENDING));
    },
    start: () => drain.start([PENDING]),
  };
}
