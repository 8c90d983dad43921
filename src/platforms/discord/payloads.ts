import { z } from "zod";

/** Ids go into request paths and are compared as numbers, so nothing else may pass for one. */
export const Id = z.string().regex(/^\d{1,20}$/);

export const Identified = z.object({ id: Id });

export const Ready = z.object({
  user: Identified,
  application: Identified.optional(),
  guilds: z.array(Identified),
});
export type Ready = z.infer<typeof Ready>;

const DISCORD_EPOCH_MS = 1_420_070_400_000;
const Bits = z.coerce.bigint();
const TimeMs = z.string().transform(Date.parse).pipe(z.number());

export const User = z.object({
  id: Id,
  username: z.string().default(""),
  global_name: z.string().nullish(),
  bot: z.boolean().default(false),
});

export const Member = z.object({
  user: User,
  nick: z.string().nullish(),
  roles: z.array(Id).default([]),
  pending: z.boolean().default(false),
  communication_disabled_until: TimeMs.nullish(),
});
export type Member = z.infer<typeof Member>;

export const Role = z.object({
  id: Id,
  name: z.string().default(""),
  permissions: Bits,
  managed: z.boolean().default(false),
  mentionable: z.boolean().optional(),
  tags: z.object({ bot_id: Id.optional() }).nullish(),
});
export type Role = z.infer<typeof Role>;

const Overwrite = z
  .object({ id: Id, type: z.number(), allow: Bits.default(0n), deny: Bits.default(0n) })
  .transform(({ type, ...rest }) => ({ ...rest, isForRole: type === 0 }));
export type Overwrite = z.infer<typeof Overwrite>;

type ChannelKind = "text" | "announcement" | "voice" | "forum" | "public_thread" | "private_thread";

/** What holds no messages, such as a category, has no kind. */
const KINDS: Readonly<Record<number, ChannelKind>> = {
  0: "text",
  2: "voice",
  5: "announcement",
  10: "public_thread",
  11: "public_thread",
  12: "private_thread",
  13: "voice",
  15: "forum",
  16: "forum",
};

/** Discord sends a channel that Hilo may not view with a stand-in name and stand-in overwrites. */
const OBFUSCATED_FLAG = 1 << 17;

const RawChannel = z.object({
  id: Id,
  type: z.number(),
  name: z.string().nullish(),
  parent_id: Id.nullish(),
  /** Who opened a thread. */
  owner_id: Id.nullish(),
  flags: z.number().default(0),
  permission_overwrites: z.array(Overwrite).default([]),
  last_message_id: Id.nullish(),
  linked_lobby: z.unknown().optional(),
  thread_metadata: z
    .object({ locked: z.boolean().default(false), archive_timestamp: z.string().nullish() })
    .optional(),
});

export const Channel = RawChannel.transform((channel) => {
  const kind = KINDS[channel.type];
  const isThread = kind === "public_thread" || kind === "private_thread";
  return { ...channel, kind, isThread, isObfuscated: (channel.flags & OBFUSCATED_FLAG) !== 0 };
});
export type Channel = z.infer<typeof Channel>;

export const GuildProfile = z.object({
  id: Id,
  name: z.string(),
  owner_id: Id,
  features: z.array(z.string()).default([]),
});
export type GuildProfile = z.infer<typeof GuildProfile>;

export const GuildSnapshot = GuildProfile.extend({
  roles: z.array(Role),
  channels: z.array(Channel).default([]),
  threads: z.array(Channel).default([]),
  /** Hilo itself, and a few others. */
  members: z.array(Member).default([]),
});
export type GuildSnapshot = z.infer<typeof GuildSnapshot>;

const Upload = z.object({
  id: Id,
  filename: z.string(),
  size: z.number().default(0),
  content_type: z.string().nullish(),
  url: z.string(),
});

const Text = z.string().nullish();

