import { type Audience, type Label, labelOf, WORKSPACE } from "./label.ts";
import { covers, guestsIn, includes, type PersonId, type Readers } from "./readers.ts";

/** Whom something is opened for. */
export type Reader =
  /** Each of these people. */
  | { readonly people: readonly PersonId[] }
  /** Everyone who reads a destination. */
  | { readonly destination: Label }
  /** As `destination`, for new messages, which even readers without its history see. */
  | { readonly flowsTo: Label }
  /** A run's opening prompt in this conversation. Other private conversations stay out of it. */
  | { readonly viewOf: Audience }
  /** Whoever runs the command line. They hold the data folder, and so can read everything anyway. */
  | { readonly isOperator: true };

/** The audiences in `label` that some reader of `destination` may not read. With none, the label flows. */
export function obstacles(label: Label, destination: Label, readers: Readers): Audience[] {
  return label.filter((source) => !destination.some((target) => reaches(source, target, readers)));
}

export function flows(label: Label, destination: Label, readers: Readers): boolean {
  return obstacles(label, destination, readers).length === 0;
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
  if ("isOperator" in reader) return true;
  if ("flowsTo" in reader) return flows(label, reader.flowsTo, readers);
  if ("viewOf" in reader) {
    const { viewOf } = reader;
    return belongsInView(viewOf, label, readers) && mayRead({ destination: [viewOf] }, label, readers);
  }
  const isHiddenHistory = (audience: Audience): boolean =>
    reader.destination.includes(audience) && readers.roster(audience)?.hidesHistory === true;
  return !label.some(isHiddenHistory) && flows(label, reader.destination, readers);
}

/** A view draws only on its own conversation and on what all full members may read. */
export function belongsInView(conversation: Audience, label: Label, readers: Readers): boolean {
  const fromElsewhere = label.filter((audience) => audience !== conversation);
  return flows(fromElsewhere, [WORKSPACE], readers);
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
