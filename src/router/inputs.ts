import type { Place } from "../chat/types.ts";
import { awaitsRelease } from "../delivery/release-rows.ts";
import type { Input, Mailbox } from "../store/mailbox.ts";
import type { Store, Transaction } from "../store/store.ts";
import type { Lifecycle } from "../tasks/lifecycle.ts";

const MAX_INPUTS = 50;

/** The inputs of a thread that can be taken now. A result waits while the thread awaits a release. */
export function dueInputs({ store, mailbox }: { store: Store; mailbox: Mailbox }, place: Place): Input[] {
  const inputs = mailbox.inputs(place, MAX_INPUTS);
  const mustWait = inputs.some(({ kind }) => kind === "result") && awaitsRelease(store, place);
  if (!mustWait) return inputs;
  return mailbox
    .inputs(place)
    .filter(({ kind }) => kind !== "result")
    .slice(0, MAX_INPUTS);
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
