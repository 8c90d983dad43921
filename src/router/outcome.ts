import type { Outcome } from "../agent/loop.ts";
import { isAboutBudget } from "../agent/pause.ts";
import type { Run } from "../agent/run.ts";
import { outletOf, titleOf, type TurnState } from "../agent/run-state.ts";
import type { Toolkit } from "../agent/toolkit.ts";
import type { Place } from "../chat/types.ts";
import { audit } from "../store/audit.ts";
import type { Input } from "../store/mailbox.ts";
import type { Transaction } from "../store/store.ts";
import { inline } from "../support/inline.ts";
import { FAILURE_NOTICES, NOTICES, withPointers } from "./notices.ts";
import { knownName, traceCalls } from "./traced-calls.ts";

type Turn = Run<TurnState>;

/** A model that stops calling tools after it has answered has not failed. A paused turn ends only when it is given up. */
export function failureOf(run: Turn, outcome: Outcome): keyof typeof FAILURE_NOTICES | undefined {
  if (outcome.kind === "paused") return "waited_too_long";
  if (outcome.kind !== "failed") return undefined;
  return outcome.failure === "no_call" && run.state.answered !== undefined ? undefined : outcome.failure;
}

/**
 * What code says as a turn ends. A person always gets something in their thread, unless the model chose
 * silence. A Task's result is pointed to even then, unless a trigger started it or an earlier answer passed it on.
 */
export function closingNotices(
  run: Turn,
  outcome: Outcome,
  inputs: readonly Input[],
): { place: Place | undefined; text: string }[] {
  const { place, state } = run;
  const { diversion, triggered } = run.inheritance;
  const failure = failureOf(run, outcome);
  if (triggered) {
    const text = `I could not write up the latest run of ${titleOf(triggered)}.`;
    return failure ? [{ place: outletOf(run.origin), text: withPointers(text, inputs) }] : [];
  }
  if (diversion) {
    // The thread's notice must be the same whatever the turn has done since it was diverted.
    const isDm = run.here.directory.conversations.isDm(place.conversation);
    const notice = isDm ? NOTICES.noLongerReadable : NOTICES.diverted;
    const inThread = { place, text: withPointers(notice, inputs) };
    return failure ? [inThread, { place: diversion.dm, text: FAILURE_NOTICES[failure] }] : [inThread];
  }
  if (failure) return [{ place, text: withPointers(FAILURE_NOTICES[failure], inputs) }];
  if (outcome.kind === "waiting") return [];

  const pointers = withPointers(
    "",
    inputs.filter(({ wasPassedOver }) => !wasPassedOver),
  );
  if (state.answered === undefined && pointers !== "") return [{ place, text: pointers }];
  const wasAsked = inputs.some(({ kind }) => kind === "request");
  return wasAsked && state.answered === "elsewhere" ? [{ place, text: whereItWent(run) }] : [];
}

/** The turn is not diverted, so its thread may know this. A channel is named only if every member reads it. */
function whereItWent({ state: { sentTo = [] }, here, place, authority }: Turn): string {
  const { conversations } = here.directory;
  const dms = sentTo.filter((id) => conversations.isDm(id));
  const isAskers = (dm: string): boolean =>
    conversations.lastKnown.get(dm)?.surely.people.has(authority.people[0]) === true;
  const others = dms.filter((dm) => !isAskers(dm)).length;
  const channelOf = (id: string): string => {
    if (id === place.conversation) return "elsewhere in this channel";
    return conversations.isSurelyPublic(id) && here.allowsNow([id])
      ? `in ${inline(here.nameOf(id))}`
      : "in the other channel";
  };
  const deeds = [
    ...(others < dms.length ? ["sent you a DM"] : []),
    ...(others > 0 ? [others === 1 ? "sent the DM" : `sent ${others} DMs`] : []),
    ...new Set(sentTo.filter((id) => !dms.includes(id)).map((id) => `posted it ${channelOf(id)}`)),
  ];
  return `I have ${deeds.join(" and ") || "sent it"}.`;
}

/** This is what `/hilo why` shows. */
export function auditTurn(
  tx: Transaction,
  toolkit: Toolkit,
  run: Turn,
  outcome: Outcome,
  inputs: readonly Input[],
): void {
  const tools = toolkit.tools("turn").map(({ name }) => name);
  const { size } = run.shownEntries;
  const what = `was shown ${size} message${size === 1 ? "" : "s"} and used ${listCalls(tools, run)}`;
  const { label, id, place, authority, shownEntries, alsoShown } = run;
  const detail = `I ${what}. Then ${describeOutcome(run, outcome)}.`;
  // A turn that waits goes on later, and the record of its end has all its calls.
  const { calls, bases } =
    outcome.kind === "paused" ? { calls: [], bases: [] } : traceCalls(tx, run, tools, inputs);
  const trace = {
    inputs: inputs.map(({ entry }) => entry.id),
    shown: [...shownEntries, ...alsoShown.starts],
    refs: alsoShown.refs,
    summaries: alsoShown.summaries,
    calls,
    fault: "fault" in outcome ? outcome.fault : undefined,
  };
  audit(tx, { event: "turn", detail, trace, label, run: id, person: authority.people[0], place }, bases);
}

function describeOutcome(run: Turn, outcome: Outcome): string {
  if (outcome.kind === "silent") return "I chose to stay silent";
  if (outcome.kind === "withdrawn") return "I started again, without reading anything private";
  if (outcome.kind === "waiting") return "I asked for an approval";
  if (outcome.kind === "paused")
    return `I had to wait for ${isAboutBudget(outcome.pause) ? "the budget" : "the model"}`;
  const failure = failureOf(run, outcome);
  return failure ? `I failed (${failure.replaceAll("_", " ")}), and said so` : "I answered";
}

function listCalls(tools: readonly string[], { steps }: Turn): string {
  const calls = steps.flatMap((step) => (step.role === "assistant" ? step.calls : []));
  return calls.map(({ name }) => knownName(name, tools)).join(", ") || "nothing";
}
