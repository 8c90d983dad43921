import { ChatError } from "../../chat/errors.ts";
import type { HistoryReader } from "../../chat/port.ts";
import {
  type Attachment,
  type ChatMessage,
  type MessageId,
  type Place,
  UNTHREADED,
} from "../../chat/types.ts";
import { unlessRejected } from "./api.ts";
import { kindOf } from "./channels.ts";
import { typedCommand } from "./commands.ts";
import { guildOf } from "./dm-book.ts";
import { download } from "./download.ts";
import type { Guild } from "./guild.ts";
import { isWritten, repliedTo } from "./incoming.ts";
import { latest } from "./pages.ts";
import { compareIds, Message, oldestFirst } from "./payloads.ts";
import { READ_HISTORY } from "./permissions.ts";
import type { Places } from "./places.ts";
import type { Session } from "./session.ts";

/** How far back a conversation is searched for the replies to a message, and a DM for its context. */
const LOOK_BACK = 300;
const MAX_FORUM_POSTS = 25;
/** How many of a channel's latest messages are checked for edits and deletions. One request holds them. */
const RECHECKED_MESSAGES = 50;
/** How many of the active threads are checked for edits even if nothing new was written there. */
const RECHECKED_THREADS = 20;
const UNKNOWN_MESSAGE = "10008";

export class History implements HistoryReader {
  readonly #guild: Guild;
  readonly #places: Places;
  readonly #session: Session;

  constructor(guild: Guild, places: Places, session: Session) {
    this.#guild = guild;
    this.#places = places;
    this.#session = session;
  }

