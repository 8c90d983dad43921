import { isRejection } from "../../chat/errors.ts";
import type { Poster } from "../../chat/port.ts";
import { type MessageId, type Parcel, type Place, UNTHREADED } from "../../chat/types.ts";
import { MINUTE_MS } from "../../support/clock.ts";
import type { SlackApi } from "./api.ts";
import { uploadKey } from "./files.ts";
import { messagePages } from "./history.ts";
import { timestampToMs } from "./message.ts";
import type { Session } from "./session.ts";
import { type Trace, traceOf } from "./traces.ts";

/** How far this machine's clock may be ahead of Slack's. */
const CLOCK_SKEW_MS = 5 * MINUTE_MS;

export async function find(session: Session, parcel: Parcel, sinceMs: number): ReturnType<Poster["find"]> {
  // Slack does not promise to keep the block that holds a file's key, so the file's id counts too.
  const file = session.host.recall(uploadKey(parcel));
  const isMatch = ({ id, key }: Trace): boolean => key === parcel.key || id === file;
  const echoed = (): Trace | undefined => echoesIn(session, parcel).find(isMatch);

  const api = session.api.as(parcel.mayBeReworded ? "first_check" : "check", parcel.requester);
  const listed = echoed() ? [] : await tracesInHistory(session, parcel, sinceMs, api);
  // An echo may also have come while history was read.
  const found = listed?.find(isMatch) ?? echoed();
  if (found) return { id: found.id };
  return listed ? "absent" : "unknown";
}

export async function twinsOf(
  session: Session,
  place: Place,
  key: string,
  message: MessageId,
  sinceMs: number,
): Promise<MessageId[]> {
  const listed = (await tracesInHistory(session, place, sinceMs, session.api.as("background"))) ?? [];
  const withKey = [...listed, ...echoesIn(session, place)].filter((trace) => trace.key === key);
  return [...new Set(withKey.map(({ id }) => id))].filter((id) => id !== message);
}

export function isOlder(ts: string, sinceMs: number): boolean {
  return timestampToMs(ts) < sinceMs - CLOCK_SKEW_MS;
}

function echoesIn({ echoes }: Session, { conversation }: Place): Trace[] {
  return [...echoes.values()].filter(({ channel }) => channel === conversation);
}

/**
 * Undefined if Slack refuses to show it. It reads all of a thread, and at least a page of anything else, so that a
 * clock that has jumped ahead cannot hide a post.
 */
export async function tracesInHistory(
  { self }: Session,
  place: Place,
  sinceMs: number,
  api: SlackApi,
): Promise<Trace[] | undefined> {
  const args = { include_all_metadata: true, limit: place.thread === UNTHREADED ? 200 : 999 };
  const traces: Trace[] = [];
  try {
    for await (const { messages } of messagePages(api, place, args)) {
      traces.push(...messages.flatMap((listed) => traceOf(listed, self) ?? []));
      if (place.thread === UNTHREADED && messages.some(({ ts }) => isOlder(ts, sinceMs))) break;
    }
    return traces;
  } catch (error) {
    if (isRejection(error)) return undefined;
    throw error;
  }
}
