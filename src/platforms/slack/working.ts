import { isRejection } from "../../chat/errors.ts";
import { type MessageId, type Place, UNTHREADED } from "../../chat/types.ts";
import { MINUTE_MS, sleep } from "../../support/clock.ts";
import { Done, type SlackApi } from "./api.ts";
import { isRateLimit } from "./errors.ts";
import { AGENT_SCOPE } from "./manifest.ts";
import { setReaction } from "./reactions.ts";
import type { Session } from "./session.ts";
import type { Identity } from "./setup.ts";

/** Slack ends `processing` by itself after an hour. */
const RENEW_MS = 50 * MINUTE_MS;
const SIGNS = "slack-signs:";

/** Where a status or an hourglass may be showing. */
interface Sign extends Place {
  readonly message: MessageId | undefined;
}

/** Only an app that is declared as an agent has sessions. */
export function mayBeAgent({ scopes }: Identity): boolean {
  return scopes?.includes(AGENT_SCOPE) ?? true;
}

/** A session gets no title: everyone in the channel would see it. */
export async function setStatus(api: SlackApi, place: Place, status: "processing" | "active"): Promise<void> {
  const method = "agents.sessions.setStatus";
  const args = { channel_id: place.conversation, thread_ts: place.thread, status };
  // A sign that comes late is of no use, but one that has been shown must end.
  await (status === "active" ? api.read(method, args, Done) : api.callIfRoom(method, args, Done));
}

/** Shows the thread's session as at work, with Slack's Stop button. Where there is none, `message` gets an hourglass. */
export function showWorking(session: Session, place: Place, message: MessageId | undefined): () => void {
  const { api, self, clock, stopped } = session;
  const sign = { conversation: place.conversation, thread: place.thread, message };
  const finishing = new AbortController();
  const finished = AbortSignal.any([finishing.signal, stopped]);
  const pause = (): Promise<void> => sleep(clock, RENEW_MS, finished).catch(() => {});

  /** Resolves to whether Slack may be showing it. */
  function showStatus(): Promise<boolean> {
    return setStatus(api, place, "processing").then(() => true, mayBeShown);
  }

  /** One call at a time, so the sign is never cleared before it is set. */
  async function showUntilFinished(): Promise<void> {
    // Nothing is shown until it is on disk that there is a sign to clear.
    await saveSigns(session, [...signsOf(session), sign]);
    if (place.thread !== UNTHREADED && mayBeAgent(self) && !finished.aborted && (await showStatus())) {
      for (await pause(); !finished.aborted; await pause()) await showStatus();
      await setStatus(api, place, "active");
    } else if (message !== undefined && !finished.aborted) {
      await setReaction(api, "reactions.add", place, message, "⏳").catch((error: unknown) => {
        if (!mayBeShown(error)) throw error;
      });
      while (!finished.aborted) await pause();
      await setReaction(api, "reactions.remove", place, message, "⏳");
    }
  }

  void untilCleared(session, sign, showUntilFinished());
  return () => finishing.abort();
}

function mayBeShown(error: unknown): boolean {
  return !isRejection(error) && !isRateLimit(error);
}

/** Clears what an earlier process was showing when it ended. */
export function clearLeftOverSigns(session: Session): void {
  const { api, self } = session;
  for (const sign of signsOf(session)) {
    const clearing = Promise.allSettled([
      sign.thread !== UNTHREADED && mayBeAgent(self) && setStatus(api, sign, "active"),
      sign.message !== undefined && setReaction(api, "reactions.remove", sign, sign.message, "⏳"),
    ]);
    void untilCleared(session, sign, clearing);
  }
}

/** A sign stays on disk if Hilo stops before `clearing` is done. */
async function untilCleared(session: Session, sign: Sign, clearing: Promise<unknown>): Promise<void> {
  const { logger, stopped } = session;
  const logFault = (err: unknown): void => logger.debug({ err }, "Slack did not show that Hilo is working");
  await clearing.catch(logFault);
  if (stopped.aborted) return;
  const signs = signsOf(session);
  const index = signs.findIndex((each) => JSON.stringify(each) === JSON.stringify(sign));
  if (index !== -1) await saveSigns(session, signs.toSpliced(index, 1)).catch(logFault);
}

function signsOf({ host, self }: Session): Sign[] {
  return JSON.parse(host.recall(SIGNS + self.teamId) ?? "[]");
}

function saveSigns({ host, self }: Session, signs: readonly Sign[]): Promise<void> {
  return host.remember(SIGNS + self.teamId, JSON.stringify(signs));
}
