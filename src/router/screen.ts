import { storedTurn } from "../agent/run-rows.ts";
import type { Outbox } from "../delivery/outbox.ts";
import type { Directory } from "../directory/directory.ts";
import { flows } from "../ifc/flow.ts";
import { audit } from "../store/audit.ts";
import { placeOf } from "../store/entry.ts";
import type { Input, Mailbox } from "../store/mailbox.ts";
import { setSetting, setting } from "../store/settings.ts";
import type { Store } from "../store/store.ts";
import { type Clock, DAY_MS } from "../support/clock.ts";
import type { Lifecycle } from "../tasks/lifecycle.ts";
import { settleInputs } from "./inputs.ts";
import { NOTICES } from "./notices.ts";

/** A request that has waited longer may no longer be wanted. A long weekend is shorter. */
const MAX_WAIT_MS = 4 * DAY_MS;

export interface ScreenNeeds {
  readonly store: Store;
  readonly directory: Directory;
  readonly mailbox: Mailbox;
  readonly outbox: Outbox;
  readonly lifecycle: Lifecycle;
  readonly clock: Clock;
}

/** Settles, in code, the inputs that must not reach a turn. Returns whether all of them may. */
export async function screenInputs(needs: ScreenNeeds, inputs: readonly Input[]): Promise<boolean> {
  const { directory } = needs;
  let isClear = true;
  for (const input of inputs) {
    const [requester] = input.authority.people;
    await Promise.all([directory.require(input.entry.label), directory.people.find(requester)]);
    if (mayReachTurn(needs, input)) continue;
    isClear = false;
    await turnAway(needs, input);
  }
  return isClear;
}

export function mayReachTurn(
  { store, directory, clock }: ScreenNeeds,
  { entry, kind, authority, atMs }: Input,
): boolean {
  if (!directory.people.isServed(authority.people[0])) return false;
  if (kind === "request") return clock.now() - atMs <= MAX_WAIT_MS;
  if (flows(entry.label, [entry.conversation], directory)) return true;
  // A turn that was cut short has seen it and carries its label. Sent elsewhere too, it would be reported twice.
  return storedTurn(store, entry)?.seenInputs.includes(entry.id) === true;
}

async function turnAway(needs: ScreenNeeds, input: Input): Promise<void> {
  const { store, directory, mailbox, outbox, lifecycle } = needs;
  const { entry, kind } = input;
  const { label } = entry;
  const [person] = input.authority.people;
  const place = placeOf(entry);
  const isServed = directory.people.isServed(person);
  const dm = isServed && kind === "result" ? await directory.dmThatMayRead(person, label) : undefined;

  await store.commit((tx) => {
    if (!mailbox.inputs(place).some((other) => other.entry.id === entry.id)) return;
    if (dm) return void lifecycle.move(tx, entry.author, { kind: "diverted", diversion: { dm }, label });
    settleInputs(tx, needs, [input]);

    const record = (why: string): void =>
      audit(tx, { event: "ignored", detail: `No turn for ${entry.ref}: ${why}.`, label, person, place });
    if (!isServed) {
      record("it is for someone whom the owner has not allowed");
      const key = `told-not-served:${person}`;
      if (kind === "request" && !setting(tx, key)) outbox.notice(tx, place, NOTICES.notServed);
      setSetting(tx, key, "yes");
    } else if (kind === "request") {
      record("it had waited for days");
      outbox.notice(tx, place, NOTICES.tooOld);
    } else outbox.notice(tx, place, NOTICES.resultWithheld);
  });
}
