import { type Audience, type Label, labelOf, WORKSPACE } from "./label.ts";
import { covers, guestsIn, includes, type PersonId, type Rosters } from "./readers.ts";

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
export function obstacles(label: Label, destination: Label, rosters: Rosters): Audience[] {
  return label.filter((source) => !destination.some((target) => reaches(source, target, rosters)));
}

export function flows(label: Label, destination: Label, rosters: Rosters): boolean {
  return obstacles(label, destination, rosters).length === 0;
}

function reaches(source: Audience, target: Audience, rosters: Rosters): boolean {
  if (source === target) return true;
  const surely = rosters.roster(source)?.surely;
  const possibly = rosters.roster(target)?.possibly;
  if (!surely || !possibly || possibly === "unlisted") return false;
  return covers(surely, possibly, rosters.fullMembers);
}

/** Whether something stored under `label` may be fetched for this reader. */
export function mayRead(reader: Reader, label: Label, rosters: Rosters): boolean {
  if ("people" in reader) {
    return reader.people.length > 0 && reader.people.every((person) => isReader(person, label, rosters));
  }
  if ("isOperator" in reader) return true;
  if ("flowsTo" in reader) return flows(label, reader.flowsTo, rosters);
  if ("viewOf" in reader) {
    const { viewOf } = reader;
    return belongsInView(viewOf, label, rosters) && mayRead({ destination: [viewOf] }, label, rosters);
  }
  const isHiddenHistory = (audience: Audience): boolean =>
    reader.destination.includes(audience) && rosters.roster(audience)?.hidesHistory === true;
  return !label.some(isHiddenHistory) && flows(label, reader.destination, rosters);
}

/** A view draws only on its own conversation and on what all full members may read. */
export function belongsInView(conversation: Audience, label: Label, rosters: Rosters): boolean {
  const fromElsewhere = label.filter((audience) => audience !== conversation);
  return flows(fromElsewhere, [WORKSPACE], rosters);
}

export function isReader(person: PersonId, label: Label, rosters: Rosters): boolean {
  return label.every((audience) => {
    const roster = rosters.roster(audience);
    return roster !== undefined && includes(roster.surely, person, rosters.fullMembers);
  });
}

export function hasMembersOnly(audience: Audience, rosters: Rosters): boolean {
  const possibly = rosters.roster(audience)?.possibly;
  return (
    possibly !== undefined && possibly !== "unlisted" && guestsIn(possibly, rosters.fullMembers).size === 0
  );
}

/** Puts `workspace` for each public channel. One with a stricter policy stays, or the policy would be lost. */
export function collapse(label: Label, rosters: Rosters): Label {
  const collapses = (audience: Audience): boolean =>
    rosters.roster(audience)?.surely.allMembers === true && rosters.policy(audience) === "requester";
  return labelOf(...label.map((audience) => (collapses(audience) ? WORKSPACE : audience)));
}
