import type { Outcome } from "../agent/loop.ts";
import type { Run } from "../agent/run.ts";
import { toolsFor } from "../agent/workspace.ts";
import type { Input } from "../store/mailbox.ts";
import { FAILURE_NOTICES, NOTICES } from "./notices.ts";

function hasStoppedAfterAnswering(run: Run, outcome: Outcome): boolean {
  return outcome.kind === "failed" && outcome.failure === "no_call" && run.state.answered !== undefined;
}

/** A turn for a person can end with no word on a result that it was given. That result gets its own turn. */
export function unreportedResults(run: Run, outcome: Outcome, inputs: readonly Input[]): Input[] {
  const isNamedInNotice = outcome.kind === "failed" && !hasStoppedAfterAnswering(run, outcome);
  if (isNamedInNotice || !inputs.some(({ kind }) => kind === "request")) return [];
  const { answeredInputs = [] } = run.state;
  return inputs.filter(({ kind, entry }) => kind === "result" && !answeredInputs.includes(entry.id));
}

/** The notice of a failure, and where to find the results that went unreported with it. */
export function failureNotice(text: string, inputs: readonly Input[]): string {
  return [text, ...pointersTo(inputs)].join(" ");
}

function pointersTo(inputs: readonly Input[]): string[] {
  const tasks = inputs.filter(({ kind }) => kind === "result").map(({ entry }) => entry.author);
  return tasks.map((task) => `${task} has ended: \`/hilo task ${task}\` shows how.`);
}

/** A person is never left with nothing in their thread, unless the model chose silence. A result outlasts even that. */
export function noticeFor(run: Run, outcome: Outcome, inputs: readonly Input[]): string | undefined {
  if (outcome.kind === "failed" && !hasStoppedAfterAnswering(run, outcome)) {
    return failureNotice(FAILURE_NOTICES[outcome.failure], inputs);
  }
  const pointers = pointersTo(inputs);
  const hasSaidNothing = outcome.kind !== "waiting" && run.state.answered === undefined;
  if (hasSaidNothing && pointers.length > 0) return pointers.join(" ");

  const wasAsked = inputs.some(({ kind }) => kind === "request");
  return wasAsked && outcome.kind !== "waiting" && run.state.answered === "elsewhere"
    ? NOTICES.sentElsewhere
    : undefined;
}

function describeOutcome(run: Run, outcome: Outcome): string {
  if (outcome.kind === "silent") return "it chose to stay silent";
  if (outcome.kind === "withdrawn") return "it withdrew, to start again without its wider reading";
  if (outcome.kind === "waiting") return "it asked for a release";
  if (outcome.kind !== "failed" || hasStoppedAfterAnswering(run, outcome)) return "it answered";
  return `it failed (${outcome.failure.replace("_", " ")}), and a notice went out`;
}

/** Inside a commit. This is what `/hilo why` shows. */
export function auditTurn(run: Run, outcome: Outcome, inputs: readonly Input[]): void {
  const refs = inputs.map(({ entry }) => entry.ref).join(", ");
  const what = [
    `shown ${run.shownEntries.size} entries`,
    `called ${listCalls(run)}`,
    describeOutcome(run, outcome),
  ];
  run.workspace.audit.record({
    event: "turn",
    detail: `Turn for ${refs}: ${what.join("; ")}.`,
    label: run.label,
    run: run.id,
    person: run.requesters[0],
    place: run.place,
  });
}

/** A name that the model made up is its text, which the audit trail does not hold. */
function listCalls({ steps, workspace }: Run): string {
  const known = toolsFor(workspace, "turn").map((tool) => tool.name);
  const calls = steps.flatMap((step) => (step.role === "assistant" ? step.calls : []));
  return calls.map(({ name }) => (known.includes(name) ? name : "an unknown tool")).join(", ") || "nothing";
}
