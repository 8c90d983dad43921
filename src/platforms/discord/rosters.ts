import type { RosterReader } from "../../chat/port.ts";
import type { Conversation, ConversationId, Group } from "../../chat/types.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { unlessRejected } from "./api.ts";
import type { Guild } from "./guild.ts";
import { listThreadMembers } from "./pages.ts";
import { Identified, type Role } from "./payloads.ts";
import { allows, MENTION_ALL_ROLES, permissionsOf, SEND, VIEW } from "./permissions.ts";
import { findChannel } from "./places.ts";
import { type GuildSession, inBackground } from "./session.ts";

/** Calls `reader` once Hilo's copy of the guild is complete and up to date. */
type WhenCurrent = <T>(reader: () => T) => Promise<T>;

export function rostersOf(session: GuildSession, whenCurrent: WhenCurrent): RosterReader {
  const { guild, audiences, dms } = session;

  /** A DM has no readers once its person has left the guild, so Hilo sends nothing more there. */
  function dmRoster(id: ConversationId, person: PersonId): Conversation | undefined {
    if (!guild.members.has(person)) return undefined;
    const circle = { allMembers: false, people: new Set([person]) };
    return { id, name: "", kind: "dm", surely: circle, possibly: circle, writers: circle };
  }

  function channelRoster(id: ConversationId, insiders?: Set<PersonId>): Conversation | undefined {
    const channel = guild.channels.get(id);
    const governing = channel && guild.governing(channel);
    if (channel === undefined || governing === undefined || !guild.hiloMay(channel, VIEW)) return undefined;
    if (channel.isThread && insiders === undefined) return undefined;
    const kind = channel.isThread ? "thread" : "channel";
    const forum = channel.kind === "forum" ? ({ isForum: true } as const) : {};
    return { id, name: channel.name ?? "", kind, ...forum, ...audiences.roster(id, governing, insiders) };
  }

  return {
    people: () => whenCurrent(() => Array.from(guild.members.values(), (member) => audiences.person(member))),
    groups: () => whenCurrent(() => rolesAsGroups(guild)),
    channels: () =>
      whenCurrent(() =>
        guild.visibleChannels().map((channel) => ({
          id: channel.id,
          name: channel.name ?? "",
          isQuiet: channel.kind !== "text" || !guild.hiloMay(channel, SEND) || undefined,
        })),
      ),
    openDm: (person) => openDm(session, person),

    person: (id) =>
      whenCurrent(() => {
        const member = guild.members.get(id);
        return member && audiences.person(member);
      }),

    async conversation(id, reading) {
      const person = dms.personIn(id);
      if (person !== undefined) return whenCurrent(() => dmRoster(id, person));
      const reader = reading?.isAhead ? inBackground(session) : session;
      const isPrivateThread = (await findChannel(reader, id))?.kind === "private_thread";
      const insiders = isPrivateThread ? await unlessRejected(listThreadMembers(reader.api, id)) : undefined;
      return whenCurrent(() => channelRoster(id, insiders));
    },
  };
}

function rolesAsGroups(guild: Guild): Group[] {
  const roles = [...guild.roles.values()].filter((role) => isGroup(role, guild.id));
  const ranks = [...guild.groups.values()];
  const pingsAny = allows(permissionsOf(guild, [], guild.ownRoles), MENTION_ALL_ROLES);
  return roles.map(({ id, mentionable }) => ({
    id,
    handle: guild.handleOfRole(id),
    isUnpingable: !(mentionable || pingsAny) || undefined,
    members: ranks.flatMap((rank) => (rank.roles.includes(id) ? [...rank.people] : [])),
  }));
}

/** Leaves out @everyone, and the role that Discord makes for each bot. */
export function isGroup({ id, tags }: Role, guild: string): boolean {
  return id !== guild && !tags?.bot_id;
}

export async function openDm({ guild, api, dms, isOnlyIn }: GuildSession, person: PersonId): Promise<string> {
  const known = dms.of(person);
  if (known !== undefined) return known.channel;
  const { id } = await api.create(Identified, "/users/@me/channels", { body: { recipient_id: person } });
  await dms.open(person, id);
  // After an outage Hilo catches up only on DMs that have a guild, so one is chosen now if there is no doubt.
  if (isOnlyIn(person, guild.id)) await dms.choose(person, guild.id, id);
  return id;
}
