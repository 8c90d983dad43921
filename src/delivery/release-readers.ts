import type { Directory } from "../directory/directory.ts";
import { personName } from "../directory/names.ts";
import { flows, isReader } from "../ifc/flow.ts";
import type { Proposal } from "../ifc/gate.ts";
import { type Label, WORKSPACE } from "../ifc/label.ts";
import { type Circle, includes, NOBODY, type PersonId } from "../ifc/readers.ts";
import { listed } from "../support/inline.ts";

const MAX_MEMBERS_NAMED = 10;
const MAX_GUESTS_NAMED = 50;
const UNLISTED = "people outside whom I cannot list";
const UNKNOWN =
  "its readers, who may include guests and outsiders. You are not among them, so I cannot name them";

export interface NewReaders {
  readonly inWords: string;
  readonly areAllMembers: boolean;
}

/** Who would see an effect and cannot read all that its run has seen, for its approver. */
export function newReaders(
  directory: Directory,
  { label, destination }: Proposal,
  approver: PersonId = "",
): NewReaders {
  if (destination.length === 0) return { inWords: UNLISTED, areAllMembers: false };
  // Who reads a conversation is known only to those who read it. A DM's one reader is its name.
  const mayKnow = (audience: string): boolean =>
    directory.conversations.isDm(audience) || isReader(approver, [audience], directory);
  if (!destination.every(mayKnow)) return { inWords: UNKNOWN, areAllMembers: false };

  const { allMembers, people } = listedReaders(directory, destination);
  const isNewToTeam = allMembers && !flows(label, [WORKSPACE], directory);
  const newcomers = [...people].filter(
    (id) => !directory.people.get(id)?.isBot && !isReader(id, label, directory),
  );
  const isMember = (id: PersonId): boolean => directory.people.get(id)?.standing === "member";
  const members = newcomers.filter(isMember).map((id) => personName(directory, id));
  const guests = newcomers.filter((id) => !isMember(id)).map((id) => guestName(directory, id));
  const isUnlisted = destination.every((audience) => directory.roster(audience)?.possibly === "unlisted");
  const parts = [
    ...(isNewToTeam ? ["the whole team"] : atMost(members, MAX_MEMBERS_NAMED, "more of the team")),
    ...atMost(guests, MAX_GUESTS_NAMED, "more guests or outsiders"),
    ...(isUnlisted ? [UNLISTED] : []),
  ];
  return { inWords: listed(parts) || "nobody for now", areAllMembers: guests.length === 0 && !isUnlisted };
}

/** The platform's list of people leaves outsiders out, so their names must be looked up. */
export async function learnNames(directory: Directory, destination: Label): Promise<void> {
  const { people } = directory;
  const unknown = [...listedReaders(directory, destination).people].filter((id) => !people.get(id));
  await Promise.allSettled(unknown.slice(0, MAX_GUESTS_NAMED).map((id) => people.find(id)));
}

/** Those who are in every audience, as far as the platform lists them. */
function listedReaders(directory: Directory, destination: Label): Circle {
  const circles = destination.map((audience) => {
    const roster = directory.roster(audience);
    return roster?.possibly === "unlisted" ? roster.surely : (roster?.possibly ?? NOBODY);
  });
  const isInAll = (id: PersonId): boolean =>
    circles.every((circle) => includes(circle, id, directory.fullMembers));
  const people = circles.flatMap((circle) => [...circle.people]).filter(isInAll);
  return { allMembers: circles.every((circle) => circle.allMembers), people: new Set(people) };
}

function guestName(directory: Directory, id: PersonId): string {
  const standing = directory.people.get(id)?.standing === "guest" ? "a guest" : "from outside";
  return `${personName(directory, id)} (${standing})`;
}

function atMost(names: readonly string[], most: number, others: string): readonly string[] {
  return names.length <= most ? names : [...names.slice(0, most), `${names.length - most} ${others}`];
}
