import { z } from "zod";
import type { HistoryReader } from "../../chat/port.ts";
import {
  type Attachment,
  type ChatMessage,
  type ConversationId,
  type MessageId,
  type Place,
  UNTHREADED,
} from "../../chat/types.ts";
import type { SlackApi } from "./api.ts";
import { isOutOfSight } from "./errors.ts";
import { type Self, Timestamp, timestampToMs, toChatMessage } from "./message.ts";
import type { SlackFiles } from "./files.ts";
import { joinedConversations } from "./rosters.ts";

/** How much of a DM counts as its thread. */
const UNTHREADED_LIMIT = 50;

/** A message as history lists it. Its other fields are kept for whoever reads it. */
interface Listed {
  readonly ts: string;
  readonly reply_count?: number | undefined;
  readonly latest_reply?: string | undefined;
  readonly edited?: unknown;
  readonly subtype?: unknown;
}

const Page: z.ZodType<{ messages: Listed[] }> = z.object({
  messages: z.array(
    z.looseObject({ ts: Timestamp, reply_count: z.number().optional(), latest_reply: Timestamp.optional() }),
  ),
});

/** Pages of a thread, oldest first, or of a conversation's top level, newest first. */
export async function* messagePages(
  api: SlackApi,
  place: Place,
  args: object = {},
): AsyncGenerator<Listed[]> {
  const { conversation: channel, thread: ts } = place;
  const pages =
    ts === UNTHREADED
      ? api.pages("conversations.history", { channel, ...args }, Page)
      : api.pages("conversations.replies", { channel, ts, ...args }, Page);
  for await (const page of pages) yield page.messages;
}

export class SlackHistory implements HistoryReader {
  readonly #api: SlackApi;
  readonly #files: SlackFiles;
  readonly #self: Self;

  constructor(api: SlackApi, files: SlackFiles, self: Self) {
    this.#files = files;
    this.#api = api;
    this.#self = self;
  }

  thread(place: Place): AsyncIterable<ChatMessage> {
    if (place.thread === UNTHREADED) return this.recent(place.conversation, UNTHREADED_LIMIT);
    return this.#threadSince(place, 0);
  }

  async *recent(conversation: ConversationId, limit: number): AsyncGenerator<ChatMessage> {
    const latest = await this.#topLevel(conversation, (listed) => listed.length >= limit);
    for (const listed of latest.slice(0, limit).reverse()) {
      if (listed.reply_count) yield* this.#threadSince({ conversation, thread: listed.ts }, 0);
      else yield* this.#read(listed, conversation, 0);
    }
  }

  async *missed(sinceMs: number, active: readonly Place[]): AsyncGenerator<ChatMessage> {
    // Active threads go first: people are likely to be waiting there, and a rate limit can slow the rest.
    const threads = active.filter((place) => place.thread !== UNTHREADED);
    for (const place of threads) yield* this.#threadSince(place, sinceMs);

    for (const { id } of await joinedConversations(this.#api, "public_channel,private_channel,mpim,im")) {
      const done = threads.filter((place) => place.conversation === id).map((place) => place.thread);
      yield* this.#conversationSince(id, sinceMs, new Set(done));
    }
  }

  async deleted(place: Place, messages: readonly MessageId[]): Promise<MessageId[]> {
    const oldestMs = Math.min(...messages.map(timestampToMs));
    const listed =
      place.thread === UNTHREADED
        ? await this.#topLevel(place.conversation, (latest) =>
            latest.some(({ ts }) => timestampToMs(ts) < oldestMs),
          )
        : (await Array.fromAsync(whileInSight(messagePages(this.#api, place)))).flat();
    // An empty list may mean that Hilo cannot see the conversation, so it proves no deletion.
    if (listed.length === 0) return [];
    const standing = new Set(listed.filter(({ subtype }) => subtype !== "tombstone").map(({ ts }) => ts));
    return messages.filter((message) => !standing.has(message));
  }

  download(attachment: Attachment, maxBytes: number): Promise<Uint8Array> {
    return this.#files.download(attachment, maxBytes);
  }

  /** It reads to the end of the page that passes `sinceMs`, and so sees new replies to older messages too. */
  async *#conversationSince(
    conversation: ConversationId,
    sinceMs: number,
    doneThreads: ReadonlySet<string>,
  ): AsyncGenerator<ChatMessage> {
    const isOld = (ts: string | undefined): boolean => ts !== undefined && timestampToMs(ts) < sinceMs;
    const latest = await this.#topLevel(conversation, (listed) => isOld(listed.at(-1)?.ts));
    for (const listed of latest.reverse()) {
      if (doneThreads.has(listed.ts)) continue;
      const hasNewReplies = Boolean(listed.reply_count) && !isOld(listed.latest_reply);
      if (hasNewReplies) yield* this.#threadSince({ conversation, thread: listed.ts }, sinceMs);
      else yield* this.#read(listed, conversation, sinceMs);
    }
  }

  /** Newest first. */
  async #topLevel(conversation: ConversationId, isEnough: (listed: Listed[]) => boolean): Promise<Listed[]> {
    const listed: Listed[] = [];
    for await (const page of whileInSight(messagePages(this.#api, { conversation, thread: UNTHREADED }))) {
      listed.push(...page);
      if (isEnough(listed)) break;
    }
    return listed;
  }

  /** It reads the older messages too, since any of them may have been edited since. */
  async *#threadSince(place: Place, sinceMs: number): AsyncGenerator<ChatMessage> {
    // The message that starts a thread heads every page.
    const seen = new Set<string>();
    for await (const page of whileInSight(messagePages(this.#api, place))) {
      for (const listed of page) {
        if (!seen.has(listed.ts)) yield* this.#read(listed, place.conversation, sinceMs);
        seen.add(listed.ts);
      }
    }
  }

  *#read(listed: Listed, conversation: ConversationId, sinceMs: number): Generator<ChatMessage> {
    if (timestampToMs(listed.ts) < sinceMs && !listed.edited) return;
    const message = toChatMessage(listed, conversation, this.#self);
    if (message !== undefined && Math.max(message.sentAtMs, message.editedAtMs ?? 0) >= sinceMs)
      yield message;
  }
}

/** What Hilo can no longer see has no history. */
async function* whileInSight(pages: AsyncIterable<Listed[]>): AsyncGenerator<Listed[]> {
  try {
    yield* pages;
  } catch (error) {
    if (!isOutOfSight(error)) throw error;
  }
}
