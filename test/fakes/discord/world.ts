/** What exists on the fake Discord, in the form that its API gives, and who may do what. */

const PERMISSIONS = {
  administrator: 1n << 3n,
  addReactions: 1n << 6n,
  viewAuditLog: 1n << 7n,
  view: 1n << 10n,
  send: 1n << 11n,
  attachFiles: 1n << 15n,
  readHistory: 1n << 16n,
  connect: 1n << 20n,
  manageThreads: 1n << 34n,
  createThreads: 1n << 35n,
  sendInThreads: 1n << 38n,
};
export type Permission = keyof typeof PERMISSIONS;

export const TYPES = {
  text: 0,
  dm: 1,
  voice: 2,
  announcement: 5,
  announcementThread: 10,
  publicThread: 11,
  privateThread: 12,
  forum: 15,
};

const DISCORD_EPOCH_MS = 1_420_070_400_000;

export interface User {
  id: string;
  username: string;
  discriminator: string;
  bot: boolean;
}

export interface Member {
  user: User;
  roles: string[];
  joined_at: string;
  nick?: string;
  pending?: boolean;
  communication_disabled_until?: string | null;
}

interface Role {
  id: string;
  name: string;
  permissions: string;
  managed: boolean;
  mentionable?: boolean;
  tags?: { bot_id: string };
}

export interface Overwrite {
  id: string;
  /** 0 for a role, 1 for a member. */
  type: number;
  allow: string;
  deny: string;
}

export interface Guild {
  id: string;
  name: string;
  owner_id: string;
  features: string[];
  roles: Map<string, Role>;
  members: Map<string, Member>;
}

export interface Message {
  id: string;
  channel_id: string;
  type: number;
  author: User;
  content: string;
  timestamp: string;
  edited_timestamp: string | null;
  mentions: User[];
  attachments: { id: string; filename: string; size: number; content_type: string; url: string }[];
  embeds: object[];
  components: { components: { label: string; custom_id: string }[] }[];
  flags: number;
  poll?: object;
  sticker_items?: object[];
  message_reference?: { type: number; message_id: string };
  referenced_message?: Message | null;
  webhook_id?: string;
  interaction_metadata?: object;
}

export interface Channel {
  id: string;
  type: number;
  guild_id?: string;
  name?: string;
  parent_id?: string;
  owner_id?: string;
  permission_overwrites?: Overwrite[];
  thread_metadata?: { archived: boolean; locked: boolean; archive_timestamp?: string };
  recipients?: User[];
  last_message_id: string | null;
}

export function bits(...names: Permission[]): string {
  return String(names.reduce((all, name) => all | PERMISSIONS[name], 0n));
}

/** What Discord is assumed to do. A test of `hilo doctor --live` breaks one at a time. */
export interface Habits {
  nonceLifeMs: number;
  echoesNonce: boolean;
  /** The message flags that are kept. Without the one that suppresses embeds, a link gets a preview. */
  keptFlags: number;
  flagsHiddenChannels: boolean;
}

export class World {
  readonly habits: Habits = {
    nonceLifeMs: 3 * 60_000,
    echoesNonce: true,
    keptFlags: -1,
    flagsHiddenChannels: true,
  };
  readonly now: () => number;
  readonly hilo: User;
  readonly users = new Map<string, User>();
  readonly guilds = new Map<string, Guild>();
  readonly channels = new Map<string, Channel>();
  /** By channel, then by id, oldest first. */
  readonly messages = new Map<string, Map<string, Message>>();
  readonly threadMembers = new Map<string, Set<string>>();
  /** By message, then by the emoji as a route has it: a character, or `name:id`. */
  readonly reactions = new Map<string, Map<string, Set<string>>>();
  readonly files = new Map<string, Uint8Array>();
  readonly #dms = new Map<string, Channel>();
  #lastId = 0n;

  constructor(now: () => number) {
    this.now = now;
    this.hilo = this.addUser("hilo", true);
  }

