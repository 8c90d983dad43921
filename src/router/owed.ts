import type { Outcome } from "../agent/loop.ts";
import type { Run } from "../agent/run.ts";
import type { Answering, Sending } from "../agent/run-hooks.ts";
import { inheritanceOf } from "../agent/run-rows.ts";
import { type Cause, causeOfMessage, partOf, type TurnState } from "../agent/run-state.ts";
import { bareRef } from "../agent/source.ts";
import type { PersonId } from "../ifc/readers.ts";
import { isSamePlace } from "../store/entry.ts";
import type { Input, Mailbox } from "../store/mailbox.ts";
import type { Queryable, Transaction } from "../store/store.ts";
import { RequestError } from "../support/errors.ts";
import { taskById } from "../tasks/rows.ts";
import { listsFile } from "../tasks/worker/result.ts";
import { failureOf } from "./outcome.ts";

// Each person's requests are owed on their own. When a turn has several askers, what it does counts for one of
// them unless it says otherwise, and the others stay in the mailbox for the next turn.

type Turn = Run<TurnState>;

/** In the order of their first requests. */
export function askersOf(inputs: readonly Input[]): PersonId[] {
  return [...new Set(inputs.filter(isRequest).map(askerOf))];
}

/** The requests of whoever asked first. */
export function firstAskersRequests(inputs: readonly Input[]): Input[] {
  const [first] = askersOf(inputs);
  return inputs.filter((input) => isRequest(input) && askerOf(input) === first);
}

/** The input that a turn, or its closing notice, is known by. Undefined if there are none. */
export function leadingInput(inputs: readonly Input[]): Input | undefined {
  return firstAskersRequests(inputs).at(-1) ?? inputs.at(-1);
}

/** Decides which of a turn's inputs a send answers. */
export function answering(
  { store, mailbox }: { store: Queryable; mailbox: Mailbox },
  run: Turn,
  inputs: readonly Input[],
  sending: Sending,
): Answering {
  const { state } = run;
  const { requests, countsAs } = addressed(run, inputs, sending);
  const results = inputs.filter((input) => !isRequest(input));
  const latest = requests.at(-1) ?? inputs.at(-1);
  const own = latest && causeOf(store, latest);
  const cause =
    own && requests.length + results.length > 1 ? ({ ...own, isOneOfSeveral: true } as const) : own;
  const sends = latest && mailbox.sendsFor(latest.entry);
  return {
    cause: sends === undefined ? undefined : partOf(cause, `send ${sends}`),
    onSent(tx) {
      if (latest) mailbox.countSend(tx, latest.entry);
      const isHere = isSamePlace(sending.place, run.place);
      state.answered = isHere ? "here" : (state.answered ?? "elsewhere");
      if (isHere) markPassedOn(tx, mailbox, run, sending);
      else state.sentTo = [...new Set(state.sentTo).add(sending.place.conversation)];
      state.answeredInputs = [...(state.answeredInputs ?? []), ...results.map(idOf)];
      if (countsAs) state[countsAs] = [...(state[countsAs] ?? []), ...requests.map(idOf)];
    },
  };
}

/** A result that is still held can be seen, and people ask for it. Its own turn may then have nothing left to say. */
function markPassedOn(tx: Transaction, mailbox: Mailbox, run: Turn, { uses }: Sending): void {
  if (uses.length === 0 || run.inheritance.diversion) return;
  const held = mailbox
    .inputs(run.place)
    .filter((input) => input.kind === "result" && !run.state.inputs.includes(idOf(input)));
  for (const result of run.view.openNow(held.map(({ entry }) => entry))) {
    const isUsed = uses.some((ref) => ref === result.ref || listsFile(result.text, bareRef(ref)));
    if (isUsed) mailbox.markPassedOver(tx, result);
  }
}

function addressed(
  run: Turn,
  inputs: readonly Input[],
  { place, refs = [], isLast }: Sending,
): { requests: Input[]; countsAs?: "answeredInputs" | "answeredByDm" } {
  const all = inputs.filter(isRequest);
  if (refs.length > 0 && askersOf(inputs).length > 1) {
    const named = refs.flatMap((ref) => {
      const input = inputs.find(({ entry }) => entry.ref === bareRef(ref));
      // To report someone's Task is not to answer their question.
      if (input) return isRequest(input) ? [askerOf(input)] : [];
      throw new RequestError(`${JSON.stringify(ref)} is not the ref of an input under "Answer now".`);
    });
    if (named.length === 0) throw new RequestError("People are waiting. `answers` must name a request too.");
    return { requests: all.filter((input) => named.includes(askerOf(input))), countsAs: "answeredInputs" };
  }

  const next = firstAskersRequests(all.filter((input) => !run.state.answeredInputs?.includes(idOf(input))));
  if (!isLast) return { requests: next };
  if (isSamePlace(place, run.place)) return { requests: next, countsAs: "answeredInputs" };

  // "I have sent you a DM" may follow in the thread, and must not pass for the next person's answer.
  const dm = run.here.directory.conversations.lastKnown.get(place.conversation);
  const ofItsPerson = all.filter((input) => dm?.kind === "dm" && dm.surely.people.has(askerOf(input)));
  return ofItsPerson.length > 0 ? { requests: ofItsPerson, countsAs: "answeredByDm" } : { requests: next };
}

/** The inputs that a send has answered so far. */
export function answeredInputs({ state }: Turn, inputs: readonly Input[]): Input[] {
  const ids = [...(state.answeredInputs ?? []), ...(state.answeredByDm ?? [])];
  return inputs.filter((input) => ids.includes(idOf(input)));
}

/** The inputs that leave the mailbox as a turn ends. There is always one, so the next turn has less to do. */
export function settledInputs(run: Turn, outcome: Outcome, inputs: readonly Input[]): Input[] {
  const askers = askersOf(inputs);
  // A closing notice then speaks for them all, and points to each result.
  if (askers.length === 0 || run.inheritance.diversion || failureOf(run, outcome)) return [...inputs];

  const answered = answeredInputs(run, inputs);
  const choseSilence = outcome.kind === "silent" && run.state.answered === undefined;
  if (askers.length === 1 || choseSilence)
    return inputs.filter((input) => input.kind !== "result" || answered.includes(input));
  return answered.some(isRequest) ? answered : [...firstAskersRequests(inputs), ...answered];
}

/** Undefined for a note of Hilo's own, which a restored backup would not write again in the same way. */
export function causeOf(store: Queryable, { kind, entry }: Input): Cause | undefined {
  if (kind === "request") return causeOfMessage(entry);
  const task = kind === "result" ? taskById(store, entry.author) : undefined;
  if (!task) return undefined;
  const { id, run, version, retries, state } = task;
  return partOf(inheritanceOf(store, run)?.cause, `${id} ${version} ${retries} ${state}`);
}

const isRequest = ({ kind }: Input): boolean => kind === "request";
const askerOf = ({ authority }: Input): PersonId => authority.people[0];
const idOf = ({ entry }: Input): number => entry.id;
