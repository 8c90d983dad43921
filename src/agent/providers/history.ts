import type { AssistantMessage, Content, Message, ToolCall, ToolMessage } from "../model.ts";

export interface Exchange {
  readonly call: ToolCall;
  result?: ToolMessage;
}

/** A reply of the model with all that followed it. The first step has no reply. */
export interface Step {
  readonly reply?: AssistantMessage;
  readonly exchanges: readonly Exchange[];
  /** What the model is shown after the results: their images, and any user messages. */
  readonly input: Content[];
}

/**
 * Groups messages in the one order that every provider accepts: a reply, its results, then one user message.
 * Blank replies, blank text and results that answer no call are left out.
 */
export function toSteps(messages: readonly Message[]): Step[] {
  let step: Step = { exchanges: [], input: [] };
  const steps = [step];
  for (const message of messages) {
    if (message.role === "user") {
      step.input.push(...message.content.filter((part) => part.kind !== "text" || !isBlank(part.text)));
    } else if (message.role === "tool") {
      addResult(step, message);
    } else if (message.calls.length > 0 || !isBlank(message.text)) {
      step = { reply: message, exchanges: message.calls.map((call) => ({ call })), input: [] };
      steps.push(step);
    }
  }
  return steps;
}

export function isBlank(text: string): boolean {
  return !/\S/.test(text);
}

function addResult(step: Step, result: ToolMessage): void {
  const exchange = step.exchanges.find((open) => !open.result && open.call.id === result.callId);
  if (!exchange) return;
  exchange.result = result;
  if (!result.images?.length) return;
  // Many servers take images from the user only.
  step.input.push({ kind: "text", text: `Images returned by ${exchange.call.name}:` }, ...result.images);
}
