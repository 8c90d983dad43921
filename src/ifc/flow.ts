import { type Audience, type Label, labelOf, WORKSPACE } from "./label.ts";
import { covers, guestsIn, includes, type PersonId, type Readers } from "./readers.ts";

/** Whom something is fetched for: everyone who reads a destination, or some people, all of them. */
export type Reader = { readonly destination: Label } | { readonly people: readonly PersonId[] };

/** The audiences in `label` that some reader of `destination` may not read. With none, the label flows. */
export function obstacles(label: Label, destination: Label, readers: Readers): Audience[] {
  return label.filter((source) => !destination.some((target) => reaches(source, target, readers)));
}

function reaches(source: Audience, target: Audience, readers: Readers): boolean {
  if (source === target) return true;
  const surely = readers.roster(source)?.surely;
  const possibly = readers.roster(target)?.possibly;
  if (!surely || !possibly || possibly === "unlisted") return false;
  return covers(surely, possibly, readers.fullMembers);
}

/** Whether something stored under `label` may be fetched for this reader. */
export function mayRead(reader: Reader, label: Label, readers: Readers): boolean {
  if ("people" in reader) {
    return reader.people.length > 0 && reader.people.every((person) => isReader(person, label, readers));
  }
  const { destination } = reader;
  const isHiddenHistory = (audience: Audience): boolean =>
    destination.includes(audience) && readers.roster(audience)?.hidesHistory === true;
  return !label.some(isHiddenHistory) && obstacles(label, destination, readers).length === 0;
}

/**
 * Whether a run may be shown something unasked: a view draws only on its own conversation and on what all full
 * members may read. It must also be readable at the destination.
 */
export function belongsInView(conversation: Audience, label: Label, readers: Readers): boolean {
  const fromElsewhere = label.filter((audience) => audience !== conversation);
  return mayRead({ destination: [WORKSPACE] }, fromElsewhere, readers);
}

export function isReader(person: PersonId, label: Label, readers: Readers): boolean {
  return label.every((audience) => {
    const roster = readers.roster(audience);
    return roster !== undefined && includes(roster.surely, person, readers.fullMembers);
  });
}

export function hasMembersOnly(audience: Audience, readers: Readers): boolean {
  const possibly = readers.roster(audience)?.possibly;
  return (
    possibly !== undefined && possibly !== "unlisted" && guestsIn(possibly, readers.fullMembers).size === 0
  );
}

/** Puts `workspace` for each public channel. One with a stricter policy stays, or the policy would be lost. */
export function collapse(label: Label, readers: Readers): Label {
  const collapses = (audience: Audience): boolean =>
    readers.roster(audience)?.surely.allMembers === true && readers.policy(audience) === "requester";
  return labelOf(...label.map((audience) => (collapses(audience) ? WORKSPACE : audience)));
}
