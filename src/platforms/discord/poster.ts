import { ChatError } from "../../chat/errors.ts";
import { renderParts } from "../../chat/markdown/index.ts";
import type { Mentions, Poster, RosterReader } from "../../chat/port.ts";
import { type Parcel, type MessageId, type Part, type Place, UNTHREADED } from "../../chat/types.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { MINUTE_MS } from "../../support/clock.ts";
import { DISCORD_MARKDOWN } from "./dialect.ts";
import type { Guild } from "./guild.ts";
import { repliedTo } from "./incoming.ts";
import { type MessageBody, messageBody } from "./outgoing.ts";
import { latest } from "./pages.ts";
import { compareIds, Identified, type Message } from "./payloads.ts";
import { READ_HISTORY } from "./permissions.ts";
import type { Places } from "./places.ts";
import type { Session } from "./session.ts";
import { Typing } from "./typing.ts";

/** Discord refuses a second message with the same nonce for "a few minutes". */
const NONCE_LIFE_MS = 2 * MINUTE_MS;
const CLOCK_SKEW_MS = MINUTE_MS;
const THREAD_ARCHIVED = "50083";

export class DiscordPoster implements Poster {
  readonly #guild: Guild;
  readonly #places: Places;
  readonly #rosters: RosterReader;
  readonly #session: Session;
  readonly #typing: Typing;

  constructor(guild: Guild, places: Places, rosters: RosterReader, session: Session) {
    this.#guild = guild;
    this.#places = places;
    this.#rosters = rosters;
    this.#session = session;
    this.#typing = new Typing(session);
  }

  render(markdown: string, mentions: Mentions): string[] {
    return renderParts(markdown, DISCORD_MARKDOWN, mentions);
  }

  async post(parcel: Parcel): Promise<MessageId> {
    const { key, part, thread, conversation } = parcel;
    const channel = await this.#places.forPosting(parcel);
    const isReply = thread !== UNTHREADED && channel === conversation;
    const reference = { message_id: thread, fail_if_not_exists: false };
    const body = {
      ...this.#bodyOf(part),
      ...(isReply && this.#mayReadHistory(conversation) ? { message_reference: reference } : {}),
      nonce: key,
      enforce_nonce: true,
    };
    const files = part.kind === "file" ? [{ name: part.name, data: part.bytes }] : [];

    await this.#noteOffers(parcel);
    const { api, receipts } = this.#session;
    const { id } = await api.create(Identified, `/channels/${channel}/messages`, { body, files });
    receipts.delivered(parcel, id);
    if (isReply) await this.#places.noteReply(id);
    return id;
  }

  async find(parcel: Parcel, sinceMs: number): Promise<{ id: MessageId } | "absent" | "unknown"> {
    const { clock, receipts } = this.#session;
    const own = await this.#ownMessages(parcel, sinceMs - CLOCK_SKEW_MS);
    const receipt = receipts.messageOf(parcel);
    const previous = receipts.lastIn(parcel)?.message ?? "0";
    const alike = own.filter((message) => compareIds(message.id, previous) > 0 && looksLike(message, parcel));
    const found =
      own.find(({ id, nonce }) => id === receipt || nonce === parcel.key) ??
      alike.find(({ timestamp }) => timestamp >= sinceMs);

    if (found !== undefined) {
      receipts.delivered(parcel, found.id);
      const isReply = parcel.thread !== UNTHREADED && found.channel_id === parcel.conversation;
      if (isReply) await this.#places.noteReply(found.id);
      return { id: found.id };
    }
    if (receipt !== undefined) return { id: receipt };
    // While Discord knows the nonce, another attempt is safe even if the first one is there after all.
    if (clock.now() - sinceMs < NONCE_LIFE_MS) return "absent";
    return alike.length === 0 && this.#mayReadHistory(parcel.conversation) ? "absent" : "unknown";
  }

  async edit(message: MessageId, parcel: Parcel): Promise<void> {
    const body = this.#bodyOf(parcel.part);
    await this.#noteOffers(parcel);
    await this.#change(parcel, message, (route) => this.#session.api.send("patch", route, { body }));
  }

  async react(place: Place, message: MessageId, emoji: string): Promise<void> {
    const reaction = `reactions/${encodeURIComponent(emoji)}/@me`;
    await this.#change(place, message, (route) => this.#session.api.send("put", `${route}/${reaction}`));
  }

  async whisper(person: PersonId, _place: Place, text: string): Promise<void> {
    const dm = await this.#rosters.openDm(person);
    await this.#session.api.send("post", `/channels/${dm}/messages`, { body: messageBody(text) });
  }

  showWorking(place: Place): () => void {
    return this.#typing.start(this.#places.showing(place));
  }

  stop(): void {
    this.#typing.stopAll();
  }

  #bodyOf(part: Part): MessageBody {
    if (part.kind === "file") return messageBody("");
    const buttons = part.buttons.map((button) => ({ ...button, guild: this.#guild.id }));
    return messageBody(part.text, buttons);
  }

  /** Records a DM's buttons, so that typing one's command reaches this guild even if the DM is for another. */
  async #noteOffers({ conversation, part }: Parcel): Promise<void> {
    const commands = part.kind === "text" ? part.buttons.map(({ command }) => command) : [];
    const person = commands.length > 0 ? this.#session.dms.personIn(conversation) : undefined;
    if (person !== undefined) await this.#session.dms.offer(person, this.#guild.id, commands);
  }

  /** Nothing in an archived thread can be changed until the thread is opened again. */
  async #change(
    place: Place,
    message: MessageId,
    request: (route: `/${string}`) => Promise<unknown>,
  ): Promise<void> {
    const channel = this.#places.holding(place, message);
    const route = `/channels/${channel}/messages/${message}` as const;
    try {
      await request(route);
    } catch (error) {
      if (!(error instanceof ChatError) || error.code !== THREAD_ARCHIVED) throw error;
      await this.#session.api.send("patch", `/channels/${channel}`, { body: { archived: false } });
      await request(route);
    }
  }

  async #ownMessages({ conversation, thread }: Place, sinceMs: number): Promise<Message[]> {
    const { api, self } = this.#session;
    const since = (channel: string): Promise<Message[]> =>
      latest(api, channel, ({ timestamp }) => timestamp >= sinceMs);
    const messages = await since(conversation);
    const inThread = thread === UNTHREADED ? [] : await since(thread);
    return [...inThread, ...messages].filter(({ author }) => author.id === self);
  }

  #mayReadHistory(conversation: string): boolean {
    const channel = this.#guild.channels.get(conversation);
    return channel === undefined || this.#guild.hiloMay(channel, READ_HISTORY);
  }
}

/** Whether a message could be this parcel. Discord trims texts and renames files, so those are compared loosely. */
function looksLike(message: Message, { part, thread }: Parcel): boolean {
  const standsIn = message.channel_id === thread ? thread : (repliedTo(message) ?? UNTHREADED);
  if (standsIn !== thread || message.nonce) return false;
  if (part.kind === "file") return message.attachments[0]?.size === part.bytes.length;
  return message.content.trim() === part.text.trim();
}
