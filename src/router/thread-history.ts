import type { Workspace } from "../agent/workspace.ts";
import { type ChatMessage, type Place, UNTHREADED } from "../chat/types.ts";
import type { Input } from "../store/mailbox.ts";
import { SECOND_MS, sleep } from "../support/clock.ts";

const MAX_MESSAGES = 2000;
/** A rate limit can make the platform wait a minute for each page, and the person should not. */
const PATIENCE_MS = 15 * SECOND_MS;
const RECENT_ENTRIES = 50;

/** Stores a thread that Hilo is drawn into midway. Returns false if some of it could not be read in time. */
export async function readThreadOnce(
  workspace: Workspace,
  place: Place,
  inputs: readonly Input[],
): Promise<boolean> {
  const { log, chat, store, clock, logger } = workspace;
  const startsHere = inputs.some(({ entry }) => entry.message === place.thread);
  if (place.thread === UNTHREADED || startsHere) return true;
  if (log.inThread(place, RECENT_ENTRIES).some((entry) => entry.kind === "reply" && entry.stream))
    return true;

  const messages: ChatMessage[] = [];
  const done = new AbortController();
  const read = async (): Promise<boolean> => {
    for await (const message of chat.history.thread(place)) {
      if (done.signal.aborted || messages.push(message) >= MAX_MESSAGES) return false;
    }
    return true;
  };
  const reading = read().catch((error) => {
    logger.warn({ err: error }, "a thread's history could not be read");
    return false;
  });
  const isWhole = await Promise.race([reading, sleep(clock, PATIENCE_MS, done.signal).then(() => false)]);
  done.abort();

  await store.commit(() => {
    for (const message of messages) log.recordFromHistory(message);
  });
  return isWhole;
}
