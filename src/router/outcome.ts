import type { Outcome } from "../agent/loop.ts";
import type { Run } from "../agent/run.ts";
import type { TurnState } from "../agent/run-state.ts";
import type { Toolkit } from "../agent/toolkit.ts";
import type { Place } from "../chat/types.ts";
import { audit } from "../store/audit.ts";
import type { Input } from "../store/mailbox.ts";
import type { Transaction } from "../store/store.ts";
import { FAILURE_NOTICES, NOTICES } from "./notices.ts";

type Turn = Run<TurnState>;

/** A model that stops calling tools after it has answered has not failed. */
function failureOf(run: Turn, outcome: Outcome): keyof typeof FAILURE_NOTICES | undefined {
  if (outcome.kind !== "failed") return undefined;
  return outcome.failure === "no_call" && run.state.answered !== undefined ? undefined : outcome.failure;
}

/**
 * A turn for a person can end with no word on a result that it was given. That result then gets a turn of its
 * own, unless the closing notice points to it.
 */
export function unreportedResults(run: Turn, outcome: Outcome, inputs: readonly Input[]): Input[] {
  const isPointedTo = run.inheritance.diversion || failureOf(run, outcome);
  if (isPointedTo || !inputs.some(({ kind }) => kind === "request")) return [];
  const { answeredInputs = [] } = run.state;
  return inputs.filter(({ kind, entry }) => kind === "result" && !answeredInputs.includes(entry.id));
}

/** A notice, followed by where to find each result among the inputs. */
export function withPointers(text: string, inputs: readonly Input[]): string {
  const tasks = inputs.filter(({ kind }) => kind === "result").map(({ entry }) => entry.author);
  const pointers = tasks.map((task) => `${task} has ended: \`/hilo task ${task}\` shows how.`);
  return [text, ...pointers].join(" ").trim();
}

/** A diverted turn cannot tell its thread that it has failed, so everyone who shares it is told by DM. */
export async function otherDms(run: Turn): Promise<Place[]> {
  if (!run.inheritance.diversion && !run.isDueForDiversion) return [];
  const [, ...others] = run.authority.people;
  const dms = await Promise.all(others.map((person) => run.here.directory.dmThatMayRead(person, run.label)));
  return dms.filter((dm) => dm !== undefined);
}

/**
 * What code says as a turn ends. A person always gets something in their thread, unless the model chose
 * silence. A Task's result is pointed to even then.
 */
export function closingNotices(
  run: Turn,
  outcome: Outcome,
  inputs: readonly Input[],
  others: readonly Place[],
): { place: Place | undefined; text: string }[] {
  const { place, state } = run;
  const { diversion } = run.inheritance;
  const failure = failureOf(run, outcome);
  if (diversion) {
    // The thread's notice must be the same whatever the turn has done since it was diverted.
    const isDm = run.here.directory.conversations.isDm(place.conversation);
    const notice = isDm ? NOTICES.noLongerReadable : NOTICES.diverted;
    const inThread = { place, text: withPointers(notice, inputs) };
    if (!failure) return [inThread];
    return [
      inThread,
      ...[diversion.dm, ...others].map((dm) => ({ place: dm, text: FAILURE_NOTICES[failure] })),
    ];
  }
  if (failure) return [{ place, text: withPointers(FAILURE_NOTICES[failure], inputs) }];
  if (outcome.kind === "waiting") return [];

  const pointers = withPointers("", inputs);
  if (state.answered === undefined && pointers !== "") return [{ place, text: pointers }];
  const wasAsked = inputs.some(({ kind }) => kind === "request");
  return wasAsked && state.answered === "elsewhere" ? [{ place, text: NOTICES.sentElsewhere }] : [];
}

/** This is what `/hilo why` shows. */
export function auditTurn(
  tx: Transaction,
  toolkit: Toolkit,
  run: Turn,
  outcome: Outcome,
  inputs: readonly Input[],
): void {
  const refs = inputs.map(({ entry }) => entry.ref).join(", ");
  const what = `shown ${run.shownEntries.size} entries; called ${listCalls(toolkit, run)}`;
  const { label, id, place, authority } = run;
  const detail = `Turn for ${refs}: ${what}; ${describeOutcome(run, outcome)}.`;
  audit(tx, { event: "turn", detail, label, run: id, person: authority.people[0], place });
}

function describeOutcome(run: Turn, outcome: Outcome): string {
  if (outcome.kind === "silent") return "it chose to stay silent";
  if (outcome.kind === "withdrawn") return "it withdrew, to start again without its wider reading";
  if (outcome.kind === "waiting") return "it asked for a release";
  const failure = failureOf(run, outcome);
  return failure ? `it failed (${failure.replace("_", " ")}), and a notice went out` : "it answered";
}

/** A name that the model made up is its text, which the audit trail does not hold. */
function listCalls(toolkit: Toolkit, { steps }: Turn): string {
  const known = toolkit.tools("turn").map((tool) => tool.name);
  const calls = steps.flatMap((step) => (step.role === "assistant" ? step.calls : []));
  return calls.map(({ name }) => (known.includes(name) ? name : "an unknown tool")).join(", ") || "nothing";
}
