import type { AssistantMessage, Content, Message, ToolCall, ToolMessage } from "../model.ts";

export interface CallAndResult {
  readonly call: ToolCall;
  result?: ToolMessage;
}

/** A reply of the model with all that followed it. The first round has no reply. */
export interface Round {
  readonly reply?: AssistantMessage;
  readonly pairs: readonly CallAndResult[];
  /** What the model is shown after the results: their images, and any user messages. */
  readonly input: Content[];
}

/**
 * Groups messages in the one order that every provider accepts: a reply, its results, then one user message.
 * Blank replies, blank text and results that answer no call are left out.
 */
export function toRounds(messages: readonly Message[]): Round[] {
  let round: Round = { pairs: [], input: [] };
  const rounds = [round];
  for (const message of messages) {
    if (message.role === "user") {
      round.input.push(...message.content.filter((part) => part.kind !== "text" || !isBlank(part.text)));
    } else if (message.role === "tool") {
      addResult(round, message);
    } else if (message.calls.length > 0 || !isBlank(message.text)) {
      round = { reply: message, pairs: message.calls.map((call) => ({ call })), input: [] };
      rounds.push(round);
    }
  }
  return rounds;
}

export function isBlank(text: string): boolean {
  return !/\S/.test(text);
}

function addResult(round: Round, result: ToolMessage): void {
  const pair = round.pairs.find((open) => !open.result && open.call.id === result.callId);
  if (!pair) return;
  pair.result = result;
  if (!result.images?.length) return;
  // Many servers take images from the user only.
  round.input.push({ kind: "text", text: `Images returned by ${pair.call.name}:` }, ...result.images);
}
