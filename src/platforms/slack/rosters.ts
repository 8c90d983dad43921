import { z } from "zod";
import { hasCode, isRejection } from "../../chat/errors.ts";
import type { RosterReader } from "../../chat/port.ts";
import type { Conversation, ConversationId, ListedChannel, Person } from "../../chat/types.ts";
import { type Circle, NOBODY, type PersonId } from "../../ifc/readers.ts";
import type { SlackApi } from "./api.ts";
import { isOutOfSight, unanswered } from "./errors.ts";
import { listGroups } from "./groups.ts";
import { type Team, toPerson } from "./person.ts";
import type { Session } from "./session.ts";

/** Slack takes 1,000 for some lists, and one less for others. */
const LARGEST_PAGE_SIZE = 999;

const flag = z.boolean().nullish();
const strings = z.array(z.string()).nullish();

const RawConversation = z.object({
  name: z.string().nullish(),
  user: z.string().nullish(),
  is_channel: flag,
  is_im: flag,
  is_mpim: flag,
  is_group: flag,
  is_file: flag,
  is_private: flag,
  is_archived: flag,
  is_read_only: flag,
  is_shared: flag,
  is_org_shared: flag,
  is_ext_shared: flag,
  is_pending_ext_shared: flag,
  properties: z
    .object({ posting_restricted_to: z.object({ type: strings, user: strings }).nullish() })
    .nullish(),
});
type RawConversation = z.infer<typeof RawConversation>;

const Info = z.object({ channel: RawConversation });
const Members = z.object({ members: z.array(z.string()) });
const Users = z.object({ members: z.array(z.unknown()) });
const User = z.object({ user: z.unknown() });
const Opened = z.object({ channel: z.object({ id: z.string() }) });
const Listed = z.object({
  channels: z.array(
    z.object({ id: z.string(), name: z.string().catch(""), is_member: flag, is_private: flag }),
  ),
});

export function rostersOf({ api, self }: Session): RosterReader {
  return {
    async people(reading) {
      const people: Person[] = [];
      for await (const { members } of api.pages("users.list", { limit: LARGEST_PAGE_SIZE }, Users)) {
        // Slack allows 20 pages a minute, and the reading that replaces this one needs them.
        if (reading?.isOutdated()) throw unanswered("users.list", "outdated");
        people.push(...members.flatMap((user) => toPerson(user, self, true) ?? []));
      }
      return people;
    },

    person: (id) => findPerson(api, self, id),

    groups: () => listGroups(api),

    channels: () => joinedConversations(api, "public_channel,private_channel"),

    async conversation(id, reading) {
      const reader = reading?.isAhead ? api.as("background") : api;
      const [info, members] = await Promise.allSettled([
        reader.read("conversations.info", { channel: id }, Info),
        membersOf(reader, id, self.userId),
      ]);
      if (info.status === "rejected") return unlessOutOfSight(info.reason);
      const { channel } = info.value;
      if (channel.is_im && channel.user) return toConversation(id, channel, new Set([channel.user]));
      if (members.status === "rejected") return unlessOutOfSight(members.reason);
      return toConversation(id, channel, members.value);
    },

    openDm: (person) => openDm(api, person),
  };
}

export async function findPerson(api: SlackApi, team: Team, id: PersonId): Promise<Person | undefined> {
  const found = await api.read("users.info", { user: id }, User).catch((error: unknown) => {
    if (!hasCode(error, "user_not_found", "user_not_visible")) throw error;
  });
  return toPerson(found?.user, team);
}

export async function openDm(api: SlackApi, person: PersonId): Promise<ConversationId> {
  const { channel } = await api.read("conversations.open", { users: person }, Opened);
  return channel.id;
}

/** The conversations of these types that Hilo is in. */
export async function joinedConversations(api: SlackApi, types: string): Promise<ListedChannel[]> {
  const list = (method: string): Promise<z.infer<typeof Listed>[]> =>
    Array.fromAsync(api.pages(method, { types, exclude_archived: true, limit: LARGEST_PAGE_SIZE }, Listed));
  const pages = await list("users.conversations").catch((error: unknown) => {
    // A gateway in front of Slack may pass only some methods. This one lists every public channel too.
    if (isRejection(error)) return list("conversations.list");
    throw error;
  });
  const joined = pages.flatMap((page) => page.channels).filter((channel) => channel.is_member !== false);
  return joined.map(({ id, name, is_private }) => ({
    id,
    name,
    isPublic: is_private === false || undefined,
  }));
}

async function membersOf(api: SlackApi, channel: ConversationId, self: PersonId): Promise<Set<PersonId>> {
  const pages = await Array.fromAsync(
    api.pages("conversations.members", { channel, limit: LARGEST_PAGE_SIZE }, Members),
  );
  return new Set(pages.flatMap((page) => page.members).filter((member) => member !== self));
}

function unlessOutOfSight(error: unknown): undefined {
  if (!isOutOfSight(error)) throw error;
}

function toConversation(
  id: ConversationId,
  raw: RawConversation,
  members: ReadonlySet<PersonId>,
): Conversation {
  const isPublic = !(raw.is_private || raw.is_group || raw.is_mpim || raw.is_im);
  const readers: Circle = { allMembers: isPublic, people: members };
  const isSurelyPublic = isPublic && (raw.is_private === false || raw.is_channel === true);
  const sharedKind = raw.is_mpim ? "group" : "channel";
  const kind = raw.is_im ? "dm" : sharedKind;
  return {
    id,
    kind,
    name: kind === "channel" ? (raw.name ?? "") : "",
    surely: { allMembers: isSurelyPublic, people: members },
    possibly: kind === "channel" && hasUnlistedReaders(raw, isPublic) ? "unlisted" : readers,
    writers: writersOf(raw, readers),
  };
}

/**
 * Another organisation may make its side public. On Grid, a public channel is open to other workspaces. The comments
 * on a canvas are a channel too, and are read by whoever may open the canvas.
 */
function hasUnlistedReaders(raw: RawConversation, isPublic: boolean): boolean {
  if (raw.is_ext_shared || raw.is_pending_ext_shared || raw.is_file) return true;
  return raw.is_org_shared ? isPublic : raw.is_shared === true;
}

/** Where posting is kept to admins and named people, only the named ones count: Hilo does not track admins. */
function writersOf(raw: RawConversation, readers: Circle): Circle {
  if (raw.is_archived || raw.is_read_only) return NOBODY;
  const restriction = raw.properties?.posting_restricted_to;
  if (!restriction?.type?.some((type) => type === "admin" || type === "owner")) return readers;
  return { allMembers: false, people: new Set(restriction.user).intersection(readers.people) };
}
