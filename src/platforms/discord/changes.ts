import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { ChatEvent } from "../../chat/types.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { isThread, kindOf } from "./channels.ts";
import type { Guild } from "./guild.ts";
import { Channel, GuildProfile, Id, Identified, type Member, Role } from "./payloads.ts";
import { VIEW } from "./permissions.ts";
import type { Session } from "./session.ts";
import type { Sync } from "./sync.ts";

const RoleChange = z.object({ role: Role });
const RoleDeletion = z.object({ role_id: Id });
const ThreadList = z.object({ threads: z.array(Channel) });

/** Applies the gateway's changes to a guild. Each method returns the narrowest events that cover its change. */
export class Changes {
  readonly #guild: Guild;
  readonly #sync: Sync;
  readonly #session: Session;

  constructor(guild: Guild, sync: Sync, session: Session) {
    this.#guild = guild;
    this.#sync = sync;
    this.#session = session;
  }

  apply(name: string, data: unknown): ChatEvent[] {
    switch (name) {
      case "GUILD_UPDATE":
        return this.#setProfile(GuildProfile.parse(data));
      case "GUILD_ROLE_CREATE":
      case "GUILD_ROLE_UPDATE":
        return this.#setRole(RoleChange.parse(data).role);
      case "GUILD_ROLE_DELETE":
        return this.#reshape(() => this.#guild.roles.delete(RoleDeletion.parse(data).role_id));
      case "CHANNEL_CREATE":
      case "CHANNEL_UPDATE":
      case "THREAD_CREATE":
      case "THREAD_UPDATE":
        return this.#setChannel(Channel.parse(data));
      case "THREAD_LIST_SYNC":
        return ThreadList.parse(data).threads.flatMap((thread) => this.#setChannel(thread));
      case "CHANNEL_DELETE":
      case "THREAD_DELETE":
        return this.#deleteChannel(Channel.parse(data));
      case "THREAD_MEMBERS_UPDATE":
        return this.#threadMembersChanged(Identified.parse(data).id);
      default:
        return [];
    }
  }

  /** `member` is undefined for someone who has left. */
  setMember(id: PersonId, member: Member | undefined): ChatEvent[] {
    const { clock, dms, self } = this.#session;
    const { members, ownRoles } = this.#guild;
    if (id === self) {
      if (member === undefined || isDeepStrictEqual(member.roles, ownRoles)) return [];
      return this.#reshape(() => this.#guild.setMember(member, clock.now()));
    }

    const before = members.get(id);
    if (member === undefined) members.delete(id);
    else this.#guild.setMember(member, clock.now());
    const after = members.get(id);

    const { audiences } = this.#sync;
    const outdated = audiences.memberChanged(before, after);
    const dm = before === undefined || after === undefined ? dms.of(id) : undefined;
    if (dm !== undefined) outdated.add(dm.channel);
    const events = [...outdated].map(conversationChanged);

    const was = before && audiences.person(before);
    const person = after ? audiences.person(after) : was && { ...was, standing: "gone" as const };
    if (person !== undefined && !isDeepStrictEqual(person, was))
      events.push({ kind: "person_changed", person });
    return events;
  }

  #setProfile(profile: GuildProfile): ChatEvent[] {
    const before = this.#guild.profile;
    this.#guild.profile = profile;
    const isSame =
      before.owner_id === profile.owner_id && isDeepStrictEqual(before.features, profile.features);
    return isSame ? [] : this.#reshape(() => {});
  }

  #setRole(role: Role): ChatEvent[] {
    const before = this.#guild.roles.get(role.id);
    const set = (): unknown => this.#guild.roles.set(role.id, role);
    if (before !== undefined && before.permissions !== role.permissions) return this.#reshape(set);
    // No reader changes: a new role has no holders yet, and a name, colour or position grants nothing.
    set();
    return [];
  }

  /** Makes a change that may affect the readers of any channel. */
  #reshape(change: () => unknown): ChatEvent[] {
    const guild = this.#guild;
    const unseen = guild.topChannels().filter((channel) => !guild.hiloMay(channel, VIEW));
    change();
    this.#sync.renewAudiences();
    const joined = unseen.filter((channel) => guild.hiloMay(channel, VIEW));
    return [{ kind: "workspace_changed" }, ...joined.map(hiloJoined)];
  }

  #setChannel(channel: Channel): ChatEvent[] {
    const guild = this.#guild;
    const before = guild.channels.get(channel.id);
    const wasSeen = before !== undefined && guild.hiloMay(before, VIEW);
    guild.channels.set(channel.id, channel);
    if (kindOf(channel) === undefined || kindOf(channel) === "public_thread") return [];
    if (before !== undefined && isDeepStrictEqual(readerFieldsOf(before), readerFieldsOf(channel))) return [];

    const events = this.#withPrivateThreads(channel).map(conversationChanged);
    if (!wasSeen && guild.hiloMay(channel, VIEW)) events.push(hiloJoined(channel));
    return events;
  }

  #deleteChannel(channel: Channel): ChatEvent[] {
    const gone = kindOf(channel) === "public_thread" ? [] : this.#withPrivateThreads(channel);
    for (const { id } of [channel, ...this.#guild.threadsOf(channel.id)]) this.#guild.channels.delete(id);
    for (const id of gone) this.#sync.audiences.forget(id);
    return gone.map(conversationChanged);
  }

  #threadMembersChanged(id: string): ChatEvent[] {
    const thread = this.#guild.channels.get(id);
    return thread !== undefined && kindOf(thread) === "public_thread" ? [] : [conversationChanged(id)];
  }

  #withPrivateThreads(channel: Channel): string[] {
    const threads = isThread(channel) ? [] : this.#guild.threadsOf(channel.id);
    return [channel, ...threads.filter((thread) => kindOf(thread) === "private_thread")].map(({ id }) => id);
  }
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