  async *thread({ conversation, thread }: Place): AsyncGenerator<ChatMessage> {
    if (thread === UNTHREADED) {
      yield* this.recent(conversation, LOOK_BACK);
      return;
    }
    const channel = this.#guild.channels.get(conversation);
    if (channel === undefined) return;
    const beside = kindOf(channel) === "forum" ? [] : await this.#starterAndReplies(conversation, thread);
    const hasThread = beside.length === 0 || beside[0]?.thread || this.#guild.channels.has(thread);
    const inside = hasThread ? await this.#inThread(conversation, thread) : [];
    const messages = [...beside, ...inside].sort(oldestFirst);
    for (const message of this.#read(messages)) yield { ...message, thread };
  }

  async *recent(conversation: string, limit: number): AsyncGenerator<ChatMessage> {
    const isDm = this.#session.dms.personIn(conversation) !== undefined;
    const channel = isDm ? undefined : await this.#places.channel(conversation);
    if (channel === undefined && !isDm) return;
    if (channel !== undefined && kindOf(channel) === "forum") {
      const posts = this.#guild.threadsOf(conversation).sort(oldestFirst);
      for (const { id } of posts.slice(-Math.min(limit, MAX_FORUM_POSTS))) {
        yield* this.#read(await this.#inThread(conversation, id));
      }
      return;
    }
    for (const message of await latest(this.#session.api, conversation, (_, count) => count < limit)) {
      yield* this.#read([message]);
      if (message.thread || this.#guild.channels.has(message.id)) {
        yield* this.#read(await this.#inThread(conversation, message.id));
      }
    }
  }

  async *missed(sinceMs: number, active: readonly Place[]): AsyncGenerator<ChatMessage> {
    const { api, dms } = this.#session;
    // Every id up to this one is too old, so a channel whose last message has such an id needs no request.
    let tooOld = "0";
    const since = async (channel: string): Promise<Message[]> => {
      const messages = await latest(api, channel, ({ id, timestamp }, count) => {
        if (timestamp >= sinceMs) return true;
        if (compareIds(id, tooOld) > 0) tooOld = id;
        return count < RECHECKED_MESSAGES;
      });
      return messages.filter((message) => (message.edited_timestamp ?? message.timestamp) >= sinceMs);
    };

    for (const { conversation, thread } of active) {
      if (dms.personIn(conversation) === undefined) await this.#places.channel(thread || conversation);
    }
    const channels = [...this.#guild.channels.values()]
      .filter((channel) => kindOf(channel) !== "forum" && this.#guild.hiloMay(channel, READ_HISTORY))
      .sort((one, other) => compareIds(other.last_message_id ?? "0", one.last_message_id ?? "0"));
    const rechecked = new Set(
      active.slice(0, RECHECKED_THREADS).flatMap((place) => [place.conversation, place.thread]),
    );
    const messages: Message[][] = [];
    for (const { id, last_message_id: last } of channels) {
      if (!last || compareIds(last, tooOld) > 0 || rechecked.has(id)) messages.push(await since(id));
    }
    // A thread's first message stands in another channel than its replies, and must come before them.
    yield* this.#read(messages.flat().sort(oldestFirst));

    for (const { id } of this.#guild.members.all().toArray()) {
      const dm = dms.of(id);
      if (dm?.choices.at(-1)?.guild === this.#guild.id) yield* this.#read(await since(dm.channel));
    }
  }

  async deleted(place: Place, messages: readonly MessageId[]): Promise<MessageId[]> {
    const gone: MessageId[] = [];
    for (const [channel, held] of Map.groupBy(messages, (id) => this.#places.holding(place, id))) {
      const listed = await latest(this.#session.api, channel, (_, count) => count < RECHECKED_MESSAGES);
      // An empty list may mean that Hilo cannot see the channel, so it proves no deletion.
      if (listed.length === 0) continue;
      const standing = new Set(listed.map(({ id }) => id));
      for (const id of held) if (!standing.has(id) && (await this.#isGone(channel, id))) gone.push(id);
    }
    return gone;
  }

  download(attachment: Attachment, maxBytes: number): Promise<Uint8Array> {
    return download(this.#session, attachment, maxBytes);
  }

  async #isGone(channel: string, message: MessageId): Promise<boolean> {
    try {
      await this.#session.api.send("get", `/channels/${channel}/messages/${message}`);
      return false;
    } catch (error) {
      if (error instanceof ChatError && error.kind === "rejected") return error.code === UNKNOWN_MESSAGE;
      throw error;
    }
  }

  async #starterAndReplies(conversation: string, starter: string): Promise<Message[]> {
    const { api } = this.#session;
    const isInReach = ({ id }: Message, count: number): boolean =>
      count < LOOK_BACK && compareIds(id, starter) >= 0;
    const later = await latest(api, conversation, isInReach);
    const first =
      later[0]?.id === starter
        ? later[0]
        : await unlessRejected(api.get(Message, `/channels/${conversation}/messages/${starter}`));

    const chain = new Set([starter]);
    const messages = first === undefined ? [] : [first];
    for (const message of later) {
      if (!chain.has(repliedTo(message) ?? "")) continue;
      chain.add(message.id);
      messages.push(message);
    }
    return messages;
  }

  /** Only a public thread of this conversation: any other has different readers. */
  async #inThread(conversation: string, id: string): Promise<Message[]> {
    const thread = await this.#places.channel(id);
    if (thread?.parent_id !== conversation || kindOf(thread) !== "public_thread") return [];
    return latest(this.#session.api, id, () => true);
  }

  #read(messages: readonly Message[]): ChatMessage[] {
    return messages
      .filter((message) => isWritten(message) && this.#belongsHere(message))
      .map((message) => this.#places.read(message));
  }

  /** Hilo's own messages in a DM are left out, because they may have been written for another guild. */
  #belongsHere({ channel_id, id, author, content }: Message): boolean {
    const { dms } = this.#session;
    if (this.#guild.channels.has(channel_id)) return true;
    if (author.id !== dms.personIn(channel_id) || typedCommand(content) !== undefined) return false;
    return guildOf(dms.of(author.id), id) === this.#guild.id;
  }
}
