import { ChatError } from "../../chat/errors.ts";
import { type ChatMessage, type MessageId, type Place, UNTHREADED } from "../../chat/types.ts";
import { BAD_RESPONSE, unlessRejected } from "./api.ts";
import { isThread, kindOf } from "./channels.ts";
import type { Guild } from "./guild.ts";
import { chatMessageOf } from "./incoming.ts";
import { Channel, Id, type Message } from "./payloads.ts";
import { CREATE_THREADS, SEND_IN_THREADS } from "./permissions.ts";
import type { Session } from "./session.ts";

/** Fixed, because a thread's name is shown in lists and notifications that no gate has checked. */
const THREAD_NAME = "Hilo";

/**
 * Translates between Hilo's places and Discord's channels. The messages of one place can stand in two
 * channels: in the thread that grows from its first message, and beside that message as replies.
 */
export class Places {
  readonly #guild: Guild;
  readonly #session: Session;

  constructor(guild: Guild, session: Session) {
    this.#guild = guild;
    this.#session = session;
  }

  /** Finds a channel or thread. Asks Discord if the gateway has not described it, as with an archived thread. */
  async channel(id: string): Promise<Channel | undefined> {
    const known = this.#guild.channels.get(id);
    if (known !== undefined || !Id.safeParse(id).success) return known;
    const found = await unlessRejected(this.#session.api.get(Channel, `/channels/${id}`));
    if (found === undefined || !isThread(found) || this.#guild.governing(found) === undefined)
      return undefined;
    if (!this.#guild.channels.has(id)) this.#guild.channels.set(id, found);
    return this.#guild.channels.get(id);
  }

  /** The place of a message in a known channel or in a DM. */
  of(channelId: string, message: MessageId = UNTHREADED): Place {
    const channel = this.#guild.channels.get(channelId);
    if (channel === undefined || !isThread(channel)) {
      return { conversation: channelId, thread: channel === undefined ? UNTHREADED : message };
    }
    if (kindOf(channel) === "private_thread") return { conversation: channelId, thread: UNTHREADED };
    return { conversation: channel.parent_id ?? channelId, thread: channelId };
  }

  read(message: Message): ChatMessage {
    const result = chatMessageOf(message, this.of(message.channel_id, message.id), this.#guild);
    if (result.repliesTo !== undefined) void this.noteReply(message.id);
    return result;
  }

  /** Records that a message is a reply in the channel itself, although Hilo counts it as part of a thread. */
  async noteReply(message: MessageId): Promise<void> {
    const { host, logger } = this.#session;
    if (this.#isReply(message)) return;
    await host.remember(`discord:reply:${message}`, "1").catch((err: unknown) => {
      logger.warn({ err }, "Could not note where a Discord reply stands");
    });
  }

  /** The channel that holds a message, without asking Discord. */
  holding({ conversation, thread }: Place, message: MessageId): string {
    if (thread === UNTHREADED) return conversation;
    const channel = this.#guild.channels.get(conversation);
    if (channel !== undefined && kindOf(channel) === "forum") return thread;
    return message === thread || this.#isReply(message) ? conversation : thread;
  }

  /** The channel in which to show that Hilo is typing. It never opens a thread. */
  showing({ conversation, thread }: Place): string {
    return this.#guild.channels.has(thread) ? thread : conversation;
  }

  /** The channel to post in: the place's thread, opened now if need be, or else the conversation itself. */
  async forPosting({ conversation, thread }: Place): Promise<string> {
    const parent = this.#guild.channels.get(conversation);
    if (thread === UNTHREADED || parent === undefined || isThread(parent)) return conversation;
    if (kindOf(parent) === "forum") return thread;
    if (kindOf(parent) === "voice" || !this.#guild.hiloMay(parent, SEND_IN_THREADS)) return conversation;

    try {
      const usable = await this.#threadOn(parent, thread);
      const isPublicHere = usable?.parent_id === conversation && kindOf(usable) === "public_thread";
      return isPublicHere && !usable.thread_metadata?.locked ? usable.id : conversation;
    } catch (error) {
      if (error instanceof ChatError && error.code === BAD_RESPONSE) return conversation;
      throw error;
    }
  }

  /** Discord refuses to open a thread where there is an archived one, so a refusal leads to a look-up. */
  async #threadOn(parent: Channel, message: MessageId): Promise<Channel | undefined> {
    const { channels } = this.#guild;
    if (channels.has(message) || !this.#guild.hiloMay(parent, CREATE_THREADS)) return this.channel(message);
    const route = `/channels/${parent.id}/messages/${message}/threads` as const;
    const opened = await unlessRejected(
      this.#session.api.create(Channel, route, { body: { name: THREAD_NAME } }),
    );
    if (opened === undefined) return this.channel(message);
    if (!channels.has(opened.id)) channels.set(opened.id, opened);
    return opened;
  }

  #isReply(message: MessageId): boolean {
    return this.#session.host.recall(`discord:reply:${message}`) !== undefined;
  }
}
