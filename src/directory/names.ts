import { type Label, WORKSPACE } from "../ifc/label.ts";
import { collapse, hasMembersOnly, isReader } from "../ifc/flow.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { Directory } from "./directory.ts";

// Text that code writes holds a channel as `<#ID>`. `Viewer.withNames` turns that into a name, for its readers.

/** People choose their own names, so one must not be able to pass for markup or for a header. */
export function plainName(name: string): string {
  return name
    .replaceAll(/[\p{Cc}\p{Zl}\p{Zp}[\]<>`|*·]/gu, " ")
    .trim()
    .slice(0, 80);
}

export function personName(directory: Directory, id: PersonId): string {
  return plainName(directory.people.get(id)?.name ?? id);
}

export function handleOf(directory: Directory, id: PersonId): string {
  return `@${plainName(directory.people.get(id)?.handle ?? id)}`;
}

/** Words for a DM, a group DM or the workspace. For a channel, whose name is private, it gives `channel`. */
export function describeAudience(directory: Directory, audience: string, channel = `<#${audience}>`): string {
  if (audience === WORKSPACE) return "the workspace";
  const conversation = directory.conversations.lastKnown.get(audience);
  if (conversation?.kind === "group") return "a group DM";
  if (conversation?.kind !== "dm") return channel;
  return `the DM with ${partiesOf(directory, audience)}`;
}

/** Whom a DM is with. */
export function partiesOf(directory: Directory, dm: string): string {
  const people = directory.conversations.lastKnown.get(dm)?.surely.people ?? [];
  return Array.from(people, (person) => personName(directory, person)).join(" and ");
}

/** The audiences of a label. Beside `workspace`, a public channel narrows nothing and is left out. */
export function describeLabel(directory: Directory, label: Label): string {
  const names = narrowingAudiences(directory, label).map((audience) => describeAudience(directory, audience));
  return names.join(" and ") || "anyone";
}

/** Who can read something with this label, as things stand. */
export function whoSees(directory: Directory, label: Label): string {
  const conversations = narrowingAudiences(directory, label).filter((audience) => audience !== WORKSPACE);
  const names = conversations.map((conversation) => describeAudience(directory, conversation));
  const isPublic = (id: string): boolean => directory.lastKnown.roster(id)?.surely.allMembers === true;
  const only = conversations.length > 1 ? onlyReader(directory, label) : undefined;
  if (only !== undefined) return `${personName(directory, only)} alone`;
  if (!conversations.every(isPublic)) return `readers of ${names.join(" who also read ")}`;
  const isMembersOnly =
    label.includes(WORKSPACE) || conversations.some((id) => hasMembersOnly(id, directory.lastKnown));
  return isMembersOnly
    ? "the whole team"
    : `the whole team and the guests of ${names.join(" who also read ")}`;
}

export function describeReaders(directory: Directory, conversation: string): string {
  const roster = directory.roster(conversation);
  if (!roster) return "Its readers could not be checked.";
  if (roster.possibly === "unlisted") return "People outside the workspace may read it.";
  const kind = roster.surely.allMembers ? "Every full member can read it" : "It is private";
  return hasMembersOnly(conversation, directory) ? `${kind}.` : `${kind}, and guests read it too.`;
}

/** The one person of a DM in the label, if they may read the rest of it too. */
function onlyReader(directory: Directory, label: Label): PersonId | undefined {
  const dm = label.find((id) => directory.conversations.isDm(id));
  const [person, ...others] = (dm && directory.conversations.lastKnown.get(dm)?.surely.people) || [];
  return person && others.length === 0 && isReader(person, label, directory.lastKnown) ? person : undefined;
}

function narrowingAudiences(directory: Directory, label: Label): Label {
  return label.includes(WORKSPACE) ? collapse(label, directory.lastKnown) : label;
}
