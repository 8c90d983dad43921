import type { Feature } from "../../agent/feature.ts";
import type { Workspace } from "../../agent/workspace.ts";
import { ChatError } from "../../chat/errors.ts";
import type { ChatMessage, ConversationId } from "../../chat/types.ts";
import { Background } from "../../support/background.ts";
import { backoffMs } from "../../support/clock.ts";

export interface Backfill extends Feature {
  /** Inside a commit: has the conversation's recent history stored, and so indexed, in the background. */
  request(conversation: ConversationId): void;
}

const PENDING = "backfill:";
const RECENT_MESSAGES = 1000;
const MESSAGES_PER_COMMIT = 50;
const MAX_ATTEMPTS = 8;

/** It reads one conversation at a time, to spare the rate limit. Nothing goes to the mailbox, so no turn starts. */
export function createBackfill(workspace: Workspace): Backfill {
  const { store, settings } = workspace;
  const background = new Background(workspace.clock, workspace.logger);
  let hasStarted = false;
  let isWorking = false;

  const nextPending = (): ConversationId | undefined => settings.under(PENDING).keys().next().value;

  function wake(): void {
    if (!hasStarted || isWorking) return;
    isWorking = true;
    background.insist("reading a channel's history", async () => {
      for (let next = nextPending(); next !== undefined; next = nextPending()) {
        const conversation = next;
        await readPatiently(workspace, conversation, background);
        await store.commit(() => settings.set(PENDING + conversation, undefined));
      }
      isWorking = false;
    });
  }

  return {
    request(conversation) {
      settings.set(PENDING + conversation, "pending");
      store.afterCommit(wake);
    },
    start() {
      hasStarted = true;
      wake();
    },
    stop: () => background.stop(),
  };
}

/** Gives up on a conversation that the platform will not serve, so that it does not hold up the others. */
async function readPatiently(
  workspace: Workspace,
  conversation: ConversationId,
  background: Background,
): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await readRecent(workspace, conversation, background.signal);
    } catch (error) {
      if (!(error instanceof ChatError) || background.signal.aborted) throw error;
      if (error.kind === "rejected" || attempt === MAX_ATTEMPTS) {
        return workspace.logger.warn({ err: error, conversation }, "a channel's history could not be read");
      }
      await background.sleep(error.retryAfterMs || backoffMs(attempt));
    }
  }
}

async function readRecent(
  workspace: Workspace,
  conversation: ConversationId,
  signal: AbortSignal,
): Promise<void> {
  const { chat, store, log } = workspace;
  const batch: ChatMessage[] = [];
  const storeBatch = (): Promise<void> =>
    store.commit(() => {
      for (const message of batch.splice(0)) log.recordFromHistory(message);
    });

  signal.throwIfAborted();
  for await (const message of chat.history.recent(conversation, RECENT_MESSAGES)) {
    signal.throwIfAborted();
    if (batch.push(message) === MESSAGES_PER_COMMIT) await storeBatch();
  }
  await storeBatch();
}