const Embed = z.object({
  type: Text,
  title: Text,
  description: Text,
  url: Text,
  author: z.object({ name: Text }).nullish(),
  footer: z.object({ text: Text }).nullish(),
  fields: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
});
export type Embed = z.infer<typeof Embed>;

const Component = z.object({
  content: Text,
  get components() {
    return z.array(Component).optional();
  },
});
export type Component = z.infer<typeof Component>;

const PollMedia = z.object({ text: Text, emoji: z.object({ name: Text }).nullish() });
const Poll = z.object({
  question: PollMedia,
  answers: z.array(z.object({ poll_media: PollMedia })).default([]),
});

const Content = z.object({
  content: z.string().default(""),
  embeds: z.array(Embed).default([]),
  components: z.array(Component).default([]),
  attachments: z.array(Upload).default([]),
  sticker_items: z.array(z.object({ name: z.string() })).default([]),
  poll: Poll.nullish(),
});
export type Content = z.infer<typeof Content>;

export const Message = Content.extend({
  id: Id,
  channel_id: Id,
  type: z.number().default(0),
  flags: z.number().default(0),
  author: User,
  webhook_id: Id.nullish(),
  timestamp: TimeMs.optional(),
  edited_timestamp: TimeMs.nullish(),
  nonce: z.union([z.string(), z.number()]).nullish(),
  mentions: z.array(Identified).default([]),
  message_reference: z.object({ type: z.number().default(0), message_id: Id.optional() }).nullish(),
  referenced_message: z.object({ author: User }).nullish(),
  message_snapshots: z.array(z.object({ message: Content })).default([]),
  /** Set on an app's response to a command, a click or a form. The inner one tells what opened a form. */
  interaction_metadata: z
    .object({
      user: User.optional(),
      triggering_interaction_metadata: z.object({ target_message_id: Id.optional() }).optional(),
    })
    .nullish(),
  thread: Identified.extend({ last_message_id: Id.nullish() }).nullish(),
}).transform((message) => ({ ...message, timestamp: message.timestamp ?? timeOf(message.id) }));
export type Message = z.infer<typeof Message>;

export const Deletion = z
  .object({ channel_id: Id, id: Id.optional(), ids: z.array(Id).default([]) })
  .transform(({ channel_id, id, ids }) => ({ channel_id, ids: id === undefined ? ids : [id] }));
export type Deletion = z.infer<typeof Deletion>;

const CommandOption = z.object({
  name: z.string(),
  value: z.union([z.string(), z.number(), z.boolean()]).optional(),
  get options() {
    return z.array(CommandOption).optional();
  },
});
export type CommandOption = z.infer<typeof CommandOption>;

export const Interaction = z.object({
  id: Id,
  type: z.number(),
  token: z.string(),
  guild_id: Id.nullish(),
  channel_id: Id.optional(),
  channel: Identified.optional(),
  member: z.object({ user: User, permissions: Bits }).nullish(),
  user: User.nullish(),
  /** The message whose button was clicked. */
  message: z.object({ interaction_metadata: z.object({ user: User.optional() }).nullish() }).nullish(),
  data: z.object({
    custom_id: z.string().optional(),
    options: z.array(CommandOption).default([]),
    /** The message in whose menu a command was picked. */
    target_id: Id.optional(),
    /** The fields of a form. */
    components: z.array(z.object({ component: z.object({ value: Text }).optional() })).default([]),
  }),
});
export type Interaction = z.infer<typeof Interaction>;

/** The lowest id that can have been made at this time. */
export function idAt(timeMs: number): string {
  return String(BigInt(Math.max(0, Math.floor(timeMs) - DISCORD_EPOCH_MS)) << 22n);
}

export function timeOf(id: string): number {
  return Number(BigInt(id) >> 22n) + DISCORD_EPOCH_MS;
}

export function oldestFirst(first: { id: string }, second: { id: string }): number {
  return compareIds(first.id, second.id);
}

/** Discord's ids grow with time. */
export function compareIds(first: string, second: string): number {
  return first.length - second.length || Number(first > second) - Number(first < second);
}
