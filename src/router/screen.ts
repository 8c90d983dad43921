import type { Workspace } from "../agent/workspace.ts";
import { ChatError } from "../chat/errors.ts";
import { type Place, UNTHREADED } from "../chat/types.ts";
import type { Outbox } from "../delivery/outbox.ts";
import { addExchange } from "../directory/streams.ts";
import { mayRead } from "../ifc/flow.ts";
import { union } from "../ifc/label.ts";
import { placeOf } from "../store/entry.ts";
import type { Input } from "../store/mailbox.ts";
import { DAY_MS } from "../support/clock.ts";
import { NOTICES } from "./notices.ts";

/** A request that has waited longer may no longer be wanted. A long weekend is shorter. */
const MAX_WAIT_MS = 4 * DAY_MS;

/** Settles, in code, the inputs that must not reach a turn. Returns whether all of them may. */
export async function screenInputs(
  workspace: Workspace,
  outbox: Outbox,
  inputs: readonly Input[],
): Promise<boolean> {
  const { directory } = workspace;
  let isClear = true;
  for (const input of inputs) {
    const audiences = [input.entry.conversation, ...input.entry.label];
    await Promise.all([directory.resolve(audiences), directory.people.find(input.requester)]);
    if (!audiences.every((audience) => directory.roster(audience))) throw new Error("A roster is unknown.");
    if (mayReachTurn(workspace, input)) continue;
    isClear = false;
    await settle(workspace, outbox, input);
  }
  return isClear;
}

export function mayReachTurn(
  { directory, clock, runs }: Workspace,
  { entry, kind, requester, atMs }: Input,
): boolean {
  if (!directory.people.isServed(requester)) return false;
  if (kind === "request") return clock.now() - atMs <= MAX_WAIT_MS;
  // An input is new, so a conversation that hides its history does not hide it.
  const others = entry.label.filter((audience) => audience !== entry.conversation);
  if (mayRead({ destination: [entry.conversation] }, others, directory)) return true;
  // A turn that was cut short has seen it and carries its label. Sent elsewhere too, it would be reported twice.
  const stored = runs.interrupted("turn", entry);
  return stored !== undefined && stored.steps.length > 0 && stored.state.inputs?.includes(entry.id) === true;
}

async function settle(workspace: Workspace, outbox: Outbox, input: Input): Promise<void> {
  const { store, directory, mailbox, settings, audit } = workspace;
  const { entry, requester } = input;
  const isServed = directory.people.isServed(requester);
  const dm = isServed && input.kind !== "request" ? await dmThatMayRead(workspace, input) : undefined;
  const place = placeOf(entry);
  const record = (detail: string): void =>
    audit.record({ event: "ignored", detail, label: [place.conversation], person: requester, place });

  await store.commit(() => {
    if (!mailbox.has(entry)) return;
    mailbox.remove(entry);
    if (!isServed) {
      record(`No turn for ${entry.ref}: it is for someone whom the owner has not allowed.`);
      const key = `told-not-served:${requester}`;
      if (input.kind === "request" && !settings.get(key)) outbox.notice(place, NOTICES.notServed);
      settings.set(key, "yes");
    } else if (input.kind === "request") {
      record(`No turn for ${entry.ref}: it had waited for days.`);
      outbox.notice(place, NOTICES.tooOld);
    } else {
      if (dm) redirect(workspace, input, dm);
      outbox.notice(place, dm ? NOTICES.resultByDm : NOTICES.resultWithheld);
    }
  });
}

async function dmThatMayRead(
  { directory }: Workspace,
  { entry, requester }: Input,
): Promise<Place | undefined> {
  const conversation = await directory.conversations.dmWith(requester).catch((error) => {
    if (!(error instanceof ChatError && error.kind === "rejected")) throw error;
  });
  if (!conversation) return undefined;
  const mayGo = await directory.allows({ destination: [conversation] }, entry.label);
  return mayGo ? { conversation, thread: UNTHREADED } : undefined;
}

function redirect(workspace: Workspace, input: Input, dm: Place): void {
  const { kind, author, text, label, atMs } = input.entry;
  const entry = workspace.log.append({
    ...dm,
    kind,
    author,
    text,
    atMs,
    label: union(label, [dm.conversation]),
  });
  addExchange(workspace, entry);
  workspace.mailbox.append({ ...input, entry });
}
