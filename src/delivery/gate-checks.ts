import type { Directory } from "../directory/directory.ts";
import type { Proposal } from "../ifc/gate.ts";
import { type Label, union } from "../ifc/label.ts";

/** Reads the rosters that a proposal rests on: anew, where a late event about them would do most harm. */
export async function readRosters(directory: Directory, proposal: Proposal): Promise<void> {
  const { label, destination, release } = proposal;
  const audiences = [...label, ...destination];
  await directory.resolve(audiences);

  const isPrivate = (audience: string): boolean => directory.roster(audience)?.surely.allMembers === false;
  const carriesPrivate = label.some((audience) => isPrivate(audience) && !destination.includes(audience));
  if (release) await directory.reread(audiences);
  else if (carriesPrivate) await directory.reread(audiences.filter(isPrivate));
}

/** An audit record names the destination too. A DM is left out: its name tells only whom the run chose. */
export function auditLabel({ conversations }: Directory, { label, destination }: Proposal): Label {
  const named = destination.filter((audience) => !conversations.isDm(audience));
  return union(label, named);
}
