import type { Directory } from "../directory/directory.ts";
import { admit, type Effect, type Proposal, type Verdict } from "../ifc/gate.ts";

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

export async function askGate<E extends Effect>(
  directory: Directory,
  proposal: Proposal<E>,
): Promise<Verdict<E>> {
  await readRosters(directory, proposal);
  return admit(proposal, directory);
}
