import type { LanguageModelV4Message, LanguageModelV4ToolResultOutput } from "@ai-sdk/provider";
import { parseJson } from "../../support/json.ts";
import type { AssistantMessage, Content, ModelRequest, ToolMessage } from "../model.ts";
import { type Breakpoints, breakpointsOf } from "./breakpoints.ts";
import { type CallAndResult, isBlank, type Round, toRounds } from "./history.ts";
import { fromNative, type NativePart } from "./native.ts";
import { fullName, type ModelSettings } from "./provider.ts";

/** A change to a request that gets it past a provider which would not take it. */
export type Concession =
  "no-images" | "no-reasoning" | "stand-in-reasoning" | "brief-cache" | "no-breakpoints" | "no-stream";

interface PromptState {
  readonly settings: ModelSettings;
  readonly concessions: ReadonlySet<Concession>;
  readonly breakpoints: Breakpoints | undefined;
  readonly cacheMarks: readonly (Content | undefined)[];
  readonly callIds: Set<string>;
}

/** A part of a message of this role. */
type Part<Role> = Extract<LanguageModelV4Message, { role: Role }>["content"][number];

/** Google documents this value for calls that another model made. */
const STAND_IN_SIGNATURE = { google: { thoughtSignature: "skip_thought_signature_validator" } };
const GO_ON: Content = { kind: "text", text: "Go on." };
const NO_IMAGE = "[An image was here, but this model could not take it. Say so if it matters.]";
const NO_RESULT = "This call was interrupted, and its outcome is unknown.";

/** Makes a valid prompt of any history, whichever model wrote it and wherever it was cut short. */
export function toPrompt(
  request: ModelRequest,
  settings: ModelSettings,
  concessions: ReadonlySet<Concession>,
): LanguageModelV4Message[] {
  const rounds = toRounds(request.messages);
  const breakpoints = concessions.has("no-breakpoints")
    ? undefined
    : breakpointsOf(settings, !concessions.has("brief-cache"));
  // A prompt may have four breakpoints. Its two ends take two, and the first and last marked parts the others.
  const marks = rounds.flatMap((round) => round.input).filter((part) => part.kind === "text" && part.cache);
  const cacheMarks = [marks.at(0), marks.at(-1)];
  const state: PromptState = { settings, concessions, breakpoints, cacheMarks, callIds: new Set() };
  const prompt = rounds.flatMap((round) => toMessages(round, state));

  const end = prompt.at(-1)?.content.at(-1);
  // Writing to the cache costs extra, and only a call with tools has a next step that reads it.
  const mayGoOn = request.tools.length > 0;
  if (mayGoOn && breakpoints?.family === "claude" && end instanceof Object)
    end.providerOptions = breakpoints.mark;
  if (!isBlank(request.instructions)) {
    // Tools come before the instructions in the prefix, so one breakpoint covers both.
    const content = request.instructions.toWellFormed();
    prompt.unshift({ role: "system", content, providerOptions: breakpoints?.lastingMark });
  }
  return prompt;
}

function toMessages({ reply, pairs, input }: Round, state: PromptState): LanguageModelV4Message[] {
  const messages = reply ? toReplyAndResults(reply, pairs, state) : [];
  for (const parts of splitForCache(input, state)) messages.push(toUserMessage(parts, state));
  // A prompt may neither start nor end with the model's own words.
  if (input.length === 0 && pairs.length === 0) messages.push(toUserMessage([GO_ON], state));
  return messages;
}

/** A mark moves on with each new entry, and GPT finds where it was before only if a message ends there. */
function splitForCache(input: readonly Content[], { breakpoints, cacheMarks }: PromptState): Content[][] {
  const lastMark =
    breakpoints?.family === "gpt" ? input.findLastIndex((part) => cacheMarks.includes(part)) : -1;
  const alone = input.slice(0, lastMark + 1).map((part) => [part]);
  return [...alone, input.slice(lastMark + 1)].filter((parts) => parts.length > 0);
}

