import { randomUUID } from "node:crypto";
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
  const { api, host, self, clock, stopped } = session;
  const key = keyPrefix(self) + randomUUID();
  const sign: Sign = { conversation: place.conversation, thread: place.thread, message };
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
    await host.remember(key, JSON.stringify(sign));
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

  void untilCleared(session, key, showUntilFinished());
  return () => finishing.abort();
}

function mayBeShown(error: unknown): boolean {
  return !isRejection(error) && !isRateLimit(error);
}

/** Clears what an earlier process was showing when it ended. */
export function clearLeftOverSigns(session: Session): void {
  const { api, host, self } = session;
  for (const [id, stored] of host.recallUnder(keyPrefix(self))) {
    const sign: Sign = JSON.parse(stored);
    const clearing = Promise.allSettled([
      sign.thread !== UNTHREADED && mayBeAgent(self) && setStatus(api, sign, "active"),
      sign.message !== undefined && setReaction(api, "reactions.remove", sign, sign.message, "⏳"),
    ]);
    void untilCleared(session, keyPrefix(self) + id, clearing);
  }
}

/** A sign stays on disk if Hilo stops before `clearing` is done. */
async function untilCleared(session: Session, key: string, clearing: Promise<unknown>): Promise<void> {
  const { host, logger, stopped } = session;
  const logFault = (err: unknown): void => logger.debug({ err }, "Slack did not show that Hilo is working");
  await clearing.catch(logFault);
  if (!stopped.aborted) await host.remember(key, undefined).catch(logFault);
}

/** Each sign has a key of its own, so storing one costs the same however many threads wait. */
function keyPrefix({ teamId }: Identity): string {
  return `slack-sign:${teamId}:`;
}
