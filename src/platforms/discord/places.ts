// Translates between Hilo's places and Discord's channels. The messages of one place can stand in two
// channels: in the thread that grows from its first message, and beside that message as replies.
import { ChatError, hasCode } from "../../chat/errors.ts";
import type { MessageLinks } from "../../chat/port.ts";
import { type ChatMessage, type MessageId, type Place, UNTHREADED } from "../../chat/types.ts";
import { SECOND_MS } from "../../support/clock.ts";
import { BAD_RESPONSE, unlessRejected } from "./api.ts";
import type { Guild } from "./guild.ts";
import { chatMessageOf } from "./incoming.ts";
import { Channel, Id, type Message } from "./payloads.ts";
import { CREATE_THREADS, READ_HISTORY, SEND_IN_THREADS } from "./permissions.ts";
import type { GuildSession } from "./session.ts";
import { adopt, nameFor, noteOpened, noteSubject } from "./thread-names.ts";

const LONGEST_WAIT_FOR_THREAD_MS = 5 * SECOND_MS;

const MESSAGE_LINK =
  /^https:\/\/(?:(?:ptb|canary)\.)?discord(?:app)?\.com\/channels\/(@me|\d+)\/(\d+)\/(\d+)\/?$/;

/** Finds a channel or thread. Asks Discord if the gateway has not described it, as with an archived thread. */
export async function findChannel(session: GuildSession, id: string): Promise<Channel | undefined> {
  const { guild, api } = session;
  const known = guild.channels.get(id);
  if (known !== undefined || !Id.safeParse(id).success) return known;
  const found = await unlessRejected(api.get(Channel, `/channels/${id}`));
  if (!found?.isThread || guild.governing(found) === undefined) return undefined;
  adopt(session, found);
  if (!guild.channels.has(id)) guild.channels.set(id, found);
  return guild.channels.get(id);
}

/** The place of a message in a known channel or in a DM. */
export function placeOf(guild: Guild, channelId: string, message: MessageId = UNTHREADED): Place {
  const channel = guild.channels.get(channelId);
  if (channel?.kind === "public_thread")
    return { conversation: channel.parent_id ?? channelId, thread: channelId };
  const hasThreads = channel !== undefined && !channel.isThread;
  return { conversation: channelId, thread: hasThreads ? message : UNTHREADED };
}

export function readMessage(session: GuildSession, message: Message): ChatMessage {
  const { guild } = session;
  const result = chatMessageOf(message, placeOf(guild, message.channel_id, message.id), guild);
  if (result.repliesTo !== undefined && result.thread === message.id) void noteReply(session, message.id);
  noteSubject(session, result);
  return result;
}

/** Records that a message is a reply in the channel itself, although Hilo counts it as part of a thread. */
export async function noteReply({ host, logger }: GuildSession, message: MessageId): Promise<void> {
  if (host.recall(replyKey(message)) !== undefined) return;
  await host.remember(replyKey(message), "1").catch((err: unknown) => {
    logger.warn({ err }, "Could not note where a Discord reply stands");
  });
}

/** The channel that holds a message, without asking Discord. */
export function channelHolding({ guild, host }: GuildSession, place: Place, message: MessageId): string {
  const { conversation, thread } = place;
  if (thread === UNTHREADED) return conversation;
  if (guild.channels.get(conversation)?.kind === "forum") return thread;
  return message === thread || host.recall(replyKey(message)) !== undefined ? conversation : thread;
}

/** The channel to post in: the place's thread, opened now if need be, or else the conversation itself. */
export async function channelToPostIn(session: GuildSession, place: Place): Promise<string> {
  const { conversation, thread } = place;
  const parent = session.guild.channels.get(conversation);
  if (thread === UNTHREADED || parent === undefined || parent.isThread) return conversation;
  if (parent.kind === "forum") return thread;
  if (parent.kind === "voice" || !session.guild.hiloMay(parent, SEND_IN_THREADS)) return conversation;

  const usable = await threadOn(session, parent, thread).catch((error: unknown) => {
    // Discord lets a bot open only so many threads, and then has it wait for minutes. A reply need not wait.
    const isLongWait = error instanceof ChatError && error.retryAfterMs > LONGEST_WAIT_FOR_THREAD_MS;
    if (!isLongWait && !hasCode(error, BAD_RESPONSE)) throw error;
  });
  const isPublicHere = usable?.parent_id === conversation && usable.kind === "public_thread";
  return isPublicHere && !usable.thread_metadata?.locked ? usable.id : conversation;
}

/** Discord refuses to open a thread where there is an archived one, so a refusal leads to a look-up. */
async function threadOn(session: GuildSession, parent: Channel, id: MessageId): Promise<Channel | undefined> {
  const { guild, api } = session;
  if (guild.channels.has(id) || !guild.hiloMay(parent, CREATE_THREADS)) return findChannel(session, id);
  const route = `/channels/${parent.id}/messages/${id}/threads` as const;
  const name = nameFor(session, parent.id, id);
  const opened = await unlessRejected(api.create(Channel, route, { body: { name } })).catch(
    (error: unknown) => {
      if (error instanceof ChatError && error.kind === "doubtful") noteOpened(session, parent.id, id, name);
      throw error;
    },
  );
  if (opened === undefined) return findChannel(session, id);
  noteOpened(session, parent.id, id, name);
  if (!guild.channels.has(opened.id)) guild.channels.set(opened.id, opened);
  return opened;
}

export function mayReadHistory(guild: Guild, conversation: string): boolean {
  const channel = guild.channels.get(conversation);
  return channel === undefined || guild.hiloMay(channel, READ_HISTORY);
}

function replyKey(message: MessageId): string {
  return `discord:reply:${message}`;
}

/** Where a link leads, unless that is another guild. */
export function targetOf(
  session: GuildSession,
  link: string,
): { channel: string; message: MessageId } | undefined {
  const [, owner, channel = "", message = ""] = MESSAGE_LINK.exec(link) ?? [];
  return owner === ownerOf(session, channel) ? { channel, message } : undefined;
}

function ownerOf({ guild, dms }: GuildSession, channel: string): string {
  return dms.personIn(channel) === undefined ? guild.id : "@me";
}

export function linksOf(session: GuildSession): MessageLinks {
  return {
    link(place, message) {
      const channel = channelHolding(session, place, message);
      return `https://discord.com/channels/${ownerOf(session, channel)}/${channel}/${message}`;
    },
    messageAt(link) {
      const target = targetOf(session, link);
      // A link names a thread but not its parent, so one that Hilo has not seen stands for itself.
      return (
        target && {
          conversation: placeOf(session.guild, target.channel).conversation,
          message: target.message,
        }
      );
    },
  };
}
