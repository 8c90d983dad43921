import { type MessageId, type Place, UNTHREADED } from "../../chat/types.ts";
import { MINUTE_MS, sleep } from "../../support/clock.ts";
import { Done } from "./api.ts";
import { setReaction } from "./reactions.ts";
import type { Session } from "./session.ts";

/** Slack drops a status after two minutes. */
const RENEW_MS = 1.5 * MINUTE_MS;

/** Shows a thread's status line or, where Slack offers none, an hourglass on `message`. */
export function showWorking(session: Session, place: Place, message: MessageId | undefined): () => void {
  const { api, clock, logger, stopped } = session;
  const finishing = new AbortController();
  const finished = AbortSignal.any([finishing.signal, stopped]);
  const pause = (): Promise<void> => sleep(clock, RENEW_MS, finished).catch(() => {});

  /** Resolves to whether Slack took it. */
  function setStatus(status: string): Promise<boolean> {
    const args = { channel_id: place.conversation, thread_ts: place.thread, status };
    return api.call("assistant.threads.setStatus", args, Done).then(
      () => true,
      () => false,
    );
  }

  /** One call at a time, so the sign is never cleared before it is set. */
  async function showUntilFinished(): Promise<void> {
    if (place.thread !== UNTHREADED && (await setStatus("is working…"))) {
      for (await pause(); !finished.aborted; await pause()) await setStatus("is working…");
      await setStatus("");
    } else if (message !== undefined && !finished.aborted) {
      await setReaction(api, "reactions.add", place, message, "⏳");
      while (!finished.aborted) await pause();
      await setReaction(api, "reactions.remove", place, message, "⏳");
    }
  }

  showUntilFinished().catch((err) => logger.debug({ err }, "Slack did not show that Hilo is working"));
  return () => finishing.abort();
}
