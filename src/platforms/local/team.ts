import type { LocalConversation } from "../../chat/local.ts";
import type { Group, Person } from "../../chat/types.ts";

export interface Team {
  readonly name: string;
  readonly people: readonly Person[];
  readonly channels: readonly LocalConversation[];
  readonly groups?: readonly Group[];
}

/** Whoever tries Hilo plays all of them, most likely at this machine. */
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
const MEMBER = { standing: "member", isBot: false, isOwner: false, timeZone } as const;

/** Invented, and just large enough to show each kind of reader. */
export const EXAMPLE_TEAM: Team = {
  name: "Example Co.",
  people: [
    { ...MEMBER, id: "ada", handle: "ada", name: "Ada Example", isOwner: true },
    { ...MEMBER, id: "ben", handle: "ben", name: "Ben Sample" },
    { ...MEMBER, id: "cleo", handle: "cleo", name: "Cleo Specimen" },
    { ...MEMBER, id: "gus", handle: "gus", name: "Gus Guest", standing: "guest" },
  ],
  channels: [
    { id: "sales", name: "sales", kind: "public", members: [] },
    { id: "engineering", name: "engineering", kind: "public", members: [] },
    { id: "customer", name: "customer", kind: "public", members: ["gus"] },
    { id: "pricing", name: "pricing", kind: "private", members: ["ada", "cleo"] },
  ],
};

export function dmOf(person: string): LocalConversation {
  return { id: `dm-${person}`, name: "", kind: "dm", members: [person] };
}

export function allConversations({ channels, people }: Team): LocalConversation[] {
  return [...channels, ...people.map((person) => dmOf(person.id))];
}

export function reads(person: Person, { kind, members }: LocalConversation): boolean {
  return members.includes(person.id) || (kind === "public" && person.standing === "member");
}
