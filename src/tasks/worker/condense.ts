import { type Message, ModelError, userMessage } from "../../agent/model.ts";
import { quote } from "../../agent/render.ts";
import type { Run } from "../../agent/run.ts";
import { BudgetError } from "../../agent/spend.ts";
import type { Lifecycle } from "../lifecycle.ts";
import { renderChange } from "./brief.ts";
import { CONDENSE_INSTRUCTIONS } from "./instructions.ts";
import { TaskFailed } from "./result.ts";

/** About 75,000 tokens. A model with a smaller window says so, and the history is condensed then. */
const MAX_HISTORY_CHARS = 300_000;
const MIN_RECORD_CHARS = 2000;
const MAX_NOTES_CHARS = 12_000;
const MAX_CALLS_CHARS = 4000;

export function isHistoryLong({ steps }: Run): boolean {
  return sizeOf(steps.slice(1).flatMap(partsOf)) > MAX_HISTORY_CHARS;
}

export function countModelCalls({ steps }: Run): number {
  return steps.filter((step) => step.role === "assistant").length;
}

/** Puts notes in the place of a Worker's steps. The brief and its changes stay word for word, and so does the label. */
export async function condense(run: Run, { rows, history }: Lifecycle): Promise<void> {
  const { directory, store } = run.workspace;
  const [brief, ...work] = run.steps;
  if (!brief || countModelCalls(run) === 0) throw new TaskFailed("too_long");

  const notes = await writeNotes(run, work.flatMap(partsOf), rows.current(run.task).goal);
  const calls = work.flatMap((step) => (step.role === "assistant" ? callsOf(step) : []));
  const condensed = [
    "# Your work so far, condensed",
    "These are your own notes. Read a source again where you need its exact words.",
    quote(notes.slice(0, MAX_NOTES_CHARS).toWellFormed()),
    "The calls that you have made:",
    quote(fit(calls, MAX_CALLS_CHARS)),
  ];

  await store.commit(() => {
    run.signal.throwIfAborted();
    const task = rows.current(run.task);
    const seen = history.changesOf(task).filter((change) => change.version <= task.seenVersion);
    const changes = seen.map((change) => userMessage(renderChange(directory, change)));
    rows.save({ ...task, condensedSteps: task.condensedSteps + countModelCalls(run) });
    run.replaceSteps([brief, ...changes, userMessage(condensed.join("\n"))]);
  });
}

/** The record may itself be too long for the model, so it is cut further until it fits. */
async function writeNotes(run: Run, record: readonly string[], goal: string): Promise<string> {
  const { workspace, place, task, signal } = run;
  const account = { kind: "summary", conversation: place.conversation, task };

  for (
    let maxChars = Math.max(sizeOf(record), MIN_RECORD_CHARS);
    maxChars >= MIN_RECORD_CHARS;
    maxChars /= 2
  ) {
    const messages = [userMessage(`# Goal\n${quote(goal)}\n\n# Record\n${quote(fit(record, maxChars))}`)];
    try {
      const request = { instructions: CONDENSE_INSTRUCTIONS, tools: [], messages, signal };
      return (await workspace.spend.complete(account, request)).message.text;
    } catch (error) {
      if (error instanceof BudgetError) throw new TaskFailed("budget");
      if (!(error instanceof ModelError)) throw error;
      if (error.code !== "too_long") throw new TaskFailed(error.code);
    }
  }
  throw new TaskFailed("too_long");
}

/** Cuts the longest parts first, so that every step keeps its start. */
function fit(parts: readonly string[], maxChars: number): string {
  let leftChars = maxChars;
  let shareChars = maxChars;
  const lengths = parts.map((part) => part.length).sort((a, b) => a - b);
  for (const [index, length] of lengths.entries()) {
    shareChars = Math.floor(leftChars / (lengths.length - index));
    if (length > shareChars) break;
    leftChars -= length;
  }
  return parts.map((part) => part.slice(0, shareChars).toWellFormed()).join("\n");
}

function partsOf(message: Message): string[] {
  if (message.role === "tool") return [`Result: ${message.text}`];
  if (message.role === "assistant") return [message.text, ...callsOf(message)];
  return message.content.flatMap((content) => (content.kind === "text" ? [content.text] : []));
}

function callsOf({ calls }: Extract<Message, { role: "assistant" }>): string[] {
  return calls.map((call) => `Call: ${call.name} ${call.arguments}`);
}

function sizeOf(parts: readonly string[]): number {
  return parts.reduce((sum, part) => sum + part.length, 0);
}