  newId(): string {
    const fromTime = BigInt(Math.floor(this.now()) - DISCORD_EPOCH_MS) << 22n;
    this.#lastId = fromTime > this.#lastId ? fromTime : this.#lastId + 1n;
    return String(this.#lastId);
  }

  timestamp(): string {
    return new Date(this.now()).toISOString();
  }

  addUser(username: string, bot: boolean): User {
    const user = { id: this.newId(), username, discriminator: "0", bot };
    this.users.set(user.id, user);
    return user;
  }

  addChannel(fields: Omit<Channel, "id" | "last_message_id">, id = this.newId()): Channel {
    const channel = { ...fields, id, last_message_id: null };
    this.channels.set(id, channel);
    this.messages.set(id, new Map());
    return channel;
  }

  dm(person: string): Channel {
    const channel =
      this.#dms.get(person) ?? this.addChannel({ type: TYPES.dm, recipients: [need(this.users, person)] });
    this.#dms.set(person, channel);
    return channel;
  }

  guildOf(channel: Channel): Guild {
    return need(this.guilds, channel.guild_id ?? "");
  }

  parentOf(channel: Channel): Channel {
    return channel.thread_metadata ? need(this.channels, channel.parent_id ?? "") : channel;
  }

  may(person: string, channel: Channel, wanted: Permission): boolean {
    if (channel.type === TYPES.dm) return person === this.hilo.id || person === channel.recipients?.[0]?.id;
    const has = (name: Permission) => this.#has(person, this.parentOf(channel), PERMISSIONS[name]);
    const isShutOut =
      channel.type === TYPES.privateThread && !this.threadMembers.get(channel.id)?.has(person);
    return has("view") && has(wanted) && (!isShutOut || has("manageThreads"));
  }

  readers(channel: Channel): Set<string> {
    if (channel.type === TYPES.dm) return new Set(channel.recipients?.map(({ id }) => id));
    const readers = new Set<string>();
    for (const id of this.guildOf(channel).members.keys()) {
      if (id !== this.hilo.id && this.may(id, channel, "view")) readers.add(id);
    }
    if (this.parentOf(channel).type === TYPES.announcement) readers.add("stranger");
    return readers;
  }

  /** The conversation and thread that a message stands in, as `Said` has them. */
  placeOf(channel: Channel, message?: Message): { conversation: string; thread: string } {
    if (channel.type === TYPES.dm || channel.type === TYPES.privateThread) {
      return { conversation: channel.id, thread: "" };
    }
    if (channel.thread_metadata) return { conversation: channel.parent_id ?? "", thread: channel.id };
    let root = message;
    while (root?.referenced_message) root = root.referenced_message;
    return { conversation: channel.id, thread: root?.id ?? "" };
  }

  /** Works out one permission alone: the most specific overwrite that mentions it decides. */
  #has(person: string, channel: Channel, bit: bigint): boolean {
    const guild = this.guildOf(channel);
    const member = guild.members.get(person);
    if (member === undefined) return false;
    const isSet = (field: string | undefined, one = bit) => (BigInt(field ?? 0) & one) !== 0n;
    const granted = [guild.id, ...member.roles].map((id) => guild.roles.get(id)?.permissions);
    if (person === guild.owner_id || granted.some((field) => isSet(field, PERMISSIONS.administrator)))
      return true;

    for (const targets of [[person], member.roles, [guild.id]]) {
      const overwrites = channel.permission_overwrites?.filter(({ id }) => targets.includes(id)) ?? [];
      if (overwrites.some(({ allow }) => isSet(allow))) return true;
      if (overwrites.some(({ deny }) => isSet(deny))) return false;
    }
    return granted.some((field) => isSet(field));
  }
}

export function need<T>(map: ReadonlyMap<string, T>, id: string): T {
  const value = map.get(id);
  if (value === undefined) throw new Error(`The fake Discord has nothing with the id "${id}".`);
  return value;
}