function toUserMessage(input: readonly Content[], state: PromptState): LanguageModelV4Message {
  const parts = input.map((part) => toUserPart(part, state));
  const mayBeLocal = state.settings.provider === "compatible" && !state.breakpoints;
  if (mayBeLocal && parts.every((part) => part.type === "text")) {
    // A single part is sent as a plain string, which is all that many local servers take.
    return { role: "user", content: [{ type: "text", text: parts.map((part) => part.text).join("\n") }] };
  }
  return { role: "user", content: parts };
}

function toUserPart(part: Content, state: PromptState): Part<"user"> {
  if (part.kind === "text") {
    const providerOptions = markOf(part, state);
    // Text that was cut in the middle of an emoji is invalid JSON to some providers.
    return { type: "text", text: part.text.toWellFormed(), providerOptions };
  }
  if (state.concessions.has("no-images")) return { type: "text", text: NO_IMAGE };
  return { type: "file", mediaType: part.mediaType, data: { type: "data", data: part.base64 } };
}

/** What follows the first marked part is out of date as soon as that part grows, so it is not worth keeping for long. */
function markOf(part: Content, { cacheMarks: [first, last], breakpoints }: PromptState) {
  if (part === first) return breakpoints?.lastingMark;
  return part === last ? breakpoints?.mark : undefined;
}

function toReplyAndResults(
  reply: AssistantMessage,
  pairs: readonly CallAndResult[],
  state: PromptState,
): LanguageModelV4Message[] {
  const content: Part<"assistant">[] = [];
  const results: Part<"tool">[] = [];
  for (const part of partsOf(reply, state)) {
    if (part.type !== "call") {
      if (part.type === "reasoning" || !isBlank(part.text)) content.push(part);
      continue;
    }
    const pair = pairs[results.length];
    if (!pair) continue;
    const identity = { toolCallId: claimCallId(part.id, state.callIds), toolName: safeName(pair) };
    const input = parseArguments(pair.call.arguments);
    content.push({ type: "tool-call", ...identity, input, providerOptions: part.providerOptions });
    results.push({ type: "tool-result", ...identity, output: toOutput(pair.result) });
  }
  const messages: LanguageModelV4Message[] = [{ role: "assistant", content }];
  if (results.length > 0) messages.push({ role: "tool", content: results });
  return messages;
}

function partsOf(reply: AssistantMessage, { settings, concessions }: PromptState): NativePart[] {
  const native = concessions.has("no-reasoning") ? undefined : fromNative(fullName(settings), reply);
  if (native) return native;

  const standsIn = settings.provider === "compatible" && concessions.has("stand-in-reasoning");
  const providerOptions = standsIn ? STAND_IN_SIGNATURE : undefined;
  const parts: NativePart[] = standsIn ? [{ type: "reasoning", text: "(Not recorded.)" }] : [];
  parts.push({ type: "text", text: reply.text.toWellFormed() });
  return parts.concat(reply.calls.map(() => ({ type: "call", id: "", providerOptions })));
}

/**
 * A model gets back the ids that came with its reasoning. Other calls are numbered by position, which keeps
 * the prefix stable, in nine letters and digits, which is the strictest format (Mistral's).
 */
function claimCallId(ownId: string, taken: Set<string>): string {
  let id = ownId;
  for (let number = taken.size; id === "" || taken.has(id); number += 1) {
    id = `call${String(number).padStart(5, "0")}`;
  }
  taken.add(id);
  return id;
}

/** A model may invent a tool name that providers refuse to read back. */
function safeName({ call }: CallAndResult): string {
  return call.name.replaceAll(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
}

/** Providers take only an object. The call's result has already told the model what was wrong. */
function parseArguments(json: string): object {
  const value = parseJson(json);
  return value instanceof Object && !Array.isArray(value) ? value : {};
}

function toOutput(result: ToolMessage | undefined): LanguageModelV4ToolResultOutput {
  if (!result) return { type: "error-text", value: NO_RESULT };
  const value = isBlank(result.text) ? "(No output.)" : result.text.toWellFormed();
  return { type: result.isError ? "error-text" : "text", value };
}
