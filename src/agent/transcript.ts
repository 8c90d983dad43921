import type { Message, ToolCall } from "./model.ts";
import type { Ending, ToolResult } from "./result.ts";
import type { Step } from "./run-state.ts";

/** Tools page their output well below this. It is the last guard against one that does not. */
const MAX_RESULT_CHARS = 40_000;

/** The calls of the model's latest message that have no result yet. Results come in the order of the calls. */
export function openCalls(steps: readonly Step[]): readonly ToolCall[] {
  const index = steps.findLastIndex((step) => step.role !== "tool");
  const message = steps[index];
  return message?.role === "assistant" ? message.calls.slice(steps.length - 1 - index) : [];
}

/** Every call, with its result if it has one yet. Results follow their message, in the order of its calls. */
export function callsWithResults(steps: readonly Step[]): { call: ToolCall; result?: ToolResult }[] {
  return steps.flatMap((step, index) => {
    if (step.role !== "assistant") return [];
    return step.calls.map((call, offset) => {
      const next = steps[index + 1 + offset];
      return next?.role === "tool" ? { call, result: next } : { call };
    });
  });
}

export function countModelCalls(steps: readonly Step[]): number {
  return steps.filter((step) => step.role === "assistant").length;
}

/** The steps that record the result of the first open call, and how the run ends with it, if it does. */
export function answerCall(steps: readonly Step[], result: ToolResult): { added: Step[]; ending?: Ending } {
  const [call, ...later] = openCalls(steps);
  if (!call) throw new Error("There is no open call to answer.");
  const answer: Step = { ...result, role: "tool", callId: call.id, text: shortened(result.text) };

  const endsAtOnce = result.end && result.end.kind !== "answered" && result.end.kind !== "silent";
  if (endsAtOnce || result.isHeld) {
    const text = "Not run: an earlier call ended the step.";
    const skipped = later.map(({ id }): Step => ({ role: "tool", callId: id, text, isError: true }));
    return { added: [answer, ...skipped], ending: result.end };
  }
  if (later.length > 0) return { added: [answer] };

  const results = [...steps.slice(steps.findLastIndex((step) => step.role !== "tool") + 1), answer];
  const hasError = results.some((step) => step.role === "tool" && step.isError);
  return { added: [answer], ending: hasError ? undefined : results.find((step) => step.end)?.end };
}

function shortened(text: string): string {
  if (text.length <= MAX_RESULT_CHARS) return text;
  const kept = text.slice(0, MAX_RESULT_CHARS).toWellFormed();
  return `${kept}\n[Cut: the result had ${text.length} characters. Ask for a smaller part.]`;
}

/** How many of the model's latest messages, with no new input between them, made the very same calls. */
export function repeats(steps: readonly Step[]): number {
  let latest: string | undefined;
  let count = 0;
  for (const step of steps.toReversed()) {
    if (step.role === "user") break;
    if (step.role === "tool") continue;
    const calls = step.calls.map((call) => `${call.name} ${call.arguments}`).join("\n");
    if (calls === "" || calls !== (latest ?? calls)) break;
    latest = calls;
    count++;
  }
  return count;
}

/** Whether the run was given this text, as opposed to writing it or having it echoed in an error. */
export function wasShown(messages: readonly Message[], text: string): boolean {
  return messages.some((message) => {
    if (message.role === "tool") return !message.isError && message.text.includes(text);
    if (message.role === "assistant") return false;
    return message.content.some((content) => content.kind === "text" && content.text.includes(text));
  });
}
