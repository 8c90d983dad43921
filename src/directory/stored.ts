import type { RosterReader } from "../chat/port.ts";
import type { Conversation, ConversationId, Person } from "../chat/types.ts";
import { ALL_MEMBERS, NOBODY } from "../ifc/readers.ts";
import type { Records } from "../store/records.ts";

export function storedPeople({ store, id }: Records): Person[] {
  const rows = store.all(store.db.selectFrom("people").select("person").where("workspace", "=", id));
  return rows.map((row) => JSON.parse(row.person));
}

/** Belongs in a commit. */
export function storePerson({ store, id }: Records, person: Person): void {
  store.run(
    store.db.replaceInto("people").values({ workspace: id, id: person.id, person: JSON.stringify(person) }),
  );
}

/** Only what is safe to remember: a DM's people, and whether a channel was public. */
export function storedConversations({ store, id }: Records): Conversation[] {
  const rows = store.all(store.db.selectFrom("conversations").selectAll().where("workspace", "=", id));
  return rows.map(({ id, name, kind, is_public, parties }) => {
    if (kind === "dm") {
      const circle = { allMembers: false, people: new Set(parties.split(" ")) };
      return { id, name, kind, surely: circle, possibly: circle, writers: circle };
    }
    return {
      id,
      name,
      kind,
      surely: is_public ? ALL_MEMBERS : NOBODY,
      possibly: "unlisted",
      writers: NOBODY,
    };
  });
}

/** Belongs in a commit. */
export function storeConversation(records: Records, { id, name, kind, surely }: Conversation): void {
  const parties = kind === "dm" ? [...surely.people].join(" ") : "";
  const row = {
    workspace: records.id,
    id,
    name,
    kind,
    is_public: surely.allMembers ? 1 : 0,
    parties,
  } as const;
  records.store.run(records.store.db.replaceInto("conversations").values(row));
}

/** The last known state as if it were a platform, for the command line, which connects to none. */
export function storedRosters(records: Records): RosterReader {
  const conversations = new Map<ConversationId, Conversation>();
  for (const conversation of storedConversations(records)) conversations.set(conversation.id, conversation);
  return {
    people: async () => storedPeople(records),
    person: async () => undefined,
    channels: async () => [],
    conversation: async (id) => conversations.get(id),
    openDm: () => Promise.reject(new Error("A DM cannot be opened without a platform.")),
  };
}
