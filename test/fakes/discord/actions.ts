import type { Gateway } from "./gateway.ts";
import { type Channel, type Message, need, TYPES, type User, type World } from "./world.ts";

const REPLY_TYPE = 19;
/** The empty message that heads a thread, in the name of whoever opened it. */
const THREAD_STARTER_TYPE = 21;

export interface Upload {
  name: string;
  mediaType: string;
  bytes: Uint8Array;
}

export interface Draft
  extends Partial<
    Pick<Message, "id" | "type" | "embeds" | "components" | "flags" | "poll" | "sticker_items">
  > {
  webhook_id?: string;
  interaction_metadata?: object;
  content: string;
  files?: Upload[] | undefined;
  replyTo?: string | undefined;
  nonce?: string | undefined;
}

/** What people and Hilo both do, with the events that it causes. */
export class Actions {
  filesUrl = "";
  /** Part of each file's address. Raising it makes the earlier addresses expire. */
  signature = 1;
  readonly #world: World;
  readonly #gateway: Gateway;

  constructor(world: World, gateway: Gateway) {
    this.#world = world;
    this.#gateway = gateway;
  }

  write(author: User, channel: Channel, draft: Draft): Message {
    const world = this.#world;
    const { content, files = [], replyTo, nonce, ...rest } = draft;
    const messages = need(world.messages, channel.id);
    const referenced = messages.get(replyTo ?? "");
    const message: Message = {
      id: world.newId(),
      channel_id: channel.id,
      type: referenced ? REPLY_TYPE : 0,
      author,
      content: content.trim(),
      timestamp: world.timestamp(),
      edited_timestamp: null,
      mentions: this.#mention(channel, content),
      attachments: files.map((file) => this.#store(file)),
      embeds: [],
      components: [],
      flags: 0,
      ...(referenced && {
        message_reference: { type: 0, message_id: referenced.id },
        referenced_message: referenced,
      }),
      ...rest,
    };
    if (channel.thread_metadata?.archived) this.setArchived(channel, false);
    messages.set(message.id, message);
    channel.last_message_id = message.id;
    this.#gateway.dispatchIn(channel, "MESSAGE_CREATE", {
      ...this.view(message),
      ...(world.habits.echoesNonce && { nonce }),
    });
    return message;
  }

  edit(channel: Channel, message: Message, fields: Partial<Message>): void {
    Object.assign(message, fields, { edited_timestamp: this.#world.timestamp() });
    message.mentions = this.#mention(channel, message.content);
    this.#gateway.dispatchIn(channel, "MESSAGE_UPDATE", this.view(message));
  }

  react(person: string, message: Message, emoji: string): void {
    const reactions = this.#world.reactions.get(message.id) ?? new Map<string, Set<string>>();
    reactions.set(emoji, new Set(reactions.get(emoji)).add(person));
    this.#world.reactions.set(message.id, reactions);
  }

  /** Replies keep their reference to it, and its thread stays. */
  remove(channel: Channel, message: Message): void {
    need(this.#world.messages, channel.id).delete(message.id);
    this.#gateway.dispatchIn(channel, "MESSAGE_DELETE", { id: message.id });
  }

  /** A public thread has the id of the message that it starts from. */
  openThread(parent: Channel, name: string, starter?: string, opener?: User): Channel {
    const publicType = parent.type === TYPES.announcement ? TYPES.announcementThread : TYPES.publicThread;
    const fields = {
      type: starter === undefined ? TYPES.privateThread : publicType,
      guild_id: parent.guild_id ?? "",
      parent_id: parent.id,
      ...(opener && { owner_id: opener.id }),
      name,
      thread_metadata: { archived: false, locked: false },
    };
    const thread = this.#world.addChannel(fields, starter);
    this.#world.threadMembers.set(thread.id, new Set());
    this.#gateway.dispatchIn(thread, "THREAD_CREATE", thread);
    const message = need(this.#world.messages, parent.id).get(thread.id);
    if (message === undefined) return thread;
    this.#gateway.dispatchIn(parent, "MESSAGE_UPDATE", this.view(message));
    this.write(opener ?? message.author, thread, { content: "", type: THREAD_STARTER_TYPE });
    return thread;
  }

  setArchived(thread: Channel, archived: boolean): void {
    const archive_timestamp = this.#world.timestamp();
    thread.thread_metadata = { locked: false, ...thread.thread_metadata, archived, archive_timestamp };
    this.#gateway.dispatchIn(thread, "THREAD_UPDATE", thread);
  }

  setInThread(thread: Channel, person: string, isIn: boolean): void {
    const members = need(this.#world.threadMembers, thread.id);
    if (members.has(person) === isIn) return;
    if (isIn) members.add(person);
    else members.delete(person);
    if (isIn && person === this.#world.hilo.id) this.#gateway.dispatchIn(thread, "THREAD_CREATE", thread);
    const change = isIn
      ? { added_members: [{ id: thread.id, user_id: person }] }
      : { removed_member_ids: [person] };
    this.#gateway.dispatchIn(thread, "THREAD_MEMBERS_UPDATE", {
      id: thread.id,
      member_count: members.size,
      ...change,
    });
  }

  /** A message as the API gives it: with its thread, fresh addresses for its files, and no nonce. */
  view(message: Message): Message & { thread?: Channel | undefined } {
    const attachments = message.attachments.map((file) => ({
      ...file,
      url: `${this.filesUrl}/${file.id}?ex=${this.signature}`,
    }));
    const target = need(this.#world.messages, message.channel_id).get(message.referenced_message?.id ?? "");
    const referenced = target ? { ...target, referenced_message: null } : null;
    const thread = message.id === message.channel_id ? undefined : this.#world.channels.get(message.id);
    const reactions = Array.from(this.#world.reactions.get(message.id) ?? [], ([emoji, { size }]) => {
      const [name, id = null] = emoji.split(":");
      return { emoji: { id, name }, count: size, count_details: { burst: 0, normal: size } };
    });
    return {
      ...message,
      ...(reactions.length > 0 && { reactions }),
      attachments,
      thread,
      ...(message.message_reference && { referenced_message: referenced }),
    };
  }

  /** In a private thread a mention lets its target in, whether or not it may ping. */
  #mention(channel: Channel, content: string): User[] {
    const ids = new Set(Array.from(content.matchAll(/<@!?(\d+)>/g), (match) => match[1] ?? ""));
    const users = [...ids].flatMap((id) => this.#world.users.get(id) ?? []);
    if (channel.type !== TYPES.privateThread) return users;
    const holders = [...this.#world.guildOf(channel).members.values()]
      .filter(({ roles }) => roles.some((role) => content.includes(`<@&${role}>`)))
      .map(({ user }) => user);
    for (const { id } of [...users, ...holders]) this.setInThread(channel, id, true);
    return users;
  }

  #store({ name, mediaType, bytes }: Upload): Message["attachments"][number] {
    const id = this.#world.newId();
    this.#world.files.set(id, bytes);
    return { id, filename: name, size: bytes.length, content_type: mediaType, url: "" };
  }
}
