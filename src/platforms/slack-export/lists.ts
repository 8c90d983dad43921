import { z } from "zod";
import type { Conversation, Person } from "../../chat/types.ts";
import { WORKSPACE } from "../../ifc/label.ts";
import { ALL_MEMBERS, NOBODY } from "../../ifc/readers.ts";
import { SetupError } from "../../support/errors.ts";
import { toPerson } from "../slack/person.ts";
import type { Archive } from "./archive.ts";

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

export interface Listed {
  readonly conversation: Conversation;
  /** The name of the folder that has its messages. */
  readonly folder: string;
}

/** The team is the one that most people belong to. The rest are outsiders from shared channels. */
export async function readPeople(
  archive: Archive,
  root: string,
): Promise<{ teamId?: string; people: Person[] }> {
  const users = await readList(archive, `${root}users.json`, RawUser);
  const teams = Map.groupBy(
    users.flatMap((user) => user.team_id ?? []),
    (teamId) => teamId,
  );
  const [teamId] = [...teams.values()].sort((a, b) => b.length - a.length)[0] ?? [];
  // The list holds outsiders too, so being in it counts only in an export that names no team at all.
  const people = users.flatMap(
    (user) => toPerson(user, { teamId: teamId ?? "" }, teamId === undefined) ?? [],
  );
  return { teamId, people };
}

export async function readConversations(
  archive: Archive,
  root: string,
  people: readonly Person[],
): Promise<Listed[]> {
  const bots = new Set(people.filter((person) => person.isBot).map((person) => person.id));
  const listed: Listed[] = [];
  for (const [file, kind] of CONVERSATION_LISTS) {
    for (const raw of await readList(archive, root + file, RawConversation)) {
      const name = kind === "dm" ? "" : (raw.name ?? "");
      // An export lists past members. Only a DM's members cannot have changed since.
      let surely = NOBODY;
      if (kind === "dm") surely = { allMembers: false, people: new Set(raw.members).difference(bots) };
      if (file === "channels.json" && !raw.is_private) surely = ALL_MEMBERS;
      listed.push({
        conversation: { id: raw.id, name, kind, surely, possibly: "unlisted", writers: NOBODY },
        folder: name.normalize("NFC") || raw.id,
      });
    }
  }
  return listed;
}

/** A list that the export lacks is empty. */
async function readList<T>(archive: Archive, path: string, item: z.ZodType<T>): Promise<T[]> {
  if (!archive.paths.includes(path)) return [];
  const parsed = z.array(item).safeParse(await archive.readJson(path));
  if (parsed.success) return parsed.data;
  const [index, field] = parsed.error.issues[0]?.path ?? [];
  const fault =
    typeof index === "number" ? `item ${index + 1} has no valid ${String(field ?? "id")}` : "it is no list";
  throw new SetupError(`Cannot read ${path}: ${fault}. Download the export from Slack again.`);
}
