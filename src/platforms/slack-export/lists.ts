import { z } from "zod";
import type { Conversation, Person } from "../../chat/types.ts";
import { WORKSPACE } from "../../ifc/label.ts";
import { ALL_MEMBERS, NOBODY } from "../../ifc/readers.ts";
import { toPerson } from "../slack/person.ts";
import { type Archive, damaged, readJson } from "./archive.ts";

/** The files that list an export's conversations. Only the first lists public ones. */
export const CONVERSATION_LISTS: ReadonlyMap<string, Conversation["kind"]> = new Map([
  ["channels.json", "channel"],
  ["groups.json", "channel"],
  ["mpims.json", "group"],
  ["dms.json", "dm"],
]);

/** A conversation's id is used as an audience, so it must not be `workspace`. */
const Id = z
  .string()
  .regex(/^[\w-]{1,64}$/)
  .refine((id) => id !== WORKSPACE);

const RawConversation = z.object({
  id: Id,
  name: z.string().nullish(),
  is_private: z.boolean().nullish(),
  members: z.array(Id).nullish(),
});

const RawUser = z.looseObject({ id: z.string(), team_id: Id.nullish().catch(undefined) });

export interface Lists {
  /** Undefined if its people name no team. */
  readonly teamId: string | undefined;
  readonly people: readonly Person[];
  readonly conversations: readonly Conversation[];
}

export async function readLists(archive: Archive, root: string): Promise<Lists> {
  const users = await readList(archive, `${root}users.json`, RawUser);
  // The team is the one that most people belong to. The rest are outsiders from shared channels.
  const teamIds = users.flatMap((user) => user.team_id ?? []);
  const teams = [...Map.groupBy(teamIds, (id) => id).values()];
  const [teamId] = teams.sort((a, b) => b.length - a.length)[0] ?? [];
  // The list holds outsiders too, so being in it counts only in an export that names no team at all.
  const team = { teamId: teamId ?? "" };
  const people = users.flatMap((user) => toPerson(user, team, teamId === undefined) ?? []);

  const bots = new Set(people.filter((person) => person.isBot).map((person) => person.id));
  const conversations: Conversation[] = [];
  for (const [file, kind] of CONVERSATION_LISTS) {
    for (const raw of await readList(archive, root + file, RawConversation)) {
      const name = kind === "dm" ? "" : (raw.name ?? "");
      // An export lists past members. Only a DM's members cannot have changed since.
      let surely = NOBODY;
      if (kind === "dm") surely = { allMembers: false, people: new Set(raw.members).difference(bots) };
      if (file === "channels.json" && !raw.is_private) surely = ALL_MEMBERS;
      conversations.push({ id: raw.id, name, kind, surely, possibly: "unlisted", writers: NOBODY });
    }
  }
  return { teamId, people, conversations };
}

/** A list that the export lacks is empty. */
async function readList<T>(archive: Archive, path: string, item: z.ZodType<T>): Promise<T[]> {
  if (!archive.files.has(path)) return [];
  const parsed = z.array(item).safeParse(await readJson(archive, path));
  if (parsed.success) return parsed.data;
  const [index, field] = parsed.error.issues[0]?.path ?? [];
  const fault =
    typeof index === "number" ? `item ${index + 1} has no valid ${String(field ?? "id")}` : "it is no list";
  throw damaged(path, fault);
}
