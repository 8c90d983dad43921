import { z } from "zod";
import type { HistoryReader } from "../../chat/port.ts";
import { type ChatMessage, type MessageId, type Place, UNTHREADED } from "../../chat/types.ts";
import type { SlackApi } from "./api.ts";
import { isOutOfSight } from "./errors.ts";
import { Timestamp, timestampToMs, toChatMessage } from "./message.ts";
import { download } from "./files.ts";
import { joinedConversations } from "./rosters.ts";
import type { Session } from "./session.ts";

/** How much of a DM counts as its thread. */
const UNTHREADED_LIMIT = 50;

/** A message as history lists it. Its other fields are kept for whoever reads it. */
const Listed = z.looseObject({
  ts: Timestamp,
  reply_count: z.number().optional(),
  latest_reply: Timestamp.optional(),
});
type Listed = z.infer<typeof Listed>;
const Page = z.object({ messages: z.array(Listed) });

type Messages = AsyncIterable<ChatMessage>;

/** Pages of a thread, oldest first, or of a conversation's top level, newest first. */
export function messagePages(api: SlackApi, place: Place, args = {}): AsyncIterable<z.infer<typeof Page>> {
  const { conversation: channel, thread: ts } = place;
  if (ts === UNTHREADED) return api.pages("conversations.history", { channel, ...args }, Page);
  return api.pages("conversations.replies", { channel, ts, ...args }, Page);
}

export function historyOf(session: Session): HistoryReader {
  return {
    thread(place) {
      if (place.thread === UNTHREADED) return recent(session, place.conversation, UNTHREADED_LIMIT);
      return threadSince(session, place, 0);
    },
    recent: (conversation, limit) => recent(session, conversation, limit),
    missed: (sinceMs, active) => missed(session, sinceMs, active),
    deleted: (place, messages) => deleted(session, place, messages),
    download: (attachment, maxBytes) => download(session, attachment, maxBytes),
  };
}

async function* recent(session: Session, conversation: string, limit: number): Messages {
  const latest = await list(session, { conversation, thread: UNTHREADED }, (all) => all.length >= limit);
  for (const listed of latest.slice(0, limit).reverse()) {
    if (listed.reply_count) yield* threadSince(session, { conversation, thread: listed.ts }, 0);
    else yield* read(session, listed, conversation, 0);
  }
}

async function* missed(session: Session, sinceMs: number, active: readonly Place[]): Messages {
  // Active threads go first: people are likely to be waiting there, and a rate limit can slow the rest.
  const threads = active.filter((place) => place.thread !== UNTHREADED);
  for (const place of threads) yield* threadSince(session, place, sinceMs);

  const isOld = (ts: string | undefined): boolean => ts !== undefined && timestampToMs(ts) < sinceMs;
  const joined = await joinedConversations(session.api, "public_channel,private_channel,mpim,im");
  for (const { id: conversation } of joined) {
    // It reads to the end of the page that passes `sinceMs`, and so sees new replies to older messages too.
    const latest = await list(session, { conversation, thread: UNTHREADED }, (all) => isOld(all.at(-1)?.ts));
    for (const listed of latest.reverse()) {
      if (threads.some((done) => done.conversation === conversation && done.thread === listed.ts)) continue;
      const hasNewReplies = Boolean(listed.reply_count) && !isOld(listed.latest_reply);
      if (hasNewReplies) yield* threadSince(session, { conversation, thread: listed.ts }, sinceMs);
      else yield* read(session, listed, conversation, sinceMs);
    }
  }
}

async function deleted(session: Session, place: Place, messages: readonly MessageId[]): Promise<MessageId[]> {
  const oldestMs = Math.min(...messages.map(timestampToMs));
  const reachesOldest = (all: Listed[]): boolean => all.some(({ ts }) => timestampToMs(ts) < oldestMs);
  const listed = await list(session, place, place.thread === UNTHREADED ? reachesOldest : undefined);
  // An empty list may mean that Hilo cannot see the conversation, so it proves no deletion.
  if (listed.length === 0) return [];
  const standing = new Set(listed.filter(({ subtype }) => subtype !== "tombstone").map(({ ts }) => ts));
  return messages.filter((message) => !standing.has(message));
}

/** It reads the older messages too, since any of them may have been edited since. */
async function* threadSince(session: Session, place: Place, sinceMs: number): Messages {
  // The message that starts a thread heads every page.
  const unique = new Map((await list(session, place)).map((listed) => [listed.ts, listed]));
  for (const listed of unique.values()) yield* read(session, listed, place.conversation, sinceMs);
}

/** Reads pages until there are no more, or enough. What Hilo can no longer see has no history. */
async function list(
  { api }: Session,
  place: Place,
  isEnough?: (all: Listed[]) => boolean,
): Promise<Listed[]> {
  const all: Listed[] = [];
  try {
    for await (const page of messagePages(api, place)) {
      all.push(...page.messages);
      if (isEnough?.(all)) break;
    }
  } catch (error) {
    if (!isOutOfSight(error)) throw error;
  }
  return all;
}

function read({ self }: Session, listed: Listed, conversation: string, sinceMs: number): ChatMessage[] {
  if (timestampToMs(listed.ts) < sinceMs && !listed.edited) return [];
  const message = toChatMessage(listed, conversation, self);
  return message && Math.max(message.sentAtMs, message.editedAtMs ?? 0) >= sinceMs ? [message] : [];
}
