import type { Place } from "../chat/types.ts";
import type { Directory } from "../directory/directory.ts";
import type { Input, Mailbox } from "../store/mailbox.ts";
import type { Store, Transaction } from "../store/store.ts";
import type { Clock } from "../support/clock.ts";
import { awaitedBy } from "../tasks/groups.ts";
import { isHeld } from "../tasks/held.ts";
import type { Lifecycle } from "../tasks/lifecycle.ts";
import { taskById } from "../tasks/rows.ts";
import { withOneTriggeredRun } from "../tasks/triggers/runs.ts";
import type { Pauses } from "./pauses.ts";

const MAX_INPUTS = 50;

export interface InputNeeds {
  readonly store: Store;
  readonly directory: Directory;
  readonly mailbox: Mailbox;
  readonly pauses: Pauses;
  readonly clock: Clock;
}

/** The inputs of a thread that can be taken now. A result waits for its group, and for a release there. */
export function dueInputs({ store, directory, mailbox, pauses, clock }: InputNeeds, place: Place): Input[] {
  const first = mailbox.inputs(place, MAX_INPUTS);
  const inTurn = (inputs: Input[]): Input[] => withOneTriggeredRun(store, inputs);
  const waits = ({ entry }: Input): boolean => {
    const task = taskById(store, entry.author);
    return (
      task !== undefined && (isHeld(store, directory, task) || awaitedBy(store, task, clock.now()).length > 0)
    );
  };
  const isDue = (input: Input): boolean =>
    !pauses.isWaiting(input) && !(input.kind === "result" && waits(input));
  return first.every(isDue)
    ? inTurn(first)
    : inTurn(mailbox.inputs(place)).filter(isDue).slice(0, MAX_INPUTS);
}

/** Takes inputs out of the mailbox for good. A result's Task then counts as reported. */
export function settleInputs(
  tx: Transaction,
  { mailbox, lifecycle }: { mailbox: Mailbox; lifecycle: Lifecycle },
  inputs: readonly Input[],
): void {
  for (const { entry, kind } of inputs) {
    if (mailbox.remove(tx, entry) && kind === "result")
      lifecycle.move(tx, entry.author, { kind: "reported" });
  }
}
