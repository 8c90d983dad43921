import type { Run } from "../agent/run.ts";
import type { Directory } from "../directory/directory.ts";
import { labelName } from "../directory/names.ts";
import { obstacles } from "../ifc/flow.ts";
import type { Proposal, Refusal } from "../ifc/gate.ts";
import { strictestPolicy } from "../ifc/release.ts";

/** For models and for the audit trail. It names only audiences of the run's label, and no person. */
export function explainRefusal(directory: Directory, refusal: Refusal): string {
  switch (refusal.reason) {
    case "wider_audience":
      return `This run has seen content from ${labelName(directory, refusal.obstacles)}, which not all who would see this may read.`;
    case "not_a_writer":
      return "The requester may not write there.";
    case "needs_confirmation":
      return "A person must confirm it first.";
    case "release_lapsed":
      return "Its readers have changed since it was approved.";
    case "unknown_readers":
      return "Its readers could not be checked just now.";
  }
}

export function canBeReleased(directory: Directory, { label }: Proposal, { reason }: Refusal): boolean {
  const isLiftable = reason === "wider_audience" || reason === "needs_confirmation";
  return isLiftable && strictestPolicy(label, directory) !== "never";
}

/** Starting again helps only if what the turn would then be shown can go to the destination. */
export function canWithdraw(run: Run, { destination }: Proposal, { reason }: Refusal): boolean {
  if (run.kind !== "turn" || run.state.isConfined || reason !== "wider_audience") return false;
  return obstacles([run.place.conversation], destination, run.workspace.directory).length === 0;
}

/** What the model can do about a refusal, as lines. */
export function optionsAfter(run: Run, proposal: Proposal, refusal: Refusal): string[] {
  const { directory } = run.workspace;
  if (refusal.reason === "unknown_readers") return ["Try once more, and then tell the requester."];

  const options: string[] = [];
  const isDm = directory.conversations.current(run.place.conversation)?.kind === "dm";
  const mayAnswerHere = obstacles(run.label, [run.place.conversation], directory).length === 0;
  if (canBeReleased(directory, proposal, refusal)) {
    options.push("- request_release: a person approves exactly this, and it is then done for you.");
  }
  if (canWithdraw(run, proposal, refusal)) {
    options.push("- withdraw: start this turn again, without the wider reading.");
  }
  if (mayAnswerHere || isDm) options.push('- Tell the requester: send to "here".');
  else options.push('- Answer the requester by DM: send to "@" and their handle.');

  const sealed = proposal.label.filter((audience) => directory.policy(audience) === "never");
  const why = sealed.length > 0 ? [`The policy of ${labelName(directory, sealed)} allows no release.`] : [];
  return [...why, "Rewording it or citing other sources changes nothing. You can:", ...options];
}
