import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { ChatEvent } from "../../chat/types.ts";
import type { PersonId } from "../../ifc/readers.ts";
import type { Guild } from "./guild.ts";
import { Channel, GuildProfile, Id, Identified, type Member, Role } from "./payloads.ts";
import { VIEW } from "./permissions.ts";
import type { GuildSession } from "./session.ts";

const RoleChange = z.object({ role: Role });
const RoleDeletion = z.object({ role_id: Id });
const ThreadList = z.object({ threads: z.array(Channel) });

/** Applies one of the gateway's changes to a guild. Returns the narrowest events that cover it. */
export function applyChange(session: GuildSession, name: string, data: unknown): ChatEvent[] {
  const { guild } = session;
  switch (name) {
    case "GUILD_UPDATE":
      return setProfile(session, GuildProfile.parse(data));
    case "GUILD_ROLE_CREATE":
    case "GUILD_ROLE_UPDATE":
      return setRole(session, RoleChange.parse(data).role);
    case "GUILD_ROLE_DELETE":
      return reshape(session, () => guild.roles.delete(RoleDeletion.parse(data).role_id));
    case "CHANNEL_CREATE":
    case "CHANNEL_UPDATE":
    case "THREAD_CREATE":
    case "THREAD_UPDATE":
      return setChannel(guild, Channel.parse(data));
    case "THREAD_LIST_SYNC":
      return ThreadList.parse(data).threads.flatMap((thread) => setChannel(guild, thread));
    case "CHANNEL_DELETE":
    case "THREAD_DELETE":
      return deleteChannel(session, Channel.parse(data));
    case "THREAD_MEMBERS_UPDATE": {
      const { id } = Identified.parse(data);
      return guild.channels.get(id)?.kind === "public_thread" ? [] : [conversationChanged(id)];
    }
    default:
      return [];
  }
}

/** `member` is undefined for someone who has left. */
export function applyMember(session: GuildSession, id: PersonId, member: Member | undefined): ChatEvent[] {
  const { guild, audiences, clock, dms, self } = session;
  const { members, ownRoles } = guild;
  if (id === self) {
    if (member === undefined || isDeepStrictEqual(member.roles, ownRoles)) return [];
    return reshape(session, () => guild.setMember(member, clock.now()));
  }

  const before = members.get(id);
  if (member === undefined) guild.removeMember(id);
  else guild.setMember(member, clock.now());
  const after = members.get(id);

  const outdated = audiences.memberChanged(before, after);
  const dm = before === undefined || after === undefined ? dms.of(id) : undefined;
  if (dm !== undefined) outdated.add(dm.channel);
  const events = [...outdated].map(conversationChanged);

  const was = before && audiences.person(before);
  const person = after ? audiences.person(after) : was && { ...was, standing: "gone" as const };
  if (person !== undefined && !isDeepStrictEqual(person, was))
    events.push({ kind: "person_changed", person });
  if (!isDeepStrictEqual(before?.roles ?? [], after?.roles ?? [])) events.push({ kind: "groups_changed" });
  return events;
}

function setProfile(session: GuildSession, profile: GuildProfile): ChatEvent[] {
  const before = session.guild.profile;
  session.guild.profile = profile;
  const isSame = before.owner_id === profile.owner_id && isDeepStrictEqual(before.features, profile.features);
  return isSame ? [] : reshape(session, () => {});
}

function setRole(session: GuildSession, role: Role): ChatEvent[] {
  const { roles } = session.guild;
  const before = roles.get(role.id);
  const set = (): unknown => roles.set(role.id, role);
  if (before !== undefined && before.permissions !== role.permissions) return reshape(session, set);
  // No reader changes: a new role has no holders yet, and a name, colour or position grants nothing.
  set();
  return [{ kind: "groups_changed" }];
}

/** Makes a change that may affect the readers of any channel. */
function reshape({ guild, audiences }: GuildSession, change: () => unknown): ChatEvent[] {
  const unseen = guild.topChannels().filter((channel) => !guild.hiloMay(channel, VIEW));
  change();
  audiences.reset();
  const joined = unseen.filter((channel) => guild.hiloMay(channel, VIEW));
  return [{ kind: "workspace_changed" }, ...joined.map(hiloJoined)];
}

function setChannel(guild: Guild, channel: Channel): ChatEvent[] {
  const before = guild.channels.get(channel.id);
  const wasSeen = before !== undefined && guild.hiloMay(before, VIEW);
  guild.channels.set(channel.id, channel);
  if (channel.kind === undefined || channel.kind === "public_thread") return [];
  if (before !== undefined && isDeepStrictEqual(readerFieldsOf(before), readerFieldsOf(channel))) return [];

  const events = withPrivateThreads(guild, channel).map(conversationChanged);
  if (!wasSeen && guild.hiloMay(channel, VIEW)) events.push(hiloJoined(channel));
  return events;
}

function deleteChannel({ guild, audiences }: GuildSession, channel: Channel): ChatEvent[] {
  const gone = withPrivateThreads(guild, channel);
  for (const { id } of [channel, ...guild.threadsOf(channel.id)]) guild.channels.delete(id);
  if (channel.kind === "public_thread")
    return [{ kind: "thread_deleted", place: { conversation: channel.parent_id ?? "", thread: channel.id } }];
  for (const id of gone) audiences.forget(id);
  return gone.map(conversationChanged);
}

function withPrivateThreads(guild: Guild, channel: Channel): string[] {
  const threads = channel.isThread ? [] : guild.threadsOf(channel.id);
  return [channel, ...threads.filter((thread) => thread.kind === "private_thread")].map(({ id }) => id);
}

/** The fields that decide a channel's name and readers. Its topic and position are not among them. */
function readerFieldsOf({ name, type, flags, permission_overwrites, linked_lobby }: Channel): unknown[] {
  return [name, type, flags, permission_overwrites, Boolean(linked_lobby)];
}

function conversationChanged(conversation: string): ChatEvent {
  return { kind: "conversation_changed", conversation };
}

function hiloJoined(channel: Channel): ChatEvent {
  return { kind: "hilo_joined", conversation: channel.id };
}
